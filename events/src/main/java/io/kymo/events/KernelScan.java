package io.kymo.events;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The loop of {@link Batch#kernels}. The JIT leaves a kernel unallocated only if it can inline the
 * predicate, and it gives up on a loop that has seen three. So each predicate's class gets a copy.
 */
final class KernelScan implements BiFunction<Batch, Predicate<? super Kernel>, List<Kernel>> {
  /** Apart from the loop's class, which is copied whole. */
  static final class Copies {
    private Copies() {}

    private static final ClassValue<Object> BY_PREDICATE =
        new ClassValue<>() {
          @Override
          protected Object computeValue(Class<?> predicate) {
            try (InputStream code = KernelScan.class.getResourceAsStream("KernelScan.class")) {
              return MethodHandles.lookup()
                  .defineHiddenClass(Objects.requireNonNull(code).readAllBytes(), true)
                  .lookupClass()
                  .getDeclaredConstructor()
                  .newInstance();
            } catch (IOException | ReflectiveOperationException e) {
              throw new LinkageError("cannot copy KernelScan", e);
            }
          }
        };

    @SuppressWarnings("unchecked") // a copy has the interface of the original
    static List<Kernel> scan(Batch batch, Predicate<? super Kernel> keep) {
      Object copy = BY_PREDICATE.get(keep.getClass());
      return ((BiFunction<Batch, Predicate<? super Kernel>, List<Kernel>>) copy).apply(batch, keep);
    }
  }

  @Override
  public List<Kernel> apply(Batch batch, Predicate<? super Kernel> keep) {
    List<Kernel> kept = new ArrayList<>();
    for (int i = 0; i < batch.kernelCount(); i++) {
      if (keep.test(batch.kernel(i))) {
        kept.add(batch.kernel(i)); // made again, so that the first need not exist
      }
    }
    return kept;
  }
}
