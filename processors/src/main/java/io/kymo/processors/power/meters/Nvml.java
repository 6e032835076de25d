package io.kymo.processors.power.meters;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import io.kymo.events.Meter;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** NVIDIA's GPUs, through their management library. */
final class Nvml {
  static final String LIBRARY = "libnvidia-ml.so.1";

  private static final long COUNTER_STEP_NS = 100_000_000;

  /** One reading of the counter takes 4 ms of CPU time, so the GPUs take turns at this pace. */
  private static final long COUNTER_TURN_NS = 2_000_000_000;

  /** The driver keeps 2.4 s of samples. */
  private static final long SAMPLES_PERIOD_NS = 250_000_000;

  private static final int SAMPLES_LIMIT = 256;
  private static final int SAMPLE_BYTES = 16;
  private static final int POWER_SAMPLES = 0;
  private static final int INSTANT_POWER_FIELD = 186;
  private static final long INSTANT_AVERAGING_NS = 25_000_000;
  private static final int NOT_FOUND = 6;
  private static final int FUNCTION_MISSING = 13;

  private static final Map<Integer, String> FAILURES =
      Map.of(
          3,
          "the GPU does not support it",
          4,
          "no permission",
          9,
          "the driver is not loaded",
          FUNCTION_MISSING,
          "the driver is too old",
          15,
          "the GPU is lost",
          17,
          "access is blocked, as by a cgroup",
          18,
          "the library does not match the driver");

  private final NativeLibrary library;

  private Nvml(NativeLibrary library) {
    this.library = library;
  }

  /** The library stays initialised, since a reading may still be under way when a job ends. */
  static List<Found> find(String path) {
    List<Found> found = new ArrayList<>();
    try {
      Nvml nvml = new Nvml(NativeLibrary.getInstance(path));
      nvml.call("nvmlInit_v2");
      IntByReference count = new IntByReference();
      nvml.call("nvmlDeviceGetCount_v2", count);
      for (int index = 0; index < count.getValue(); index++) {
        found.add(nvml.open(index, count.getValue()));
      }
    } catch (IOException | LinkageError e) {
      String reason =
          String.valueOf(e.getMessage()).lines().limit(2).collect(Collectors.joining(" "));
      found.add(Found.broken(Meter.of("nvidia", Meter.Part.GPU, LIBRARY), reason));
    }
    return found;
  }

  private Found open(int index, int gpus) {
    Meter meter = Meter.of("gpu-" + index, Meter.Part.GPU, "NVML");
    try {
      PointerByReference handle = new PointerByReference();
      call("nvmlDeviceGetHandleByIndex_v2", index, handle);
      Pointer device = handle.getValue();
      meter = describe(meter, device, index);
      return new Found(chooseGauge(meter, device, gpus), -1, "");
    } catch (IOException e) {
      return Found.broken(meter, String.valueOf(e.getMessage()));
    }
  }

  private Meter describe(Meter meter, Pointer device, int index) {
    Memory buffer = new Memory(128);
    List<String> ids = new ArrayList<>();
    if (status("nvmlDeviceGetPciInfo_v3", device, buffer) == 0) {
      // Its domain has eight digits, where CUDA's and the kernel's have four.
      ids.add(
          buffer
              .getString(36)
              .replaceFirst("^0{4}(?=\\p{XDigit}{4}:)", "")
              .toLowerCase(Locale.ROOT));
    }
    if (status("nvmlDeviceGetUUID", device, buffer, 96) == 0) {
      ids.add(buffer.getString(0));
    }
    String name =
        status("nvmlDeviceGetName", device, buffer, 96) == 0 ? buffer.getString(0) : "NVML";
    String description = ids.isEmpty() ? name : name + " " + ids.get(0);
    ids.add(Integer.toString(index));
    boolean limited =
        status("nvmlDeviceGetEnforcedPowerLimit", device, buffer) == 0 && buffer.getInt(0) > 0;
    return meter
        .withName(meter.name(), description)
        .withGpu(ids, limited ? Long.valueOf(buffer.getInt(0)) : null);
  }

  /** Takes the finest source that the GPU has. */
  private Gauge chooseGauge(Meter meter, Pointer device, int gpus) throws IOException {
    Memory value = new Memory(40);
    Reading microjoules =
        () -> {
          call("nvmlDeviceGetTotalEnergyConsumption", device, value);
          return 1000 * value.getLong(0);
        };
    Reading counter = works(microjoules) ? microjoules : null;
    Samples samples = new Samples(device);
    Reading instant = () -> instantMilliwatts(device, value);
    if (works(samples::count)) {
      return new PowerGauge(meter, SAMPLES_PERIOD_NS, samples, counter, gpus * COUNTER_TURN_NS);
    } else if (works(instant)) {
      // The driver refreshes it only when it is asked, and no sooner than a step after the last.
      return new PowerGauge(
          meter.withAveraging(INSTANT_AVERAGING_NS),
          COUNTER_STEP_NS + 1_000_000,
          PowerGauge.polled(instant),
          counter,
          gpus * COUNTER_TURN_NS);
    } else if (counter != null) {
      return new CounterGauge(meter, counter, 0, COUNTER_STEP_NS);
    }
    Reading usage =
        () -> {
          call("nvmlDeviceGetPowerUsage", device, value);
          return value.getInt(0);
        };
    usage.get();
    return PowerGauge.polling(meter, COUNTER_STEP_NS, usage);
  }

  private static boolean works(Reading reading) {
    try {
      return reading.get() >= 0;
    } catch (IOException e) {
      return false;
    }
  }

  private long instantMilliwatts(Pointer device, Memory field) throws IOException {
    field.clear();
    field.setInt(0, INSTANT_POWER_FIELD);
    call("nvmlDeviceGetFieldValues", device, 1, field);
    check("the instant power", field.getInt(28));
    return field.getInt(32);
  }

  /** The power that the driver notes every 20 ms. */
  private final class Samples implements PowerGauge.Source {
    private final Pointer device;
    private final Memory buffer = new Memory((long) SAMPLES_LIMIT * SAMPLE_BYTES);
    private final IntByReference type = new IntByReference();
    private final IntByReference count = new IntByReference();
    private long latestUs;
    private long heardNs = System.nanoTime();

    Samples(Pointer device) {
      this.device = device;
    }

    long count() throws IOException {
      check("nvmlDeviceGetSamples", fetch());
      return count.getValue() > 0 ? count.getValue() : -1;
    }

    private int fetch() {
      count.setValue(SAMPLES_LIMIT);
      return status("nvmlDeviceGetSamples", device, POWER_SAMPLES, latestUs, type, count, buffer);
    }

    @Override
    public List<PowerGauge.Point> read(long nowNs) throws IOException {
      // They are stamped with the wall clock, which may have been set back.
      long unixUs = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
      latestUs = latestUs > unixUs ? 0 : latestUs;
      int status = fetch();
      List<PowerGauge.Point> points = new ArrayList<>();
      if (status != NOT_FOUND) {
        check("nvmlDeviceGetSamples", status);
        for (long at = 0;
            at < (long) Math.min(count.getValue(), SAMPLES_LIMIT) * SAMPLE_BYTES;
            at += SAMPLE_BYTES) {
          long stampUs = buffer.getLong(at);
          if (stampUs > latestUs && stampUs - unixUs < 100_000) {
            latestUs = stampUs;
            points.add(
                new PowerGauge.Point(
                    nowNs + 1000 * (stampUs - unixUs),
                    Integer.toUnsignedLong(buffer.getInt(at + 8))));
          }
        }
      }
      heardNs = points.isEmpty() ? heardNs : nowNs;
      if (nowNs - heardNs > CounterGauge.SILENCE_NS) {
        throw new IOException("the driver has stopped sampling its power");
      }
      return points;
    }
  }

  private void call(String function, Object... arguments) throws IOException {
    check(function, status(function, arguments));
  }

  private int status(String function, Object... arguments) {
    try {
      return library.getFunction(function).invokeInt(arguments);
    } catch (UnsatisfiedLinkError e) {
      return FUNCTION_MISSING;
    }
  }

  private static void check(String what, int status) throws IOException {
    if (status != 0) {
      throw new IOException(
          what + " failed: " + FAILURES.getOrDefault(status, "NVML error " + status));
    }
  }
}
