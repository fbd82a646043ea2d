package io.arrowproof.iceberg.audit;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.RowCheckEvaluator;
import io.arrowproof.sql.checks.RowChecks;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the live rows of a data file that violate the table's row conditions. It reads each file
 * separately, so that one unreadable file does not hide the findings of the others.
 */
final class RowCheckAudit implements Serializable {
  private final Schema projection;
  private final RowChecks rowChecks;

  /** By data file location; null if a manifest is unreadable. */
  private final @Nullable Broadcast<Map<String, DeleteFile[]>> deleteFilesBroadcast;

  private transient @Nullable RowCheckEvaluator evaluator;

  /** Rows that are deleted in {@code snapshot} are skipped. */
  RowCheckAudit(
      SparkSession spark,
      Table table,
      List<CheckDefinition> definitions,
      @Nullable Snapshot snapshot) {
    List<CheckConstraint> checks =
        definitions.stream()
            .map(
                definition -> definition.parseConstraint(table.name(), spark.sessionState().conf()))
            .toList();
    StructType tableSchema =
        SparkSchemaUtil.convert(
            new Schema(
                table.schema().columns().stream().filter(RowCheckAudit::hasSparkType).toList()));
    Set<String> columnNames =
        Set.copyOf(
            RowChecks.compileChecks(spark, table.name(), checks, tableSchema).getColumnNames());
    this.projection =
        new Schema(
            table.schema().columns().stream()
                .filter(field -> columnNames.contains(field.name()))
                .toList());
    this.rowChecks =
        RowChecks.compileChecks(
            spark, table.name(), checks, tableSchema, SparkSchemaUtil.convert(projection));
    Map<String, DeleteFile[]> deletesByLocation =
        snapshot == null ? new HashMap<>() : indexDeleteFiles(table, snapshot);
    this.deleteFilesBroadcast =
        deletesByLocation == null
            ? null
            : JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(deletesByLocation);
  }

  /** Returns a finding for each check that a live row violates. Row indices are file positions. */
  List<Finding> findViolations(Table table, DataFile file) throws IOException {
    if (deleteFilesBroadcast == null) {
      throw new IOException("Cannot determine the deleted rows, because a manifest is unreadable");
    }
    DeleteFile[] deleteFiles = deleteFilesBroadcast.value().get(file.location());
    if (deleteFiles == null) {
      return evaluateRows(
          new DataFileReader(table, file), LongStream.iterate(0, row -> row + 1).iterator());
    }
    DataFileReader reader = new DataFileReader(table, file, deleteFiles);
    try (CloseableIterable<Long> livePositions = reader.readLivePositions()) {
      return evaluateRows(reader, livePositions.iterator());
    }
  }

  private List<Finding> evaluateRows(DataFileReader reader, Iterator<Long> livePositions)
      throws IOException {
    if (evaluator == null) {
      evaluator = rowChecks.createEvaluator();
    }
    FindingCollector findings = new FindingCollector();
    try (CloseableIterable<InternalRow> rows = reader.readSparkRows(projection)) {
      long position = 0;
      long nextLivePosition = -1;
      for (InternalRow row : rows) {
        if (nextLivePosition < position) {
          nextLivePosition = livePositions.hasNext() ? livePositions.next() : Long.MAX_VALUE;
        }
        if (nextLivePosition == position) {
          for (Finding finding : evaluator.findViolations(row)) {
            findings.add(finding.withRows(position, 1L));
          }
        }
        position++;
      }
    }
    return findings.toList();
  }

  /** Spark has no type for some Iceberg types, such as {@code timestamp_ns}. */
  private static boolean hasSparkType(Types.NestedField field) {
    try {
      SparkSchemaUtil.convert(field.type());
      return true;
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }

  private static @Nullable Map<String, DeleteFile[]> indexDeleteFiles(
      Table table, Snapshot snapshot) {
    Map<String, DeleteFile[]> deletesByLocation = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
      for (FileScanTask task : tasks) {
        if (!task.deletes().isEmpty()) {
          deletesByLocation.put(task.file().location(), task.deletes().toArray(DeleteFile[]::new));
        }
      }
      return deletesByLocation;
    } catch (IOException | RuntimeException e) {
      // The listing reports the manifest, and each data file is reported as unchecked.
      return null;
    }
  }
}
