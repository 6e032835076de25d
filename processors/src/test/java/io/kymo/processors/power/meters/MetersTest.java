package io.kymo.processors.power.meters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kymo.events.Meter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which meters count, on trees laid out as the kernel's drivers lay them out. */
class MetersTest {
  @TempDir Path sysfs;

  private void files(String folder, Object... namesAndTexts) throws IOException {
    Files.createDirectories(sysfs.resolve(folder));
    for (int i = 0; i < namesAndTexts.length; i += 2) {
      Files.writeString(
          sysfs.resolve(folder + "/" + namesAndTexts[i]), namesAndTexts[i + 1] + "\n");
    }
  }

  private void gpu(int number, String address, String model, Object... namesAndTexts)
      throws IOException {
    files("class/hwmon/hwmon" + number, namesAndTexts);
    files("devices/" + address, "device", model);
    Files.createSymbolicLink(
        sysfs.resolve("class/hwmon/hwmon" + number + "/device"),
        sysfs.resolve("devices/" + address));
  }

  private Map<String, Meter> find() {
    try (Meters meters = new Meters(new Meters.Search(sysfs, "", CpuModel.DEFAULT))) {
      return meters.all().stream()
          .filter(Found::works)
          .map(Found::meter)
          .collect(Collectors.toMap(Meter::name, meter -> meter));
    }
  }

  private List<String> counted() {
    return find().values().stream().filter(Meter::counted).map(Meter::name).toList();
  }

  @BeforeEach
  void assumeNoLibraries() {
    assumeTrue(
        Stream.of(Nvml.LIBRARY, Variorum.LIBRARY)
            .allMatch(name -> new Libraries("").find(name).isEmpty()),
        "this machine's own meters would be found too");
  }

  @Test
  void graceCountsOnceAndItsModuleNotAtAll() throws IOException {
    List<String> parts = List.of("Module", "Grace", "CPU", "SysIO");
    for (int i = 0; i < parts.size(); i++) {
      files(
          "class/hwmon/hwmon" + i + "/device",
          "name",
          "power_meter",
          "power1_average",
          50_000_000,
          "power1_average_interval",
          50,
          "power1_oem_info",
          parts.get(i) + " Power Socket 0");
    }
    assertThat(find()).containsOnlyKeys("grace-0", "module-0");
    assertThat(counted()).containsExactly("grace-0");
    assertThat(find().get("grace-0").averagingNs()).isEqualTo(50_000_000);
  }

  @Test
  void raplWinsOverCrayAndASocketIsNotRepeated() throws IOException {
    files("class/powercap/intel-rapl:0", "name", "package-0", "energy_uj", 1);
    files("class/powercap/intel-rapl:a", "name", "package-0", "energy_uj", 1);
    files("cray/pm_counters", "energy", "9 J", "cpu_energy", "3 J", "memory_energy", "1 J");
    assertThat(counted()).containsExactlyInAnyOrder("package-0", "memory");
  }

  @Test
  void bothDiesOfAnMi250ShareAMeterAndAnApuIsInItsPackage() throws IOException {
    gpu(1, "0000:c6:00.0", "0x7408", "name", "amdgpu");
    gpu(
        2,
        "0000:c1:00.0",
        "0x7408",
        "name",
        "amdgpu",
        "power1_average",
        90_000_000,
        "power1_cap",
        560_000_000);
    gpu(
        3,
        "0000:e1:00.0",
        "0x1638",
        "name",
        "amdgpu",
        "power1_input",
        9_000_000,
        "in1_label",
        "vddnb");
    files("class/powercap/intel-rapl:0", "name", "package-0", "energy_uj", 1);
    assertThat(counted()).containsExactlyInAnyOrder("package-0", "gpu-0");
    assertThat(find().get("gpu-0").gpuIds()).contains("0000:c1:00.0", "0000:c6:00.0");
    assertThat(find().get("gpu-0").limitMilliwatts()).isEqualTo(560_000);
  }

  @Test
  void anIntelCardCountsWithoutItsParts() throws IOException {
    gpu(0, "0000:18:00.0", "0x0bd5", "name", "i915", "energy1_input", 5);
    files("class/hwmon/hwmon1", "name", "i915_gt0", "energy1_input", 2);
    gpu(2, "0000:42:00.0", "0xe20b", "name", "xe", "energy1_input", 5, "energy2_input", 4);
    assertThat(counted()).containsExactlyInAnyOrder("gpu-0", "gpu-1", "cpu-model");
  }
}
