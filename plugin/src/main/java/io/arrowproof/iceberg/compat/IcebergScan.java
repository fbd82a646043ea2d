package io.arrowproof.iceberg.compat;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.BatchScan;
import org.apache.iceberg.IncrementalAppendScan;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.spark.ScanTaskSetManager;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;

/**
 * How a scan of Iceberg's Spark connector selects its files. The connector's classes are private.
 */
public sealed interface IcebergScan {
  /** A scan of one snapshot. */
  record Batch(BatchScan scan) implements IcebergScan {}

  /** A scan of the files that were appended between two snapshots. */
  record Incremental(IncrementalAppendScan scan) implements IcebergScan {}

  /** The input of a compaction, which the action has planned. */
  record Staged(List<ScanTask> tasks) implements IcebergScan {}

  /** A COUNT, MIN or MAX that was computed from manifest metrics. */
  record Aggregate(Expression filter) implements IcebergScan {}

  /** Empty for a scan of an empty table or a changelog. */
  static Optional<IcebergScan> of(Scan sparkScan, Table sparkTable) {
    if (ReflectedField.TASK_SET_ID.isFieldOf(sparkScan)) {
      String taskSetId = IcebergInternals.readField(sparkScan, ReflectedField.TASK_SET_ID);
      List<ScanTask> tasks =
          ScanTaskSetManager.get()
              .fetchTasks(IcebergInternals.getIcebergTable(sparkTable), taskSetId);
      return Optional.ofNullable(tasks).map(Staged::new);
    }
    if (ReflectedField.AGGREGATE_FILTERS.isFieldOf(sparkScan)) {
      Expression filter = Expressions.alwaysTrue();
      if (ReflectedField.AGGREGATE_FILTERS.readValue(sparkScan) instanceof List<?> conjuncts) {
        filter = conjuncts.stream().map(Expression.class::cast).reduce(filter, Expressions::and);
      }
      return Optional.of(new Aggregate(filter));
    }
    Object coreScan =
        ReflectedField.CORE_SCAN.isFieldOf(sparkScan)
            ? ReflectedField.CORE_SCAN.readValue(sparkScan)
            : null;
    if (coreScan instanceof BatchScan scan) {
      return Optional.of(new Batch(scan));
    }
    return coreScan instanceof IncrementalAppendScan scan
        ? Optional.of(new Incremental(scan))
        : Optional.empty();
  }
}
