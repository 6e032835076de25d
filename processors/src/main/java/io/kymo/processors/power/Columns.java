package io.kymo.processors.power;

import io.kymo.events.TimingRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Which kernels the fit gives a power of their own: those with most time. The rest share one. */
final class Columns {
  /** Time in no kernel, when there is none for a while. */
  static final int PAUSE = 0;

  /** The rest of the time in no kernel. The application's own code may draw anything there. */
  static final int BETWEEN = 1;

  /** Kernel time beyond the first kernel's, where several run at once. */
  static final int OVERLAP = 2;

  static final int POOL = 3;
  static final int LIMIT = POOL + 1 + 64;

  /** All launches of one kernel, by any process. */
  static final class Tenant {
    int column = POOL;
    double seconds;
  }

  private final Map<TimingRow.Key, Tenant> tenants = new LinkedHashMap<>();
  private final List<Tenant> owners = new ArrayList<>();

  final int limit;

  /** Without a fit, every kernel is pooled. */
  Columns(boolean isFitted) {
    limit = isFitted ? LIMIT : POOL + 1;
  }

  int count() {
    return POOL + 1 + owners.size();
  }

  Tenant tenant(TimingRow.Key key) {
    Tenant tenant = tenants.get(key);
    if (tenant == null) {
      tenant = new Tenant();
      tenants.put(key, tenant);
      if (count() < limit) {
        tenant.column = count();
        owners.add(tenant);
      }
    }
    return tenant;
  }

  /** Hands columns to kernels that have twice their owners' time, after pooling what they hold. */
  void reassign(IntConsumer pool) {
    if (owners.isEmpty() || tenants.size() == owners.size()) {
      return;
    }
    Comparator<Tenant> byTime = Comparator.comparingDouble(tenant -> tenant.seconds);
    Tenant lightest = Collections.min(owners, byTime);
    for (Tenant tenant : tenants.values()) {
      if (tenant.column == POOL && tenant.seconds > 2 * lightest.seconds) {
        pool.accept(lightest.column);
        tenant.column = lightest.column;
        owners.set(tenant.column - POOL - 1, tenant);
        lightest.column = POOL;
        lightest = Collections.min(owners, byTime);
      }
    }
  }

  static void pool(double[] byColumn, int column) {
    if (column < byColumn.length) {
      byColumn[POOL] += byColumn[column];
      byColumn[column] = 0;
    }
  }
}
