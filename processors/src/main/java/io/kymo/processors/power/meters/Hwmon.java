package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The hwmon drivers that measure power: AMD's and Intel's GPUs, Grace, ACPI and amd_energy. */
final class Hwmon {
  private static final long PERIOD_NS = 100_000_000;
  private static final Pattern PCI_ADDRESS =
      Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d");
  private static final Pattern GRACE =
      Pattern.compile("(Module|Grace|CPU|SysIO) Power Socket (\\d{1,4})");

  /** The MI250 and MI250X, whose first die reports for both. */
  private static final Set<String> TWO_DIES = Set.of("0x7408", "0x740c");

  private static final String MI300A = "0x74a0";

  private final List<Found> found = new ArrayList<>();
  private final Map<String, Path> gpus = new TreeMap<>();

  private Hwmon() {}

  /** A GPU that is part of a CPU comes uncounted. */
  static List<Found> find(Path sysfs) {
    Hwmon search = new Hwmon();
    for (Path device : Sysfs.list(sysfs.resolve("class/hwmon"), "hwmon\\d+")) {
      // ACPI's driver keeps its files one level down.
      Path folder = Files.exists(device.resolve("name")) ? device : device.resolve("device");
      switch (Sysfs.text(folder.resolve("name"))) {
        case "amdgpu", "i915", "xe" -> search.gpus.put(addressOf(device), folder);
        case "power_meter" ->
            search.addAcpi(
                Files.exists(device.resolve("device/power1_average"))
                    ? device.resolve("device")
                    : folder);
        case "amd_energy" -> search.addSockets(folder);
        default -> {}
      }
    }
    search.addGpus();
    return search.found;
  }

  private static String addressOf(Path device) {
    Matcher address = PCI_ADDRESS.matcher("");
    try {
      address.reset(device.resolve("device").toRealPath().getFileName().toString());
    } catch (IOException e) {
      // It is then known by its place among the GPUs alone.
    }
    return address.matches() ? address.group() : device.getFileName().toString();
  }

  private void addGpus() {
    int index = 0;
    Found firstDie = null;
    for (Map.Entry<String, Path> gpu : gpus.entrySet()) {
      Path folder = gpu.getValue();
      String model = Sysfs.text(folder.resolve("device/device"));
      long capMicrowatts = Sysfs.numberOr(folder.resolve("power1_cap"), 0);
      Meter meter =
          Meter.of(
                  "gpu-" + index,
                  Meter.Part.GPU,
                  Sysfs.text(folder.resolve("name")) + " " + gpu.getKey())
              .withGpu(
                  List.of(gpu.getKey(), Integer.toString(index++)),
                  capMicrowatts > 0 ? capMicrowatts / 1000 : null);
      boolean inCpu =
          model.equals(MI300A) || Sysfs.text(folder.resolve("in1_label")).equals("vddnb");
      Found opened = open(inCpu ? meter.uncounted() : meter, folder, -1);
      if (firstDie != null && !opened.works() && TWO_DIES.contains(model)) {
        Meter card = firstDie.meter();
        List<String> ids = Stream.concat(card.gpuIds().stream(), meter.gpuIds().stream()).toList();
        found.set(found.size() - 1, firstDie.as(card.withGpu(ids, card.limitMilliwatts())));
        firstDie = null;
      } else {
        found.add(opened);
        firstDie = TWO_DIES.contains(model) ? opened : null;
      }
    }
  }

  private void addAcpi(Path folder) {
    Matcher grace = GRACE.matcher(Sysfs.text(folder.resolve("power1_oem_info")));
    if (!grace.matches()) {
      found.add(open(Meter.of("acpi", Meter.Part.NODE, "ACPI power meter"), folder, -1));
    } else if (grace.group(1).equals("Grace")) { // holds CPU and SysIO
      found.add(
          open(
              Meter.of("grace-" + grace.group(2), Meter.Part.CPU, grace.group()),
              folder,
              Integer.parseInt(grace.group(2))));
    } else if (grace.group(1).equals("Module")) { // holds Grace, the GPU and memory
      found.add(
          open(
              Meter.of("module-" + grace.group(2), Meter.Part.NODE, grace.group()).uncounted(),
              folder,
              Integer.parseInt(grace.group(2))));
    }
  }

  private void addSockets(Path folder) {
    for (Path label : Sysfs.list(folder, "energy\\d+_label")) {
      String text = Sysfs.text(label);
      if (text.matches("Esocket\\d{1,4}")) {
        int socket = Integer.parseInt(text.substring("Esocket".length()));
        Path input = folder.resolve(label.getFileName().toString().replace("label", "input"));
        found.add(
            counter(Meter.of("socket-" + socket, Meter.Part.CPU, "amd_energy"), input, socket));
      }
    }
  }

  /** Takes the first file that works. Xe's second counter, the package, is inside its first. */
  private static Found open(Meter meter, Path folder, int socket) {
    Found best = Found.broken(meter, folder + " has no power or energy file");
    for (String name :
        List.of("energy1_input", "energy2_input", "power1_input", "power1_average")) {
      Path file = folder.resolve(name);
      if (!best.works() && Files.exists(file)) {
        best =
            name.startsWith("energy") ? counter(meter, file, socket) : power(meter, file, socket);
      }
    }
    return best;
  }

  private static Found counter(Meter meter, Path file, int socket) {
    Reading microjoules = () -> Sysfs.number(file);
    return Found.probing(new CounterGauge(meter, microjoules, 0, 0), socket, microjoules);
  }

  private static Found power(Meter meter, Path file, int socket) {
    long averagingNs =
        1_000_000
            * Math.max(0, Sysfs.numberOr(file.resolveSibling(file.getFileName() + "_interval"), 0));

    Reading milliwatts = () -> Sysfs.number(file) / 1000;
    Gauge gauge = PowerGauge.polling(meter.withAveraging(averagingNs), PERIOD_NS, milliwatts);
    return Found.probing(gauge, socket, () -> PowerGauge.polled(milliwatts).read(0).size());
  }
}
