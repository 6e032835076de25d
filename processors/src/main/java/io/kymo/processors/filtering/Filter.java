package io.kymo.processors.filtering;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.Notice;
import io.kymo.events.ProcessStarted;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.Processor;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Removes spans from the stream, and says so in a {@link Notice}. Other events always pass, so
 * memory and the count of callbacks stay whole. A pattern may match any part of a name.
 */
public final class Filter implements Processor {
  private final @Nullable Pattern name;
  private final @Nullable Pattern excludedName;
  private final Set<Kind> kinds;
  private final @Nullable Pattern region;

  /**
   * A span passes if it meets every condition given.
   *
   * @param name must match its name; regions are exempt, so that their tree stays
   * @param excludedName must not match its name; regions are exempt
   * @param kinds must hold its kind, unless empty
   * @param region must match its region path, written as {@code outer/inner}; a region's own name
   *     is part of its path
   */
  public Filter(
      @Nullable Pattern name,
      @Nullable Pattern excludedName,
      Set<Kind> kinds,
      @Nullable Pattern region) {
    this.name = name;
    this.excludedName = excludedName;
    this.kinds = kinds.isEmpty() ? EnumSet.allOf(Kind.class) : EnumSet.copyOf(kinds);
    this.region = region;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "filter";
  }

  @Override
  public Batch select(Batch batch) {
    Map<Site, Boolean> verdicts = new HashMap<>();
    return batch.filter(
        event -> {
          Site site =
              event instanceof Span span
                  ? span.site()
                  : event instanceof KernelSample sample ? sample.site() : null;
          return site == null || verdicts.computeIfAbsent(site, this::passes);
        });
  }

  private boolean passes(Site site) {
    boolean isRegion = site.kind() == Kind.REGION;
    RegionPath path = isRegion ? site.regions().child(site.name()) : site.regions();
    return kinds.contains(site.kind())
        && (isRegion || name == null || name.matcher(site.name()).find())
        && (isRegion || excludedName == null || !excludedName.matcher(site.name()).find())
        && (region == null || region.matcher(path.toString()).find());
  }

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    String text = describe();
    return batches
        .filter(batch -> batch.size() > 0)
        .map(Batch::first)
        .ofType(ProcessStarted.class)
        .map(started -> new Notice(started.process(), started.timeNs(), text));
  }

  private String describe() {
    StringJoiner conditions =
        new StringJoiner(", ", "Filtered: only work ", ". The rest counts as \"everything else\".");
    if (kinds.size() < Kind.values().length) {
      conditions.add("of kind " + kinds.toString().toLowerCase(Locale.ROOT));
    }
    if (name != null) {
      conditions.add("named /" + name + "/");
    }
    if (excludedName != null) {
      conditions.add("not named /" + excludedName + "/");
    }
    if (region != null) {
      conditions.add("in a region /" + region + "/");
    }
    return conditions.toString();
  }
}
