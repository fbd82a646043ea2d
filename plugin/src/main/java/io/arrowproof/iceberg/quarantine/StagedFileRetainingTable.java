package io.arrowproof.iceberg.quarantine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.StatisticsFile;

/**
 * A view of a table for {@code remove_orphan_files}. It reports the staged files as statistics
 * files, which the procedure treats as reachable however it obtains its file list.
 */
public final class StagedFileRetainingTable extends BaseTable {
  private final List<String> stagedLocations;

  private StagedFileRetainingTable(BaseTable table, List<String> stagedLocations) {
    super(table.operations(), table.name(), table.reporter());
    this.stagedLocations = stagedLocations;
  }

  /** Returns empty if {@code table} has no staged files. */
  public static Optional<BaseTable> of(BaseTable table) {
    List<String> stagedLocations = Reconciler.listStagedLocations(table);
    return stagedLocations.isEmpty()
        ? Optional.empty()
        : Optional.of(new StagedFileRetainingTable(table, stagedLocations));
  }

  @Override
  public List<StatisticsFile> statisticsFiles() {
    List<StatisticsFile> files = new ArrayList<>(super.statisticsFiles());
    for (String location : stagedLocations) {
      files.add(new GenericStatisticsFile(-1, location, 0, 0, List.of()));
    }
    return files;
  }
}
