package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The manual's schema of an event. */
final class EventSchema {
  private EventSchema() {}

  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
          .getSchema(JsonMapper.shared().readTree(Path.of("../docs/events.schema.json")));

  static void assertValid(List<JsonNode> events) {
    assertThat(events)
        .isNotEmpty()
        .allSatisfy(event -> assertThat(SCHEMA.validate(event)).isEmpty());
  }

  static boolean accepts(JsonNode event) {
    return SCHEMA.validate(event).isEmpty();
  }
}
