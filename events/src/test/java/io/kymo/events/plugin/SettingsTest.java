package io.kymo.events.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingsTest {
  @Test
  void valuesAreTypedAndDefaultsFillIn() {
    Settings settings =
        new Settings(Map.of("over", "1.5ms", "top", "3", "share", "0.25", "all", "TRUE"));

    assertThat(settings.duration("over", Duration.ZERO)).isEqualTo(Duration.ofNanos(1_500_000));
    assertThat(settings.integer("top", 0)).isEqualTo(3);
    assertThat(settings.number("share", 0)).isEqualTo(0.25);
    assertThat(settings.flag("all", false)).isTrue();
    assertThat(settings.text("name", "none")).isEqualTo("none");
    settings.requireAllUsed();
  }

  @Test
  void mistakesNameTheKeyAndTheNearestSpelling() {
    Settings settings = new Settings(Map.of("ovre", "1", "top", "5", "all", "ture"));

    assertThatThrownBy(() -> settings.duration("top", Duration.ZERO))
        .hasMessageStartingWith("top: '5' is not a time");
    assertThatThrownBy(() -> settings.flag("all", false))
        .hasMessageEndingWith("Did you mean true?");
    settings.text("over");
    assertThatThrownBy(settings::requireAllUsed)
        .hasMessage("unknown setting 'ovre'. Did you mean over?");
  }
}
