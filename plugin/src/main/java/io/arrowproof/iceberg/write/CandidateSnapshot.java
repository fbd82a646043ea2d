package io.arrowproof.iceberg.write;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Plans scans of a snapshot that a commit is about to make the head of a branch. */
final class CandidateSnapshot {
  private final Table table;
  private final @Nullable Snapshot previousHead;
  private final Snapshot head;

  /**
   * Creates a view of {@code head}, which is a snapshot of {@code proposed}.
   *
   * @param previousHead the current head of the branch; null if there is none
   */
  CandidateSnapshot(
      TableOperations operations,
      TableMetadata proposed,
      @Nullable Snapshot previousHead,
      Snapshot head) {
    this.table =
        new BaseTable(
            new StaticTableOperations(proposed, operations.io(), operations.locationProvider()),
            proposed.location());
    this.previousHead = previousHead;
    this.head = head;
  }

  /** Returns the files that may have rows matching {@code filter}, with their delete files. */
  List<FileScanTask> planFiles(Expression filter) {
    // The filter has the current column names, but is bound to the schema of the snapshot.
    boolean hasCurrentSchema = Objects.equals(head.schemaId(), table.schema().schemaId());
    TableScan scan = hasCurrentSchema ? createScan(head).filter(filter) : createScan(head);
    return listTasks(scan.ignoreResiduals(), task -> true);
  }

  /** Returns the live files that the previous head lacks, with their column statistics. */
  List<FileScanTask> planAddedFiles() {
    Long previousId = previousHead == null ? null : previousHead.snapshotId();
    if (Objects.equals(head.parentId(), previousId)
        && DataOperations.APPEND.equals(head.operation())) {
      return createTasks(listAddedFiles(head));
    }
    Set<String> previousLocations = listLocations(previousHead);
    return listTasks(
        createScan(head).includeColumnStats(),
        task -> !previousLocations.contains(task.file().location()));
  }

  /** Returns the files of the previous head that are no longer live. */
  List<FileScanTask> planRemovedFiles() {
    if (previousHead == null) {
      return List.of();
    }
    Set<String> liveLocations = listLocations(head);
    return listTasks(
        createScan(previousHead), task -> !liveLocations.contains(task.file().location()));
  }

  /** Returns the snapshots that the commit adds to the branch, newest first. */
  List<Snapshot> listNewSnapshots() {
    Set<Long> previousIds =
        previousHead == null
            ? Set.of()
            : Set.copyOf(SnapshotUtil.ancestorIds(previousHead, table::snapshot));
    return StreamSupport.stream(
            SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot).spliterator(), false)
        .takeWhile(snapshot -> !previousIds.contains(snapshot.snapshotId()))
        .toList();
  }

  @SuppressWarnings("deprecation") // Iceberg 1.10 lacks the replacement, SnapshotChanges.
  List<DataFile> listAddedFiles(Snapshot snapshot) {
    return StreamSupport.stream(snapshot.addedDataFiles(table.io()).spliterator(), false).toList();
  }

  /** Returns tasks that apply no delete files. An unpartitioned file need not be of the table. */
  List<FileScanTask> createTasks(List<DataFile> files) {
    String schemaJson = SchemaParser.toJson(table.schema());
    ResidualEvaluator noResidual = ResidualEvaluator.unpartitioned(Expressions.alwaysTrue());
    List<FileScanTask> tasks = new ArrayList<>();
    for (DataFile file : files) {
      PartitionSpec spec =
          file.partition().size() == 0
              ? PartitionSpec.unpartitioned()
              : table.specs().get(file.specId());
      tasks.add(
          new BaseFileScanTask(
              file, null, schemaJson, PartitionSpecParser.toJson(spec), noResidual));
    }
    return tasks;
  }

  private Set<String> listLocations(@Nullable Snapshot snapshot) {
    return snapshot == null
        ? Set.of()
        : listTasks(createScan(snapshot), task -> true).stream()
            .map(task -> task.file().location())
            .collect(Collectors.toSet());
  }

  private TableScan createScan(Snapshot snapshot) {
    return table.newScan().useSnapshot(snapshot.snapshotId());
  }

  private static List<FileScanTask> listTasks(TableScan scan, Predicate<FileScanTask> filter) {
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).filter(filter).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
