package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that violate unique and primary keys. A {@link HashShuffle} finds the repeated
 * hashes; only if there are any does a second job group the keys that have them.
 */
final class KeyScan {
  private static final String COUNT_COLUMN = "count";

  private KeyScan() {}

  /** Evaluates {@code keys}, and the row {@code conditions} in the same scan. */
  static List<CheckResult> executeScan(
      InputRows input,
      CheckContext context,
      Map<CheckConstraint, ResolvedKey> keys,
      List<CheckConstraint> conditions,
      Expression failedChecks) {
    List<Expression> expressions = new ArrayList<>(List.of(failedChecks));
    List<Column> columns = new ArrayList<>();
    for (ResolvedKey key : keys.values()) {
      columns.add(key.computeHash(InputRows.getColumns(expressions.size(), key.columns().size())));
      expressions.addAll(key.columns());
    }
    // Null is cheaper to copy than an empty array.
    columns.add(
        functions.when(functions.size(InputRows.getColumn(0)).gt(0), InputRows.getColumn(0)));
    HashShuffle hashes =
        HashShuffle.shuffleHashes(
            input.selectExpressions(expressions).select(columns.toArray(Column[]::new)),
            keys.size(),
            conditions.stream().map(CheckConstraint::name).toList());

    long rowCount = hashes.getRowCount();
    List<CheckResult> results = new ArrayList<>();
    for (Map.Entry<CheckConstraint, ResolvedKey> entry : keys.entrySet()) {
      int keyIndex = results.size();
      ResolvedKey key = entry.getValue();
      long failedRowCount =
          (isPrimary(entry.getKey()) ? hashes.getNullCount(keyIndex) : 0)
              + countDuplicateRows(
                  key,
                  input.selectExpressions(key.columns()),
                  hashes.getRepeatedHashes(keyIndex),
                  null);
      results.add(
          CheckResult.ofCounts(entry.getKey(), context.defaultAction(), rowCount, failedRowCount));
    }
    for (int index = 0; index < conditions.size(); index++) {
      results.add(
          CheckResult.ofCounts(
              conditions.get(index),
              context.defaultAction(),
              rowCount,
              hashes.getFailedRowCount(index)));
    }
    return results;
  }

  /** Implements {@link CheckValidator#validateNewKeys}, and returns the failed row count. */
  static long countNewViolations(
      InputRows newRows,
      long newRowCount,
      InputRows tableRows,
      long tableRowCount,
      CheckConstraint check) {
    List<ColumnPath> paths = ((CheckBody.UniqueKey) check.body()).columns();
    ResolvedKey key = ResolvedKey.resolveKey(tableRows, paths, check.settings());
    Dataset<Row> tableKeys = tableRows.selectExpressions(key.columns());
    Dataset<Row> newKeys =
        newRows.selectExpressions(
            ResolvedKey.resolveKey(newRows, paths, check.settings()).columns());
    List<Column> parts = InputRows.getColumns(0, paths.size());
    if (NewKeyFilter.isCostEffective(newRowCount, tableRowCount)) {
      Column hash = key.computeHash(parts);
      tableKeys =
          tableKeys.filter(NewKeyFilter.createCondition(newKeys.select(hash), newRowCount, hash));
    }
    Dataset<Row> scannedKeys = tableKeys.filter(ResolvedKey.isComplete(parts));
    if (isPrimary(check)) {
      scannedKeys = scannedKeys.union(newKeys.filter(functions.not(ResolvedKey.isComplete(parts))));
    }
    HashShuffle hashes =
        HashShuffle.shuffleHashes(scannedKeys.select(key.computeHash(parts)), 1, List.of());
    return hashes.getNullCount(0)
        + countDuplicateRows(key, tableKeys, hashes.getRepeatedHashes(0), newKeys);
  }

  static boolean isPrimary(CheckConstraint check) {
    return check.body() instanceof CheckBody.UniqueKey key && key.isPrimary();
  }

  /**
   * Counts the rows of {@code keys} whose key occurs twice, comparing the keys themselves.
   *
   * @param repeatedHashes contains the hash of every duplicate key; null if unknown
   * @param newKeys if not null, only the keys that also occur here count
   */
  private static long countDuplicateRows(
      ResolvedKey key,
      Dataset<Row> keys,
      @Nullable List<Long> repeatedHashes,
      @Nullable Dataset<Row> newKeys) {
    if (repeatedHashes != null && repeatedHashes.isEmpty()) {
      return 0;
    }
    Column[] parts = InputRows.getColumns(0, key.columns().size()).toArray(Column[]::new);
    Dataset<Row> duplicates =
        selectCandidates(key, keys, repeatedHashes)
            .groupBy(parts)
            .count()
            .filter(functions.col(COUNT_COLUMN).gt(1));
    if (newKeys != null) {
      Dataset<Row> newCandidates = selectCandidates(key, newKeys, repeatedHashes);
      duplicates =
          duplicates.join(newCandidates, ScalaInterop.toSeq(List.of(keys.columns())), "left_semi");
    }
    InternalRow total = AggregateScan.collectRow(duplicates.agg(functions.sum(COUNT_COLUMN)));
    return total.isNullAt(0) ? 0 : total.getLong(0);
  }

  private static Dataset<Row> selectCandidates(
      ResolvedKey key, Dataset<Row> keys, @Nullable List<Long> repeatedHashes) {
    List<Column> parts = InputRows.getColumns(0, key.columns().size());
    if (repeatedHashes == null) {
      return keys.filter(ResolvedKey.isComplete(parts));
    }
    Dataset<Row> hashes =
        keys.sparkSession().createDataset(repeatedHashes, Encoders.LONG()).toDF("hash");
    return keys.join(
        functions.broadcast(hashes),
        key.computeHash(parts).equalTo(functions.col("hash")),
        "left_semi");
  }
}
