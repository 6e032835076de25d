package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigIT {
  private static final String WORK =
      "init; kernel file; kernel variable; kernel flag; kernel argument; finalize";

  @RegisterExtension final Sandbox box = new Sandbox();

  @ParameterizedTest
  @CsvSource({
    "'', '', file",
    "KYMO_FILTER_NAME=variable, '', variable",
    "KYMO_FILTER_NAME=variable, --filter-name flag, flag",
    "KOKKOS_TOOLS_ARGS=filter-name=argument, --filter-name flag, argument"
  })
  void eachPlaceWinsOverThoseBelowIt(String variables, String flags, String winner) {
    box.write("k.toml", "\uFEFF# mine\r\nsummary = 's.json'\r\n\r\n[filter]\r\nname = 'file'\r\n");
    box.shell(variables + " kymo run --config k.toml " + flags + " -- " + box.app(WORK))
        .succeeded();

    assertThat(box.totals().counts()).containsOnlyKeys(winner);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "csv = 'c';sumary = 's' | k.toml, line 2: unknown key 'sumary'. Did you mean summary?",
        "[kafka];brokre = 'h:1' | k.toml, line 2: unknown key 'brokre'. Did you mean broker?",
        "[filter];summary = 's' | line 2: summary belongs at the top of the file",
        ";overflow = 'dorp' | not 'dorp' (from k.toml, line 2). Did you mean drop?",
        "filter_kind = ['for', 'scna'] | (from k.toml, line 1). Did you mean scan?",
        "filter-name = '(' | is not a regular expression: Unclosed group (from k.toml, line 1)",
        "summary = ['a', 'b'] | line 1: summary takes one value",
        "filter-name = 'a';[filter];name = 'b' | line 3: filter-name is set twice",
        "summary = s.json | k.toml, line 1, is not TOML"
      })
  void aMistakeInTheFileIsNamedWithItsLine(String text, String message) {
    box.write("k.toml", text.replace(';', '\n'));
    Sandbox.Outcome run = box.shell("kymo run --config k.toml -- touch ran");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message);
    assertThat(box.exists("ran")).isFalse();
  }

  @Test
  void inputsLieBesideTheFileAndItsSecretsStayThere() {
    box.shell("mkdir site; cp " + ProcessorsIT.SLOW + " site").succeeded();
    box.write(
        "site/k.toml",
        "[processor.'SlowKernels.java']\nover = '20ms'\n[kafka.property]\nssl.key.password = 'hush'");
    Sandbox.Outcome run =
        box.shell(
                "kymo run --config site/k.toml -- sh -c 'env; "
                    + box.app(ProcessorsIT.THREE_SLOW)
                    + "'")
            .succeeded();

    assertThat(run.err()).contains("SlowKernels: 3 results");
    assertThat(run.out())
        .contains("KYMO_CONFIG=" + box.folder + "/site/k.toml")
        .doesNotContain("hush");
  }

  @Test
  void aWrongArgumentOrVariableCostsOnlyItself() {
    Sandbox.Outcome run =
        box.shell(
                "KYMO_SUMARY=x KOKKOS_TOOLS_ARGS='--overflow=dorp timre --summary s.json --cvs c' KOKKOS_TOOLS_LIBS=$CONNECTOR "
                    + box.app(WORK))
            .succeeded();

    assertThat(run.err().substring(0, run.err().indexOf("Kymo: ")))
        .contains(
            "Did you mean KYMO_SUMMARY?",
            "Did you mean drop?",
            "Did you mean timer?",
            "Did you mean --csv?");
    assertThat(box.totals().counts()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kymo run --", "env KOKKOS_PROFILE_LIBRARY=$CONNECTOR"})
  void realKokkosHandsOverItsArguments(String attach) {
    Solver.assumeKokkos();
    String app = attach + " sh -c 'mkdir -p sub; cd sub; exec \"$@\"' - " + Solver.serial(box);
    Sandbox.Outcome run =
        box.shell(app + " --kokkos-tools-args='--summary s.json timer,filter(name=^assemble)'")
            .succeeded();

    assertThat(run.err()).doesNotContain("kymo: ");
    assertThat(box.totals("sub/s.json").counts()).containsOnlyKeys("assemble");
    assertThat(box.shell(app + " --kokkos-tools-help").err())
        .contains("--kafka-spool-limit", "Examples:");
  }

  @Test
  void aStrayWordKeepsTheProcessorsAndASecretIsNotRecorded() {
    String slow = "--processor '" + ProcessorsIT.SLOW + "(over=20ms)'";
    Sandbox.Outcome run =
        box.shell(
            "KOKKOS_TOOLS_ARGS='verbose kafka(ssl.key.password=hush)' kymo run --summary s.json "
                + slow
                + " -- "
                + box.app(ProcessorsIT.THREE_SLOW));

    assertThat(run.err()).contains("unknown processor or sink 'verbose'", "SlowKernels: 3 results");
    assertThat(run.err() + box.read("s.json")).contains("Tool Arguments").doesNotContain("hush");
  }

  @Test
  void everyHelpEndsWithExamples() {
    for (String command :
        "run demo connector collect report power flush aggregate broker doctor completion"
            .split(" ", -1)) {
      assertThat(box.shell("kymo " + command + " --help").succeeded().out())
          .containsPattern("Examples:(\n  .+)+\n$");
    }
  }

  @ParameterizedTest
  @CsvSource({"kymo rep, report", "kymo run --proc, --processor", "kymo run --overflow d, drop"})
  void theShellCompletes(String typed, String completed) {
    String complete =
        "source <(kymo completion); COMP_LINE='%s'; COMP_WORDS=(%<s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_kymo; echo ${COMPREPLY[*]}";

    assertThat(box.shell(complete.formatted(typed)).out().strip()).isEqualTo(completed);
  }

  @Test
  void theDoctorFindsWhatWorksAndWhatDoesNot() {
    Solver.assumeKokkos();
    String program = Solver.serial(box).replaceAll(".* (\\S+) \\d+$", "$1");
    assertThat(box.shell("kymo doctor " + program).succeeded().out())
        .containsPattern("ok +trial run")
        .contains("can load a tool");

    box.write("text.so", "no library");
    Sandbox.Outcome sick =
        box.shell("KYMO_OVERFLW=drop kymo doctor --tool text.so --processor No.java /bin/ls");
    assertThat(sick.status()).isEqualTo(1);
    assertThat(sick.out())
        .contains(
            "Did you mean KYMO_OVERFLOW?", "cannot load the tool", "No.java", "found no Kokkos");
    assertThat(box.shell("KYMO_SHM=/nowhere kymo doctor").out())
        .containsPattern("FAIL +shared memory[\\s\\S]*FAIL +trial run");
  }
}
