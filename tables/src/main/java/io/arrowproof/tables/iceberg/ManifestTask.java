package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Level;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Reads one manifest of an {@link AuditPlan}, and validates it against its manifest list entry. */
public final class ManifestTask implements Serializable {
  private final ManifestFile manifest;
  private final Presence presence;
  private final @Nullable Long nextRowId;

  /** {@code nextRowId} is the table's next-row-id; null if the snapshot has no row lineage. */
  ManifestTask(ManifestFile manifest, Presence presence, @Nullable Long nextRowId) {
    this.manifest = manifest;
    this.presence = presence;
    this.nextRowId = nextRowId;
  }

  /** The manifest's declared length in bytes. */
  public long getLength() {
    return manifest.length();
  }

  /** A corrupt manifest yields a finding and the entries that precede the corruption. */
  public List<MetadataRecord> readRecords(Table table, Level level) {
    Manifests.Contents contents =
        Manifests.readManifest(
            table, manifest, presence == Presence.ADDED ? level : Level.NONE, nextRowId);
    List<MetadataRecord> records = new ArrayList<>();
    // The files of an unreadable manifest of the base snapshot count as added, and are audited.
    if (!contents.findings().isEmpty() && presence != Presence.REMOVED) {
      records.add(new InvalidMetadata(manifest.path(), contents.findings()));
    }
    contents.entries().forEach(entry -> records.addAll(LiveEntry.createRecords(presence, entry)));
    return records;
  }
}
