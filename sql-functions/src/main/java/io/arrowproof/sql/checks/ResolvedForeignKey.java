package io.arrowproof.sql.checks;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.AnsiTypeCoercion;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key with its parent's keys.
 *
 * @param commonTypes the type in which each part is compared
 * @param parentKeys distinct, with the columns {@code parent_0}, {@code parent_1}, and so on
 */
record ResolvedForeignKey(ResolvedKey key, List<DataType> commonTypes, Dataset<Row> parentKeys)
    implements ResolvedCheck {

  static ResolvedForeignKey resolveForeignKey(
      InputRows input, CheckBody.ForeignKey body, CheckSettings settings, CheckContext context) {
    ResolvedKey key = ResolvedKey.resolveKey(input, body.columns(), settings);
    Dataset<Row> parentKeys =
        context.loadParent(input.getSpark(), body).stream()
            .map(InputRows::new)
            .map(parent ->
                parent.selectExpressions(
                    ResolvedKey.resolveKey(parent, body.parentColumns(), settings).columns()))
            .reduce(Dataset::union)
            .orElseThrow();
    List<DataType> commonTypes = new ArrayList<>();
    List<Column> parentColumns = new ArrayList<>();
    for (int index = 0; index < key.columns().size(); index++) {
      DataType childType = key.columns().get(index).dataType();
      DataType parentType = parentKeys.schema().fields()[index].dataType();
      DataType commonType = findCommonType(childType, parentType);
      if (commonType == null) {
        throw new IllegalArgumentException(
            "column %s has type %s, which is incompatible with type %s of the referenced column %s"
                .formatted(
                    body.columns().get(index),
                    childType.simpleString(),
                    parentType.simpleString(),
                    body.parentColumns().get(index)));
      }
      commonTypes.add(commonType);
      parentColumns.add(InputRows.getColumn(index).cast(commonType).as(getParentName(index)));
    }
    return new ResolvedForeignKey(
        key, commonTypes, parentKeys.select(parentColumns.toArray(Column[]::new)).distinct());
  }

  /** Allows only conversions that do not depend on the ANSI mode or the time zone. */
  private static @Nullable DataType findCommonType(DataType childType, DataType parentType) {
    if (childType instanceof NumericType && parentType instanceof NumericType) {
      return AnsiTypeCoercion.findWiderTypeForTwo(childType, parentType).get();
    }
    if (childType instanceof StringType
        && parentType instanceof StringType
        && !(ResolvedKey.containsCollation(childType)
            && ResolvedKey.containsCollation(parentType))) {
      return ResolvedKey.containsCollation(childType) ? childType : parentType;
    }
    return DataType.equalsIgnoreCaseAndNullability(childType, parentType)
        ? parentType.asNullable()
        : null;
  }

  @Override
  public List<Expression> getInputs() {
    return key.columns();
  }

  /** Runs a job that counts the rows without a parent. */
  CheckResult evaluateForeignKey(InputRows input, CheckConstraint check, CheckContext context) {
    Dataset<Row> rows =
        addViolationColumn(
            input.selectExpressions(key.columns()),
            InputRows.getColumns(0, key.columns().size()),
            "violated");
    InternalRow counts =
        AggregateScan.collectRow(
            rows.agg(
                functions.count(functions.lit(1)), functions.count_if(functions.col("violated"))));
    return CheckResult.ofCounts(
        check, context.defaultAction(), counts.getLong(0), counts.getLong(1));
  }

  /**
   * Appends the boolean {@code columnName} to {@code rows}, in which the key is {@code parts}. It
   * is true where the key has no null part and no parent row.
   */
  Dataset<Row> addViolationColumn(Dataset<Row> rows, List<Column> parts, String columnName) {
    Column condition = functions.lit(true);
    for (int index = 0; index < parts.size(); index++) {
      Column parentPart = functions.col(getParentName(index));
      condition = condition.and(parts.get(index).cast(commonTypes.get(index)).equalTo(parentPart));
    }
    Column hasNoParent = functions.col(getParentName(0)).isNull();
    return rows.join(parentKeys, condition, "left")
        .withColumn(columnName, ResolvedKey.isComplete(parts).and(hasNoParent))
        .drop(parentKeys.columns());
  }

  private static String getParentName(int index) {
    return "parent_" + index;
  }
}
