package io.arrowproof.tables.iceberg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** A live manifest entry, or a file that a commit is about to append. */
record LiveEntry(Presence presence, ContentFile<?> file) implements MetadataRecord {
  /** The entry, followed by the records that compare it with the entries of other files. */
  static List<MetadataRecord> createRecords(Presence presence, ContentFile<?> file) {
    List<MetadataRecord> records = new ArrayList<>();
    // The metrics of a retained entry are never read again.
    ContentFile<?> withoutStats = (ContentFile<?>) file.copyWithoutStats();
    records.add(new LiveEntry(presence, presence == Presence.RETAINED ? withoutStats : file));
    if (file instanceof DeleteFile deleteFile) {
      String target = Manifests.getDeclaredTarget(deleteFile);
      if (target != null) {
        records.add(new DeleteTarget(presence, (DeleteFile) withoutStats, target, null));
      }
    } else {
      records.addAll(RowIdRange.createRanges(presence, file));
    }
    return records;
  }

  @Override
  public Object getPartitionKey() {
    return Locations.getFileName(file.location());
  }

  /**
   * Equal for an entry that a manifest rewrite copied, unless it changed a field that readers use.
   */
  List<@Nullable Object> getContentKey() {
    DeleteFile deleteFile = file instanceof DeleteFile entry ? entry : null;
    return Arrays.asList(
        file.location(),
        file.content(),
        file.format(),
        file.dataSequenceNumber(),
        file.fileSequenceNumber(),
        Manifests.getPartitionKey(file),
        file.recordCount(),
        file.fileSizeInBytes(),
        file.valueCounts(),
        file.nullValueCounts(),
        file.nanValueCounts(),
        file.lowerBounds(),
        file.upperBounds(),
        file.splitOffsets(),
        file.equalityFieldIds(),
        deleteFile == null ? null : deleteFile.referencedDataFile(),
        deleteFile == null ? null : deleteFile.contentOffset(),
        deleteFile == null ? null : deleteFile.contentSizeInBytes());
  }
}
