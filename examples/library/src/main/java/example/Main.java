package example;

import io.kymo.processors.Pipeline;
import io.kymo.processors.timing.KernelTimer;
import io.kymo.sinks.console.ConsoleSink;
import io.kymo.sinks.files.FileSource;
import java.nio.file.Path;
import java.util.List;

/** Prints the report of a recording, with a processor of our own. */
public class Main {
  public static void main(String[] arguments) {
    var source = new FileSource(List.of(Path.of(arguments[0])));
    var console = new ConsoleSink(System.out::print);
    Pipeline.of(new KernelTimer(), new Allocations())
        .to(console, console::consume)
        .run(source.batches())
        .block()
        .forEach(System.err::println);
  }
}
