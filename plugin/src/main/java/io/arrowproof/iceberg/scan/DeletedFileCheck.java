package io.arrowproof.iceberg.scan;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.iceberg.audit.DataFileReader;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;

/**
 * Verifies that every row of a file matches the condition by which the file is deleted. It reads
 * the condition's columns, because correct metrics are not sufficient either: Iceberg treats a
 * missing NaN count as zero.
 *
 * @param condition bound to the ordinals of {@code projection}, and evaluated with Spark's
 *     semantics
 */
record DeletedFileCheck(DataFile file, Schema projection, Expression condition)
    implements FileCheck {
  @Override
  public String getCacheScope() {
    return "deleted";
  }

  @Override
  public Result verifyEntry(FileInspector inspector) {
    long rowIndex = 0;
    BasePredicate predicate = Predicate$.MODULE$.create(condition);
    predicate.initialize(0);
    try (CloseableIterable<InternalRow> rows =
        new DataFileReader(inspector.getTable(), file).readSparkRows(projection)) {
      for (InternalRow row : rows) {
        if (!predicate.eval(row)) {
          String message =
              "the manifest's metrics imply that all %d rows match the condition, but this row does not"
                  .formatted(file.recordCount());
          return Result.of(
              List.of(Finding.of(Code.STATISTICS_MISMATCH, message).withRows(rowIndex, null)));
        }
        rowIndex++;
      }
      return Result.PASSED;
    } catch (IOException | RuntimeException e) {
      return diagnoseReadFailure(inspector, e);
    }
  }

  /** Deleting the entry of a missing or empty file loses no rows. */
  private Result diagnoseReadFailure(FileInspector inspector, Exception cause) {
    List<Finding> findings = inspector.auditFile(file, Level.DEFAULT).findings();
    if (findings.stream()
        .map(Finding::code)
        .anyMatch(code -> code == Code.FILE_MISSING || code == Code.FILE_EMPTY)) {
      return Result.PASSED;
    }
    // The exception's message may contain a cell value.
    String message = "reading the rows failed with " + cause.getClass().getSimpleName();
    return Result.of(findings.isEmpty() ? List.of(Finding.of(Code.IO_ERROR, message)) : findings);
  }
}
