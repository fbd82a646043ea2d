package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.internal.kernel.Kernels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates run ends: the first and last at {@code default}, all at {@code full}. */
final class RunEndValidator {
  private RunEndValidator() {}

  /** Returns whether every run end was read and is valid. */
  static boolean validateRunEnds(ArrowArray array, Level level, List<ArrayViolation> violations) {
    ArrowArray runEnds = array.getChild(0);
    long valueCount = array.getChild(1).length();
    if (CheckTable.isEnabled(Code.RUN_ENDS_EXTRA_VALUES, level) && valueCount > runEnds.length()) {
      violations.add(
          ArrayViolation.ofUnreferenced(
              Code.RUN_ENDS_EXTRA_VALUES,
              "expected "
                  + runEnds.length()
                  + " values, one for each run, but found "
                  + valueCount));
    }
    if (CheckTable.isEnabled(Code.RUN_ENDS_NULLABLE, level) && runEnds.field().nullable()) {
      violations.add(
          ArrayViolation.ofUnreferenced(
              Code.RUN_ENDS_NULLABLE,
              "expected a non-nullable run-ends field but found a nullable field"));
    }
    ArrayViolation violation =
        runEnds.length() == 0 ? null : findFirstViolation(runEnds, array.length(), level);
    if (violation != null) {
      violations.add(violation);
    }
    return violation == null && level.includes(Level.FULL);
  }

  private static @Nullable ArrayViolation findFirstViolation(
      ArrowArray runEnds, long rowCount, Level level) {
    long firstRunEnd = runEnds.getInteger(0, 0);
    long lastRunEnd = runEnds.getInteger(0, runEnds.length() - 1);
    if (firstRunEnd < 1) {
      return ArrayViolation.of(
          Code.RUN_ENDS_NOT_POSITIVE,
          "expected a first run end of at least 1 but found " + firstRunEnd);
    }
    if (lastRunEnd < rowCount) {
      return ArrayViolation.of(
          Code.RUN_ENDS_TOO_SHORT,
          "expected a last run end of at least " + rowCount + " but found " + lastRunEnd);
    }
    if (!level.includes(Level.FULL)
        || Kernels.ACTIVE.isStrictlyIncreasing(
            runEnds.getBufferAddress(0), runEnds.length(), runEnds.getWidth())) {
      return null;
    }
    long runIndex = 1;
    while (runEnds.getInteger(0, runIndex) > runEnds.getInteger(0, runIndex - 1)) {
      runIndex++;
    }
    return ArrayViolation.of(
        Code.RUN_ENDS_NOT_INCREASING,
        "expected run "
            + runIndex
            + " to end after "
            + runEnds.getInteger(0, runIndex - 1)
            + " but found "
            + runEnds.getInteger(0, runIndex));
  }
}
