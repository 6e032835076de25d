package io.kymo.sinks.console;

import io.kymo.events.Batch;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.summary.Coverage;
import io.kymo.events.summary.Summary;
import io.kymo.sinks.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Hands over the report when the stream ends. It holds no terminal control characters. */
public final class ConsoleSink implements Sink {
  private final Consumer<String> out;
  private final Function<List<String>, String> mergeCommand;

  public ConsoleSink(Consumer<String> out) {
    this(out, jobs -> "");
  }

  /**
   * A sink for one node's part of a job.
   *
   * @param mergeCommand given the names of the jobs, what to suggest when ranks are missing, or
   *     empty
   */
  public ConsoleSink(Consumer<String> out, Function<List<String>, String> mergeCommand) {
    this.out = out;
    this.mergeCommand = mergeCommand;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "the report";
  }

  /** A stream with no process gives no report. */
  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Sink.summarize(batches)
        .filter(summary -> !summary.processes().isEmpty())
        .doOnNext(summary -> out.accept(render(summary)))
        .then();
  }

  private String render(Summary summary) {
    List<String> parts = new ArrayList<>();
    parts.add(
        Overview.heading(
            summary, mergeCommand.apply(summary.coverage().stream().map(Coverage::job).toList())));
    parts.add(Warnings.render(summary));
    parts.add(Overview.whereTimeWent(summary));
    parts.add(Overview.gpus(summary));
    parts.addAll(new TimeTables(summary).render());
    parts.addAll(new EnergyTables(summary).render());
    parts.add(TuningTable.render(summary));
    parts.addAll(MemoryTables.render(summary));
    parts.addAll(ResultTables.render(summary));
    parts.add(Overview.accounts(summary.counts()));
    parts.removeIf(String::isEmpty);
    return "\n" + String.join("\n", parts);
  }
}
