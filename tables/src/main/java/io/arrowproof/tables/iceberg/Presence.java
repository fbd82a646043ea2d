package io.arrowproof.tables.iceberg;

/** Whether a manifest belongs to the audited snapshot, to the base snapshot, or to both. */
enum Presence {
  /** Only in the audited snapshot. Without a base snapshot, this is every manifest. */
  ADDED,
  RETAINED,
  /** Only in the base snapshot. */
  REMOVED
}
