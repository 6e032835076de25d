package io.kymo.deployment.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ItemTest {
  @Test
  void aStringIsCutOutsideParenthesesAndQuotes() {
    assertThat(
            Item.parseList(
                "timer, kafka(broker=a:1,b:2, format = packed),csv=\"a,b\",/x (old)/P.java(re=(a|b),q=\")\")"))
        .containsExactly(
            new Item("timer", null, Map.of()),
            new Item("kafka", null, Map.of("broker", "a:1,b:2", "format", "packed")),
            new Item("csv", "a,b", Map.of()),
            new Item("/x (old)/P.java", null, Map.of("re", "(a|b)", "q", ")")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a(b=1", "a)", "a(b=\"1)", "a(b)", "a(b=1,b=2)"})
  void aBrokenStringIsRefused(String text) {
    assertThatThrownBy(() -> Item.parseList(text)).isInstanceOf(ConfigException.class);
  }

  @Test
  void anyItemSurvivesBeingPassedOn() {
    Random random = new Random(1);
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(8), 0, 10)
                .mapToObj(i -> "a(),\"= \n/é".substring(i, i + 1))
                .collect(Collectors.joining());
    for (int i = 0; i < 2000; i++) {
      List<Item> items =
          List.of(
              new Item(text.get() + ".java", null, Map.of("k", text.get())),
              new Item("b", text.get(), Map.of()));
      assertThat(Item.parseList(items.get(0) + "," + items.get(1))).isEqualTo(items);
    }
  }
}
