package io.kymo.sinks.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DisplayTest {
  private static String shown(String name) {
    return new DisplayNames(List.of(name)).of(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "N6Kokkos4Impl8ViewFillIdEE | Kokkos::Impl::ViewFill<double>",
        "5Force/9TagUpdate | Force/TagUpdate",
        "Z4mainEUliE_ | main::{lambda(int)#1}",
        "i | i",
        "2dFFT | 2dFFT"
      })
  void mangledNamesAreMadeReadable(String name, String expected) {
    boolean installed =
        Stream.of(System.getenv("PATH").split(":"))
            .anyMatch(folder -> Files.exists(Path.of(folder, "c++filt")));
    if (!installed) {
      System.out.println("SKIPPED demangling " + name + ": c++filt is not installed");
    }
    assumeTrue(installed, "c++filt is not installed");

    assertThat(shown(name)).isEqualTo(expected);
  }

  @Test
  void longNamesLoseTheirDeepestPartsAndStayDistinct() {
    String name =
        "App::Force<Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::Device<Kokkos::OpenMP, X>>, 3>/Tag";
    String twin = name.replace("X", "Y");
    DisplayNames names = new DisplayNames(List.of(name, twin));

    assertThat(names.of(name))
        .isEqualTo("App::Force<View<double**, LayoutRight, Device<...>>, 3>/Tag");
    assertThat(names.of(twin)).isEqualTo(names.of(name) + " #2");
  }

  @Test
  void nothingThatATerminalObeysGetsThrough() {
    assertThat(shown("a\u001b[2J\r\u009b" + (char) 0x202e))
        .isEqualTo("a\\x{1b}[2J\\x{d}\\x{9b}\\x{202e}");
  }

  @Test
  void numbersHaveThreeDigits() {
    assertThat(LongStream.of(999, 1000, 99_949, 999_500, 7_200_000_000_000L).mapToObj(Units::time))
        .containsExactly("999 ns", "1.00 us", "99.9 us", "1.00 ms", "7200 s");
    assertThat(LongStream.of(0, 1024, 5L << 30).mapToObj(Units::bytes))
        .containsExactly("0 B", "1.00 KiB", "5.00 GiB");
  }
}
