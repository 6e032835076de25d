package io.kymo.events;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A process has asked for some values for the first time, with these inputs.
 *
 * @param number what its outcomes and answers call it, within the process
 * @param inputs by name; unbounded numbers are binned
 * @param builtIn whether it is Kokkos's tile or team tuner, whose defaults are Kymo's guesses
 */
public record TuningProblem(
    ProcessInfo process,
    long timeNs,
    int number,
    List<Input> inputs,
    List<Output> outputs,
    boolean builtIn)
    implements TuningEvent {
  /** In a choice, in place of a candidate's index: the value that the program passed in. */
  public static final int KEEP_DEFAULT = 0xffff;

  public TuningProblem {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
  }

  /**
   * What the program says of its situation.
   *
   * @param bin for a binned number, a count of half octaves; neighbours differ by one
   */
  public record Input(String name, String value, @Nullable Integer bin) {}

  /**
   * A value that the program asks for.
   *
   * @param defaultIndex the candidate that is its default, or {@link #KEEP_DEFAULT} if none is
   */
  public record Output(
      String name,
      boolean ordered,
      List<String> candidates,
      String defaultValue,
      int defaultIndex) {
    public Output {
      candidates = List.copyOf(candidates);
    }
  }

  /** What a choice of candidates' indexes stands for. */
  public List<String> values(List<Integer> choice) {
    List<String> values = new ArrayList<>();
    for (Output output : outputs) {
      int index = choice.get(values.size());
      values.add(
          index < output.candidates.size() ? output.candidates.get(index) : output.defaultValue);
    }
    return values;
  }

  /** The same in every process and run, as in {@code block, unroll @ size=1024..1448}. */
  public String name() {
    StringJoiner asked = new StringJoiner(", ");
    outputs.forEach(output -> asked.add(output.name));
    StringJoiner given = new StringJoiner(", ", " @ ", "").setEmptyValue("");
    inputs.forEach(input -> given.add(input.name + "=" + input.value));
    return asked.toString() + given;
  }
}
