package io.kymo.deployment;

import io.kymo.deployment.config.ConfigException;
import io.kymo.emitter.Collector;
import io.kymo.events.codec.FormatException;
import io.kymo.sinks.kafka.KafkaFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import reactor.core.Exceptions;

/** The commands that need Java. The {@code kymo} script starts the others itself. */
@Command(
    name = "kymo",
    description = "Live kernel time, energy and memory for Kokkos applications.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kymo demo",
      "  kymo run -- ./app input.txt",
      "  kymo run --summary s.json -- mpirun -n 4 ./app",
      "  KOKKOS_TOOLS_LIBS=$(kymo connector) ./app",
      "  kymo report s.*.json",
      "  kymo run --processor SlowKernels.java -- ./app",
      "  kymo power --every 1s",
      "  kymo doctor ./app",
      "  kymo run --kafka localhost:9092 -- ./app"
    })
public final class Kymo {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ScriptCommands.Demo.class,
          ScriptCommands.Run.class,
          ScriptCommands.Connector.class,
          CollectCommand.class,
          ReportCommand.class,
          PowerCommand.class,
          FlushCommand.class,
          AggregateCommand.class,
          BrokerCommand.class,
          DoctorCommand.class,
          CompletionCommand.class,
          ScriptCommands.ToolHelp.class);

  static final int EXIT_FAILED = 1;
  static final int EXIT_USAGE = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Kymo() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length >= 2 && arguments[0].equals("serve")) {
      serve(Path.of(arguments[1]), Arrays.copyOfRange(arguments, 2, arguments.length));
      Interruption.exit(0);
    }
    try {
      Interruption.exit(execute(arguments.length == 0 ? new String[] {"--help"} : arguments));
    } catch (ConfigException e) {
      System.err.print(Messages.block(e));
      Interruption.exit(EXIT_USAGE);
    }
  }

  /** Setting up every command would add a quarter to the start of one. */
  private static CommandLine commandsFor(String name) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(type -> type.getAnnotation(Command.class).name().equals(name))
            .toList();
    CommandLine line = new CommandLine(new Kymo());
    (named.isEmpty() || name.equals("completion") ? COMMANDS : named).forEach(line::addSubcommand);
    return line;
  }

  private static int execute(String[] arguments) {

    CommandLine commands =
        OptionParser.of(commandsFor(arguments[0]), List.of(arguments), System.getenv());
    commands.getCommandSpec().version("Kymo " + Kymo.class.getPackage().getImplementationVersion());
    commands.setParameterExceptionHandler(
        (e, given) -> {
          System.err.println("kymo: " + OptionParser.explain(e));
          return EXIT_USAGE;
        });
    commands.setExecutionExceptionHandler(
        (e, command, parsed) -> {
          Throwable cause = Exceptions.unwrap(e);
          if (cause instanceof ConfigException mistake) {
            System.err.print(Messages.block(mistake));
            return EXIT_USAGE;
          } else if (!(cause instanceof FormatException
              || cause instanceof UsageException
              || cause instanceof KafkaFailure
              || cause instanceof IOException)) {
            throw e;
          }
          System.err.println("kymo: " + Messages.oneLine(String.valueOf(cause.getMessage())));
          return cause instanceof UsageException ? EXIT_USAGE : EXIT_FAILED;
        });
    return commands.execute(arguments);
  }

  /** The collector that a connector or {@code kymo run} starts for its own job. */
  private static void serve(Path mailbox, String[] arguments) throws IOException {
    Collector collector = Collector.startedFor(mailbox);
    JobServer server = JobServer.selfStarted(List.of(arguments));
    server.serveAll(collector);
  }
}
