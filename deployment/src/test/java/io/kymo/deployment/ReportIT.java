package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored runs give the live run's figures. */
class ReportIT {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void record() {
    box.profile(
        "--record r.kymo --events e.jsonl --csv t.csv",
        "init; pop; push main; repeat 30000; kernel k; done; sleep 1100;"
            + CallbacksIT.EVERY_CALLBACK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"r.kymo", "e.jsonl", "s.json", "r.kymo s.json e.jsonl", "<(cat r.kymo r.kymo)"})
  void aReplayGivesTheLiveTotalsExactly(String sources) {
    box.shell("kymo report --summary again --csv again.csv " + sources).succeeded();

    assertThat(box.read("again")).isEqualTo(box.read("s.json"));
    assertThat(box.read("again.csv")).isEqualTo(box.read("t.csv"));
  }

  @Test
  void aVariableLeftFromTheRunReplacesNothing() {
    String before = box.read("s.json");

    assertThat(box.shell("KYMO_SUMMARY=s.json kymo report r.kymo --filter-name dot").err())
        .contains("KYMO_SUMMARY would replace s.json");
    assertThat(box.read("s.json")).isEqualTo(before);
  }

  @Test
  void filtersNarrowAReplay() {
    Sandbox.Outcome run =
        box.shell(
                "kymo report r.kymo --filter-region outer/inner --filter-kind scan,reduce --filter-exclude ^pre --summary f")
            .succeeded();

    assertThat(box.totals("f").counts()).isEqualTo(Map.of("dot", 1L));
    assertThat(run.out()).contains("! Filtered: only work of kind [reduce, scan]");
  }

  @Test
  void aCutFileGivesWhatItHoldsAndAWholeOneIsPreferred() {
    for (String file : List.of("r.kymo", "e.jsonl")) {
      Sandbox.Outcome run =
          box.shell(
                  (file.equals("r.kymo") ? "cat " : "grep -v _window ")
                      + file
                      + " | head -c -50 > cut; kymo report cut --summary c")
              .succeeded();
      assertThat(run.out())
          .contains("cut is incomplete: it ends", "was still running when last seen");
      assertThat(box.totals("c").counts()).containsEntry("k", 30_000L);

      box.shell("kymo report cut s.json --summary c").succeeded();
      assertThat(box.read("c")).isEqualTo(box.read("s.json"));
    }
  }

  @Test
  void badSourcesAreRefusedByNameAndNoFileIsHarmed() {
    box.shell(
        "mkdir empty; touch nothing; echo '{\"a\": 1}' > other.json; sed '5s/time_ns/x/' e.jsonl > bad.jsonl;"
            + "sed 's/\"schema\":1/\"schema\":2/' s.json > newer.json");
    String before = box.shell("cksum s.json r.kymo; ls -A").out();
    Map.of(
            "missing.kymo", "cannot read missing.kymo: no such file",
            "empty", "it holds no .kymo",
            "nothing --summary s.json", "no process is recorded in nothing",
            "t.csv", "CSV cannot be read back",
            "other.json", "neither a Kymo summary nor a Kymo event",
            "bad.jsonl --record r.kymo --summary s.json",
                "bad.jsonl: line 5: \"time_ns\" is missing",
            "newer.json", "summary schema 2 is unknown",
            "s.json --summary ./s.json", "it is one of the sources",
            "s.json --record r.kymo", "a summary holds totals only")
        .forEach(
            (arguments, message) -> {
              Sandbox.Outcome run = box.shell("kymo report " + arguments);
              assertThat(run.status()).as(arguments).isNotZero();
              assertThat(run.err().lines())
                  .as(arguments)
                  .singleElement()
                  .asString()
                  .contains(message);
            });
    assertThat(box.shell("cksum s.json r.kymo; ls -A").out()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"version1.kymo", "version2.kymo", "version2.json"})
  void anOlderFileOpensWhole(String file) throws IOException {
    Path stored = Path.of("src/test/resources").toAbsolutePath();
    box.shell("kymo report --summary s.json " + stored.resolve(file)).succeeded();
    assertThat(box.read("s.json").replaceAll(",\"untimed\":0|,\"gpus\":\\[]", ""))
        .isEqualTo(Files.readString(stored.resolve(file.replace(".kymo", ".json"))));
  }
}
