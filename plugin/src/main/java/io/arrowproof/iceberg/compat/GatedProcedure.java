package io.arrowproof.iceberg.compat;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The Iceberg procedures whose calls are intercepted. This class does not link to Iceberg. */
public enum GatedProcedure {
  ADD_FILES("AddFilesProcedure"),
  MIGRATE("MigrateTableProcedure"),
  SNAPSHOT("SnapshotTableProcedure"),
  FAST_FORWARD("FastForwardBranchProcedure"),
  CHERRYPICK_SNAPSHOT("CherrypickSnapshotProcedure"),
  PUBLISH_CHANGES("PublishChangesProcedure"),
  SET_CURRENT_SNAPSHOT("SetCurrentSnapshotProcedure"),
  REMOVE_ORPHAN_FILES("RemoveOrphanFilesProcedure");

  private final String className;

  GatedProcedure(String simpleName) {
    this.className = IcebergClasses.SPARK_PACKAGE + "procedures." + simpleName;
  }

  /** Matches by class, which also covers a catalog that delegates to Iceberg's procedures. */
  public static Optional<GatedProcedure> of(Object procedure) {
    return Arrays.stream(values())
        .filter(candidate -> IcebergClasses.isInstance(procedure, candidate.className))
        .findFirst();
  }

  /** Whether the procedure adds files that were not written for the table. */
  public boolean isImport() {
    return this == ADD_FILES || this == MIGRATE || this == SNAPSHOT;
  }

  String getClassName() {
    return className;
  }

  /** The procedure name in a CALL statement. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
