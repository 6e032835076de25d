package io.kymo.deployment;

import io.kymo.events.Meter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A node's power under the keys of Variorum 0.8, which hold measured watts only. */
final class VariorumJson {
  private VariorumJson() {}

  static String line(String host, Instant time, List<NodePower.Level> levels) {
    int sockets =
        1 + Math.max(0, levels.stream().mapToInt(NodePower.Level::socket).max().orElse(0));
    List<NodePower.Level> gpus =
        levels.stream()
            .filter(
                level ->
                    level.meter().part() == Meter.Part.GPU && !level.meter().gpuIds().isEmpty())
            .toList();
    int gpusPerSocket = (gpus.size() + sockets - 1) / sockets;
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      json.writeStartObject().writeObjectPropertyStart(host);
      json.writeNumberProperty("timestamp", ChronoUnit.MICROS.between(Instant.EPOCH, time));
      writeNode(json, levels);
      write(
          json,
          "modelled_power_cpu_watts",
          levels.stream().filter(level -> !level.meter().measured()));
      if (!gpus.isEmpty()) {
        json.writeNumberProperty("num_gpus_per_socket", gpusPerSocket);
      }
      for (int socket = 0; socket < sockets; socket++) {
        json.writeObjectPropertyStart("socket_" + socket);
        write(json, "power_cpu_watts", onSocket(levels, socket, Meter.Part.CPU));
        write(json, "power_mem_watts", onSocket(levels, socket, Meter.Part.MEMORY));
        if (!gpus.isEmpty()) {
          json.writeObjectPropertyStart("power_gpu_watts");
          for (int gpu = socket * gpusPerSocket;
              gpu < Math.min(gpus.size(), (socket + 1) * gpusPerSocket);
              gpu++) {
            write(json, "GPU_" + gpu, Stream.of(gpus.get(gpu)));
          }
          json.writeEndObject();
        }
        json.writeEndObject();
      }
      json.writeEndObject().writeEndObject();
    }
    return text + "\n";
  }

  /** The whole node's meter; else, if the CPUs are measured, the sum of its parts. */
  private static void writeNode(JsonGenerator json, List<NodePower.Level> levels) {
    List<NodePower.Level> read =
        levels.stream().filter(level -> level.watts() != null && level.meter().measured()).toList();
    List<NodePower.Level> whole =
        read.stream().filter(level -> level.meter().part() == Meter.Part.NODE).toList();
    if (!whole.isEmpty() && whole.stream().noneMatch(level -> level.meter().counted())) {
      write(
          json,
          "power_node_watts",
          whole.get(0).socket() < 0
              ? whole.stream().limit(1)
              : whole.stream().filter(level -> level.socket() >= 0));
    } else if (!whole.isEmpty()
        || read.stream().anyMatch(level -> level.meter().part() == Meter.Part.CPU)) {
      write(json, "power_node_watts", read.stream().filter(level -> level.meter().counted()));
    }
  }

  /** A meter for all sockets goes under the first. */
  private static Stream<NodePower.Level> onSocket(
      List<NodePower.Level> levels, int socket, Meter.Part part) {
    return levels.stream()
        .filter(
            level ->
                level.meter().measured()
                    && level.meter().part() == part
                    && Math.max(0, level.socket()) == socket);
  }

  private static void write(JsonGenerator json, String key, Stream<NodePower.Level> levels) {
    levels
        .map(NodePower.Level::watts)
        .filter(Objects::nonNull)
        .reduce(Double::sum)
        .ifPresent(watts -> json.writeNumberProperty(key, Math.rint(1e3 * watts) / 1e3));
  }
}
