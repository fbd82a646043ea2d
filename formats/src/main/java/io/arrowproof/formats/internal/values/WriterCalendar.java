package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.schema.SchemaField;
import java.time.LocalDate;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The calendar in which a file encodes dates and timestamps. The hybrid Julian and the proleptic
 * Gregorian calendar assign different dates to a day number before 1582-10-15.
 */
public enum WriterCalendar {
  /** Every current reader returns the written value. */
  UNAMBIGUOUS,
  /** The file declares no calendar, so the result depends on the reader and its settings. */
  UNDECLARED,
  /** The file declares a calendar for which only some readers convert values. Iceberg's do not. */
  REBASED,
  /** Like {@link #REBASED}, and Spark also adjusts the zone offset of timestamps before 1900. */
  REBASED_WITH_TIME_ZONE;

  private static final LocalDate GREGORIAN_START = LocalDate.of(1582, 10, 15);
  private static final LocalDate ZONE_REBASE_END = LocalDate.of(1900, 1, 1);
  private static final Set<String> UTC_ZONE_IDS = Set.of("UTC", "Etc/UTC", "GMT", "Z", "+00:00");

  /** Returns the calendar of a Parquet or Avro column, from the file's key-value metadata. */
  public static WriterCalendar of(Map<String, String> metadata, ColumnType type) {
    return type.kind() == ColumnType.Kind.TIMESTAMP_NTZ
        ? UNAMBIGUOUS
        : resolveCalendar(metadata, "3.0.0", "org.apache.spark.legacyDateTime");
  }

  /** Returns the calendar of a Parquet INT96 column, which Spark rebased until 3.1. */
  public static WriterCalendar ofInt96(Map<String, String> metadata) {
    return resolveCalendar(metadata, "3.1.0", "org.apache.spark.legacyINT96");
  }

  /** Follows {@code DataSourceUtils.getRebaseSpec} in Spark, which compares versions as strings. */
  private static WriterCalendar resolveCalendar(
      Map<String, String> metadata, String firstProlepticVersion, String legacyKey) {
    String sparkVersion = metadata.get("org.apache.spark.version");
    if (sparkVersion == null) {
      return metadata.containsKey("iceberg.schema") ? UNAMBIGUOUS : UNDECLARED;
    }
    if (sparkVersion.compareTo(firstProlepticVersion) >= 0 && !metadata.containsKey(legacyKey)) {
      return UNAMBIGUOUS;
    }
    return UTC_ZONE_IDS.contains(metadata.getOrDefault("org.apache.spark.timeZone", ""))
        ? REBASED
        : REBASED_WITH_TIME_ZONE;
  }

  /** Adds a predicate to {@code validator} for calendar-dependent values of {@code column}. */
  public void addPredicate(
      FileAuditContext context, SchemaField column, ColumnValueValidator validator) {
    ColumnType type = column.type();
    boolean isReadByIceberg = context.getTable().isReadByIceberg();
    if ((type.kind() != ColumnType.Kind.DATE && !type.isTimestamp())
        || this == UNAMBIGUOUS
        || (isReadByIceberg && (this == UNDECLARED || context.getTargetColumn(column) == null))) {
      return;
    }
    LocalDate firstDate =
        this == REBASED_WITH_TIME_ZONE && type.isTimestamp() ? ZONE_REBASE_END : GREGORIAN_START;
    LongRange range =
        new LongRange(type.unit().convert(firstDate.toEpochDay(), TimeUnit.DAYS), Long.MAX_VALUE);
    String message =
        "a value is before "
            + firstDate
            + ", and "
            + (isReadByIceberg
                ? "Iceberg's readers do not apply the file's calendar"
                : this == UNDECLARED
                    ? "the file declares no calendar"
                    : "only some readers apply the file's calendar");
    validator.addPredicate(
        new NumericPredicates.InRange(
            isReadByIceberg ? Code.SCHEMA_MISMATCH : Code.AMBIGUOUS_CALENDAR, range, message));
  }
}
