package io.kymo.processors.power;

import org.jspecify.annotations.Nullable;

/** Where one activity's time goes on one meter, and how much of it the open window holds. */
final class Posting {
  /** For work on another device. */
  static final Posting ELSEWHERE = new Posting(null, new Account(), new Account());

  /** Absent for a region, and for unknown time. */
  final Columns.@Nullable Tenant tenant;

  /** A kernel's row, or a region's own account. */
  final Account account;

  /** That of the region around it. */
  final Account around;

  double seconds;
  double sharedSeconds;

  Posting(Columns.@Nullable Tenant tenant, Account account, Account around) {
    this.tenant = tenant;
    this.account = account;
    this.around = around;
  }
}
