package io.arrowproof.sql.rows;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Validates Spark rows of one schema, at any depth. It reads the stored nulls and decimals
 * regardless of the declared nullability and precision, and skips columns to which no code applies.
 * Stateless and thread-safe.
 */
public final class CatalystRowValidator implements Serializable {
  private final SortedMap<Integer, FieldValidator> columnValidators;
  private final CatalystStructValidator structValidator;

  private CatalystRowValidator(
      int fieldCount, SortedMap<Integer, FieldValidator> columnValidators) {
    this.columnValidators = Collections.unmodifiableSortedMap(columnValidators);
    this.structValidator = new CatalystStructValidator(fieldCount, columnValidators);
  }

  /**
   * Compiles the validators of {@code schema}. There are none below level {@code full}.
   *
   * @param schema the expected names, types and nullability
   */
  public static CatalystRowValidator of(StructType schema, Level level, Ignored ignored) {
    return of(
        schema, Arrays.stream(schema.fieldNames()).map(ColumnPath::of).toList(), level, ignored);
  }

  /** Compiles the validators of {@code schema}, whose columns are reported as {@code paths}. */
  public static CatalystRowValidator of(
      StructType schema, List<ColumnPath> paths, Level level, Ignored ignored) {
    RowValidatorCompiler compiler = new RowValidatorCompiler(level, ignored);
    SortedMap<Integer, FieldValidator> validators = new TreeMap<>();
    for (int i = 0; i < schema.size(); i++) {
      FieldValidator validator = compiler.compileColumn(paths.get(i), schema.fields()[i]);
      if (validator != null) {
        validators.put(i, validator);
      }
    }
    return new CatalystRowValidator(schema.size(), validators);
  }

  /** Returns the validators by column ordinal. Columns to which no code applies are absent. */
  public SortedMap<Integer, FieldValidator> getColumnValidators() {
    return columnValidators;
  }

  /** Whether {@code row} is valid. Stops at the first violation. */
  public boolean isValid(InternalRow row) {
    return structValidator.testValue(row, null);
  }

  /**
   * Returns one finding for each column path and code, in schema order, each with a row count of 1
   * and without a row index. Slower than {@link #isValid}: call it after that returns false.
   */
  public List<Finding> collectFindings(InternalRow row) {
    RowFindingCollector collector = new RowFindingCollector();
    columnValidators.forEach((ordinal, validator) -> {
      collector.startColumn();
      validator.testValueAt(row, ordinal, collector);
    });
    return collector.toList();
  }
}
