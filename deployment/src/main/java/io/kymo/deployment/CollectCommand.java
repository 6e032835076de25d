package io.kymo.deployment;

import io.kymo.emitter.Collector;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "collect",
    header = "Serve this user's jobs on this node until stopped.",
    customSynopsis = "kymo collect [options]",
    description = {
      "Serves every job that sets no options of its own, and puts the job's name in the names of"
          + " its files.",
      Options.VARIABLES
    },
    footerHeading = "%nExamples:%n",
    footer = {"  kymo collect --summary ~/profiles/s.json", "  kymo collect --config site.toml"})
final class CollectCommand implements Callable<Integer> {
  @Mixin Options options = new Options();

  @Override
  public Integer call() throws IOException {
    options.checkForCollector();
    options.plugins.load();
    System.err.print(Messages.lines(options.misspeltVariables()));
    Collector collector = Collector.standing(Collector.sharedMemory());
    System.err.println("kymo: collecting; stop with Ctrl-C");
    JobServer.standing(options).serveAll(collector);
    return 0;
  }
}
