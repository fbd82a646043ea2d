package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.ScanTaskReader;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;

/**
 * The rows that a commit inserts or updates.
 *
 * @param tasks files that contain at least these rows
 */
record NewRows(List<FileScanTask> tasks, Dataset<Row> rows, LongSupplier rowCount) {
  /** Returns all live rows of {@code tasks}. */
  static NewRows of(ScanTaskReader reader, List<FileScanTask> tasks) {
    Dataset<Row> rows = reader.readTasks(tasks);
    return new NewRows(
        tasks,
        rows,
        tasks.stream().allMatch(task -> task.deletes().isEmpty())
            ? () -> tasks.stream().mapToLong(task -> task.file().recordCount()).sum()
            : rows::count);
  }

  /**
   * Omits the rows that were copied from {@code removedTasks}. Spark cannot compare maps and
   * variants, so all rows of a table with such a column remain.
   */
  NewRows withoutCopies(ScanTaskReader reader, List<FileScanTask> removedTasks) {
    if (removedTasks.isEmpty() || !RowOrdering.isOrderable(rows.schema())) {
      return this;
    }
    Dataset<Row> changedRows = rows.exceptAll(reader.readTasks(removedTasks));
    return new NewRows(tasks, changedRows, changedRows::count);
  }

  List<DataFile> getFiles() {
    return tasks.stream().map(FileScanTask::file).toList();
  }
}
