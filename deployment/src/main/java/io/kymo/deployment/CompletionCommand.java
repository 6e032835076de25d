package io.kymo.deployment;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    header = "Print a script that completes Kymo's commands in bash and zsh.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  source <(kymo completion)",
      "  kymo completion > ~/.local/share/bash-completion/completions/kymo"
    })
final class CompletionCommand implements Runnable {
  @Spec @Nullable CommandSpec command;

  @Override
  public void run() {
    String script = AutoComplete.bash("kymo", Objects.requireNonNull(command).root().commandLine());
    // Choices are listed as Java spells them, and the help has them in lower case.
    Pattern choices = Pattern.compile("(?m)_option_args=\\(.*\\)");
    System.out.print(
        choices
            .matcher(script)
            .replaceAll(m -> Matcher.quoteReplacement(m.group().toLowerCase(Locale.ROOT))));
  }
}
