package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import java.util.List;

/** Findings about a manifest or a manifest list. */
record InvalidMetadata(String location, List<Finding> findings) implements MetadataRecord {
  /** A {@code manifest_mismatch} finding. */
  static InvalidMetadata of(String location, String message) {
    Finding finding = Finding.of(Code.MANIFEST_MISMATCH, message);
    return new InvalidMetadata(location, List.of(finding));
  }

  @Override
  public Object getPartitionKey() {
    return location;
  }

  AuditedFile toAuditedFile() {
    List<Finding> findingsWithHints = RepairHints.addMetadataHints(findings);
    return new AuditedFile(
        location, null, new FileReport(null, null, findingsWithHints, null, null));
  }
}
