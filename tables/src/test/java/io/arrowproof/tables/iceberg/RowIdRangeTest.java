package io.arrowproof.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RowIdRangeTest {
  /** Small enough that ranges are often adjacent, and large enough that they span buckets. */
  private static final long ROW_ID_STEP = 1 << 26;

  @Property(seed = "1", tries = 300)
  void reportsEachOverlapOnceInAnyPartitioning(@ForAll long seed) {
    Random random = new Random(seed);
    List<RowIdRange> records = new ArrayList<>();
    long start = 0;
    long maxEnd = 0;
    int expectedCount = 0;
    for (int index = 0; index < 6; index++) {
      start += (1 + random.nextInt(8)) * ROW_ID_STEP;
      long end = start + (1 + random.nextInt(8)) * ROW_ID_STEP + random.nextInt(2);
      records.addAll(
          RowIdRange.createRanges(Presence.ADDED, "manifest", "file" + index, start, end));
      expectedCount += start < maxEnd ? 1 : 0;
      maxEnd = Math.max(maxEnd, end);
    }
    int groupCount = 1 + random.nextInt(3);

    Map<Long, List<RowIdRange>> groups =
        records.stream().collect(Collectors.groupingBy(range -> range.bucket() % groupCount));

    assertThat(groups.values().stream().flatMap(group -> RowIdRange.findOverlaps(group).stream()))
        .hasSize(expectedCount);
  }
}
