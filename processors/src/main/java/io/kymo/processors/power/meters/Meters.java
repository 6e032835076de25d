package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's meters, chosen so that the counted ones do not overlap. */
public final class Meters implements AutoCloseable {
  /**
   * Where to look.
   *
   * @param sysfs usually {@code /sys}
   * @param libraryPath folders to search before the system's, as in {@code LD_LIBRARY_PATH}
   */
  public record Search(Path sysfs, String libraryPath, CpuModel model) {}

  private final List<Found> all = new ArrayList<>();
  private @Nullable Variorum variorum;

  /** May take seconds where a GPU's driver has yet to start. */
  public Meters(Search search) {
    Libraries libraries = new Libraries(search.libraryPath);
    List<Found> rapl = Rapl.find(search.sysfs);
    List<Found> hwmon = Hwmon.find(search.sysfs);
    List<Found> cray = Cray.find(search.sysfs);
    List<List<Found>> sources = new ArrayList<>(List.of(rapl, hwmon, cray));
    Optional<String> library = libraries.find(Variorum.LIBRARY);
    if (library.isPresent() && !hasWorking(best(sources, Meter.Part.CPU))) {
      sources.add(startVariorum(library.get(), search.libraryPath));
    }
    List<Found> cpus = best(sources, Meter.Part.CPU);
    List<Found> nodes =
        best(List.of(cray, hwmon, rapl, sources.get(sources.size() - 1)), Meter.Part.NODE);
    List<Found> drivers =
        new ArrayList<>(libraries.find(Nvml.LIBRARY).map(Nvml::find).orElse(List.of()));
    drivers.addAll(hwmon);
    List<Found> gpus = best(List.of(drivers, cray), Meter.Part.GPU);
    Optional<Found> standIn =
        nodes.stream().filter(node -> node.works() && node.meter().counted()).findFirst();

    // Where another meter or the model stands in, the total lacks nothing.
    cpus.forEach(cpu -> add(hasWorking(cpus) ? cpu : cpu.as(cpu.meter().uncounted())));
    boolean fromNode = !hasWorking(cpus) && standIn.isPresent();
    best(sources, Meter.Part.MEMORY)
        .forEach(
            memory ->
                add(
                    fromNode || !(hasWorking(cpus) || memory.works())
                        ? memory.as(memory.meter().uncounted())
                        : memory));
    if (fromNode) {
      RestOfNode.of(standIn.orElseThrow(), gpus).forEach(this::add);
    } else {
      // A GPU inside a CPU, which comes uncounted, is in that CPU's meter or model.
      gpus.forEach(this::add);
      nodes.forEach(node -> add(node.as(node.meter().uncounted())));
    }
    if (!hasWorking(cpus) && !fromNode) {
      add(search.model.open());
    }
  }

  private List<Found> startVariorum(String library, String searchPath) {
    try {
      variorum = new Variorum(library, searchPath);
      return variorum.find();
    } catch (IOException e) {
      return List.of(
          Found.broken(
              Meter.of("variorum", Meter.Part.CPU, library), String.valueOf(e.getMessage())));
    }
  }

  /** That part's meters from the first source in which one works; else all, with their failures. */
  private static List<Found> best(List<List<Found>> sources, Meter.Part part) {
    Set<Found> failed = new LinkedHashSet<>();
    for (List<Found> source : sources) {
      List<Found> ofPart = source.stream().filter(found -> found.is(part)).toList();
      if (hasWorking(ofPart)) {
        return ofPart;
      }
      failed.addAll(ofPart);
    }
    return List.copyOf(failed);
  }

  private static boolean hasWorking(List<Found> meters) {
    return meters.stream().anyMatch(Found::works);
  }

  /** Two vendors' GPUs, or two ACPI meters, come with one name. */
  private void add(Found found) {
    Meter meter = found.meter();
    Set<String> taken = all.stream().map(each -> each.meter().name()).collect(Collectors.toSet());
    String name = meter.name();
    for (int copy = 2; taken.contains(name); copy++) {
      name = meter.name() + "." + copy;
    }
    all.add(
        name.equals(meter.name()) ? found : found.as(meter.withName(name, meter.description())));
  }

  /** Those that cannot be read are among them. */
  public List<Found> all() {
    return List.copyOf(all);
  }

  @Override
  public void close() {
    if (variorum != null) {
      variorum.close();
    }
  }
}
