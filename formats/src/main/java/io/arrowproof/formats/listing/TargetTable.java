package io.arrowproof.formats.listing;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.schema.SchemaField;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table that listed files are validated against.
 *
 * @param partitionValueTest null if partition directories neither supply columns nor are validated
 */
public record TargetTable(Expected expected, @Nullable PartitionValueTest partitionValueTest)
    implements Serializable {
  public static final TargetTable NONE = new TargetTable(Expected.NOTHING, null);

  /** Applies the query engine's cast from a partition directory's value to a column's type. */
  @FunctionalInterface
  public interface PartitionValueTest extends Serializable {
    boolean isConvertible(SchemaField column, String value);
  }

  /** Returns the expectations for a file whose {@code partition} supplies some of the columns. */
  Expected getExpected(@Nullable String partition) {
    if (partition == null || partitionValueTest == null) {
      return expected;
    }
    Map<String, String> values = PartitionPaths.parseValues(partition);
    return expected.withColumns(
        expected.columns().stream()
            .map(column ->
                values.containsKey(column.name()) ? column.withSuppliedExternally(true) : column)
            .toList());
  }

  /** Validates the values of {@code partition}. Each applies to all {@code rowCount} rows. */
  List<Finding> validatePartition(String partition, @Nullable Long rowCount) {
    if (partitionValueTest == null) {
      return List.of();
    }
    Map<String, String> values = PartitionPaths.parseValues(partition);
    List<Finding> findings = new ArrayList<>();
    for (SchemaField column : expected.columns()) {
      String value = values.get(column.name());
      if (PartitionPaths.NULL_VALUE.equals(value)) {
        if (column.required() && (rowCount == null || rowCount > 0)) {
          String message =
              "the column is required, but its partition directory is " + PartitionPaths.NULL_VALUE;
          findings.add(
              new Finding(
                  Code.NULL_IN_REQUIRED, ColumnPath.of(column.name()), 0L, rowCount, message));
        }
      } else if (value != null && !partitionValueTest.isConvertible(column, value)) {
        String message = "the partition directory's value cannot be cast to " + column.type();
        findings.add(Finding.inColumn(Code.SCHEMA_MISMATCH, ColumnPath.of(column.name()), message));
      }
    }
    return findings;
  }
}
