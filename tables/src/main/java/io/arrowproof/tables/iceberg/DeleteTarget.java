package io.arrowproof.tables.iceberg;

import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * A reference from a deletion vector or a position delete file to a data file.
 *
 * @param location the data file's location, as stored in the delete file
 * @param maxPosition the highest deleted position; null if only the manifest entry was read
 */
record DeleteTarget(
    Presence presence, DeleteFile deleteFile, String location, @Nullable Long maxPosition)
    implements MetadataRecord {
  @Override
  public Object getPartitionKey() {
    return Locations.getFileName(location);
  }

  boolean isDeletionVector() {
    return ContentFileUtil.isDV(deleteFile);
  }
}
