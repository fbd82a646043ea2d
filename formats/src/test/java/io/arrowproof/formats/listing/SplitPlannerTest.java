package io.arrowproof.formats.listing;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.SplitPlanner.FileSplit;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class SplitPlannerTest {
  private static final long MAX_BYTES_PER_TASK = 128 << 20;

  /** Represents each file by its length in bytes. */
  private static final class LengthOnlyAuditor implements FileAuditor<Long> {
    @Override
    public long getLength(Long fileLength) {
      return fileLength;
    }

    @Override
    public boolean isSplittable(Long fileLength) {
      return true;
    }

    @Override
    public AuditedFile auditFile(Long fileLength, AuditOptions options) {
      throw new UnsupportedOperationException();
    }
  }

  @Property(seed = "1", tries = 300)
  void splitsCoverEachFileAndNoTaskExceedsTwiceTargetSize(
      @ForAll @Size(max = 40) List<@LongRange(max = 1L << 30) Long> fileLengths,
      @ForAll @IntRange(min = 1, max = 64) int coreCount) {
    long totalWeight =
        fileLengths.stream()
            .mapToLong(fileLength -> SplitPlanner.computeWeight(Level.FULL, fileLength))
            .sum();
    SplitPlanner planner = SplitPlanner.of(Level.FULL, totalWeight, coreCount, MAX_BYTES_PER_TASK);
    long[] taskBytes = new long[planner.taskCount()];
    long weightOffset = 0;
    for (long fileLength : fileLengths) {
      long nextOffset = 0;
      for (FileSplit<Long> split :
          planner.splitFile(new LengthOnlyAuditor(), fileLength, weightOffset)) {
        assertThat(split.start()).isEqualTo(nextOffset).isLessThan(split.end());
        taskBytes[split.taskIndex()] += Math.min(split.end(), fileLength) - split.start();
        nextOffset = split.end();
      }
      assertThat(nextOffset).isEqualTo(Long.MAX_VALUE);
      weightOffset += SplitPlanner.computeWeight(Level.FULL, fileLength);
    }
    for (long byteCount : taskBytes) {
      assertThat(byteCount).isLessThanOrEqualTo(Math.max(2 * planner.bytesPerTask(), 2 << 20));
    }
  }

  @Example
  void packsManySmallFilesIntoFewTasks() {
    long totalWeight = 50_000 * SplitPlanner.computeWeight(Level.FULL, 1000);

    assertThat(SplitPlanner.of(Level.FULL, totalWeight, 2, MAX_BYTES_PER_TASK).taskCount())
        .isEqualTo(50);
  }

  @Example
  void doesNotSplitFileWhenOnlyFootersAreRead() {
    long length = 1L << 36;
    SplitPlanner planner =
        SplitPlanner.of(
            Level.DEFAULT,
            SplitPlanner.computeWeight(Level.DEFAULT, length),
            8,
            MAX_BYTES_PER_TASK);

    assertThat(planner.splitFile(new LengthOnlyAuditor(), length, 0)).hasSize(1);
  }
}
