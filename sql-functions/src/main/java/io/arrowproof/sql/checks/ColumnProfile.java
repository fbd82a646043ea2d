package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates of one scalar column or struct field.
 *
 * @param distinctCount approximate, within about 10%
 * @param min for a number its value, and for a date or timestamp its age in days; otherwise null
 * @param minLength of a string; otherwise null
 * @param unpaddedNumberCount the strings that contain one number without zero padding, which can
 *     grow longer
 */
record ColumnProfile(
    Target target,
    long rowCount,
    long nonNullCount,
    long distinctCount,
    @Nullable Double min,
    @Nullable Double max,
    @Nullable Integer minLength,
    @Nullable Integer maxLength,
    long unpaddedNumberCount) {
  /** Bounds the size of one aggregation's state and generated code. */
  private static final int COLUMNS_PER_SCAN = 50;

  /** A profiled column, and its reference in SQL. */
  record Target(List<String> names, String sql, DataType type) {
    String getName() {
      return names.get(names.size() - 1);
    }

    boolean isTemporal() {
      return type.typeName().matches("date|timestamp.*");
    }

    boolean isIntegral() {
      return type.catalogString().matches("(tiny|small|big)?int|decimal\\(\\d+,0\\)");
    }
  }

  static List<ColumnProfile> computeProfiles(Dataset<Row> rows) {
    List<Target> targets = new ArrayList<>();
    collectTargets(List.of(), rows.schema(), targets);
    List<ColumnProfile> profiles = new ArrayList<>();
    for (int startIndex = 0; startIndex < targets.size(); startIndex += COLUMNS_PER_SCAN) {
      List<Target> batch =
          targets.subList(startIndex, Math.min(targets.size(), startIndex + COLUMNS_PER_SCAN));
      Row aggregates =
          rows.selectExpr(
                  batch.stream().map(ColumnProfile::createAggregates).toArray(String[]::new))
              .first();
      for (int i = 0; i < batch.size(); i++) {
        Row row = aggregates.getStruct(i);
        profiles.add(
            new ColumnProfile(
                batch.get(i),
                row.getLong(0),
                row.getLong(1),
                row.getLong(2),
                row.getAs(3),
                row.getAs(4),
                row.getAs(5),
                row.getAs(6),
                row.getLong(7)));
      }
    }
    return profiles;
  }

  private static void collectTargets(
      List<String> parentNames, StructType struct, List<Target> targets) {
    for (StructField field : struct.fields()) {
      List<String> names = Stream.concat(parentNames.stream(), Stream.of(field.name())).toList();
      String sql = SqlText.toIdentifier(names);
      boolean isAmbiguous =
          Stream.of(struct.fieldNames()).filter(field.name()::equalsIgnoreCase).count() > 1;
      // A check cannot contain the IDENTIFIER clause that a name with a control character needs.
      if (isAmbiguous || sql.startsWith("IDENTIFIER(")) {
        continue;
      }
      if (field.dataType() instanceof StructType child) {
        collectTargets(names, child, targets);
      } else {
        targets.add(new Target(names, sql, field.dataType()));
      }
    }
  }

  private static String createAggregates(Target target) {
    String column = target.sql();
    boolean isString = target.type() instanceof StringType;
    String measure = "double(NULL)";
    if (target.type() instanceof NumericType) {
      measure = "double(" + column + ")";
    } else if (target.isTemporal()) {
      measure = "(double(unix_date(current_date())) - unix_date(to_date(" + column + ")))";
    }
    String text = isString ? column : "string(NULL)";
    String distinctCount =
        isString || target.type() instanceof NumericType
            ? "approx_count_distinct(" + column + ", 0.1D)"
            : "0L";
    return "struct(count(*), count(%s), %s, min(%s), max(%3$s), min(length(%s)), max(length(%4$s)), count_if(%4$s RLIKE '^[^0-9]*[1-9][0-9]*[^0-9]*$'))"
        .formatted(column, distinctCount, measure, text);
  }
}
