package io.arrowproof.tables.iceberg;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.ContentFile;

/**
 * The row ids that a data file's rows inherit: {@code start} inclusive to {@code end} exclusive.
 *
 * @param bucket the high bits of some of those ids; a range has a record in each of its buckets
 */
record RowIdRange(
    Presence presence, String manifestLocation, String location, long start, long end, long bucket)
    implements MetadataRecord {
  private static final int BUCKET_BITS = 28;

  /** Bounds the records of a corrupt record_count, which the audit of the file reports. */
  private static final int MAX_BUCKET_COUNT = 1 << 10;

  static List<RowIdRange> createRanges(Presence presence, ContentFile<?> file) {
    Long start = file.firstRowId();
    if (start == null || file.recordCount() <= 0 || file.manifestLocation() == null) {
      return List.of();
    }
    return createRanges(
        presence, file.manifestLocation(), file.location(), start, start + file.recordCount());
  }

  static List<RowIdRange> createRanges(
      Presence presence, String manifestLocation, String location, long start, long end) {
    return LongStream.rangeClosed(start >> BUCKET_BITS, (end - 1) >> BUCKET_BITS)
        .limit(MAX_BUCKET_COUNT)
        .mapToObj(
            bucket -> new RowIdRange(presence, manifestLocation, location, start, end, bucket))
        .toList();
  }

  /** Reports each range that starts inside an earlier one. O(n log n). */
  static List<InvalidMetadata> findOverlaps(List<RowIdRange> ranges) {
    List<RowIdRange> sortedRanges = new ArrayList<>(ranges);
    sortedRanges.sort(
        Comparator.comparingLong(RowIdRange::bucket)
            .thenComparingLong(RowIdRange::start)
            .thenComparing(RowIdRange::location));
    List<InvalidMetadata> violations = new ArrayList<>();
    RowIdRange highestRange = null;
    for (RowIdRange range : sortedRanges) {
      if (highestRange == null || highestRange.bucket != range.bucket) {
        highestRange = range;
        continue;
      }
      if (range.start < highestRange.end && range.start >> BUCKET_BITS == range.bucket) {
        violations.add(
            InvalidMetadata.of(
                range.manifestLocation,
                "row ids [%d, %d) of %s overlap row ids [%d, %d) of %s"
                    .formatted(
                        range.start,
                        range.end,
                        range.location,
                        highestRange.start,
                        highestRange.end,
                        highestRange.location)));
      }
      if (range.end > highestRange.end) {
        highestRange = range;
      }
    }
    return violations;
  }

  @Override
  public Object getPartitionKey() {
    return bucket;
  }
}
