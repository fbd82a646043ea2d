package io.arrowproof.tables.iceberg;

import java.io.Serializable;

/**
 * An audit record that is read from a manifest. Records that must be compared have equal partition
 * keys, so any hash partitioning by that key yields independent {@link RecordGroup}s.
 */
public sealed interface MetadataRecord extends Serializable
    permits LiveEntry, DeleteTarget, RowIdRange, InvalidMetadata {
  Object getPartitionKey();
}
