package io.arrowproof.formats.listing;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Assigns files to tasks by cumulative weight. Task i covers [i * bytesPerTask, (i + 1) *
 * bytesPerTask). An unsplittable file is assigned to the task at its midpoint; a splittable one is
 * split at task boundaries.
 */
public record SplitPlanner(Level level, long bytesPerTask, int taskCount) implements Serializable {
  /** The cost of opening a file and reading its footer, as a byte count. */
  private static final long OPEN_COST_BYTES = 128 << 10;

  /** A file that exceeds one task's range by less than this fraction of it is not split. */
  private static final int SPLIT_THRESHOLD_DIVISOR = 16;

  private static final long MAX_TASK_COUNT = 100_000;

  /** A byte range of a file. {@code weightOffset} is the total weight of the preceding files. */
  public record FileSplit<F extends Serializable>(
      F file, long weightOffset, int taskIndex, long start, long end) implements Serializable {
    public AuditedFile auditSplit(FileAuditor<F> auditor, AuditOptions options) {
      return auditor.auditFile(file, options.withRange(start, end));
    }
  }

  /** Plans a multiple of {@code coreCount} tasks, so that no core is idle at the end. */
  public static SplitPlanner of(
      Level level, long totalWeight, int coreCount, long maxBytesPerTask) {
    long tasksPerCore = Math.max(1, ceilDiv(ceilDiv(totalWeight, maxBytesPerTask), coreCount));
    long targetTaskCount =
        Math.min(Math.min(tasksPerCore * coreCount, MAX_TASK_COUNT), totalWeight / OPEN_COST_BYTES);
    int taskCount = (int) Math.max(1, targetTaskCount);
    return new SplitPlanner(level, Math.max(1, ceilDiv(totalWeight, taskCount)), taskCount);
  }

  /** Estimates the cost of auditing a file. Below {@code full}, only its metadata is read. */
  public static long computeWeight(Level level, long length) {
    // A corrupt manifest can declare any length, and the sum must not overflow.
    long byteCount = Math.min(Math.max(length, 0), 1L << 40);
    return OPEN_COST_BYTES + (level.includes(Level.FULL) ? byteCount : byteCount / 64);
  }

  /** Whether {@code length} is large enough to amortize the shuffle that merges the reports. */
  public boolean shouldSplit(long length) {
    return level.includes(Level.FULL)
        && taskCount > 1
        && length > Math.max(bytesPerTask / 2, 8 * OPEN_COST_BYTES);
  }

  /** Returns splits that cover {@code file}, even if its listed length is incorrect. */
  public <F extends Serializable> List<FileSplit<F>> splitFile(
      FileAuditor<F> auditor, F file, long weightOffset) {
    long length = auditor.getLength(file);
    long weight = computeWeight(level, length);
    int midpointTaskIndex = getTaskIndex(weightOffset + weight / 2);
    long taskStart = midpointTaskIndex * bytesPerTask;
    long excessWeight =
        Math.max(0, taskStart - weightOffset)
            + Math.max(0, weightOffset + weight - taskStart - bytesPerTask);
    if (!shouldSplit(length)
        || !auditor.isSplittable(file)
        || excessWeight < bytesPerTask / SPLIT_THRESHOLD_DIVISOR) {
      return List.of(new FileSplit<>(file, weightOffset, midpointTaskIndex, 0, Long.MAX_VALUE));
    }
    List<FileSplit<F>> splits = new ArrayList<>();
    int lastTaskIndex = getTaskIndex(weightOffset + weight - OPEN_COST_BYTES - 1);
    long start = 0;
    for (int taskIndex = getTaskIndex(weightOffset); taskIndex <= lastTaskIndex; taskIndex++) {
      long end =
          taskIndex == lastTaskIndex
              ? Long.MAX_VALUE
              : (taskIndex + 1) * bytesPerTask - weightOffset;
      splits.add(new FileSplit<>(file, weightOffset, taskIndex, start, end));
      start = end;
    }
    return splits;
  }

  private int getTaskIndex(long weightOffset) {
    return (int) Math.min(weightOffset / bytesPerTask, taskCount - 1);
  }

  private static long ceilDiv(long dividend, long divisor) {
    return -Math.floorDiv(-dividend, divisor);
  }
}
