package io.arrowproof.iceberg.quarantine;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * The JSON file that lists the staged files of one batch. The field names are a stored format: a
 * release may add fields, and increments the version only if older releases must reject the file.
 *
 * @param quarantineTable the value of the table property when the batch was written
 * @param schemaJson the Iceberg schema of the files
 * @param files of the task attempts whose output was committed
 */
record QuarantineManifest(
    @JsonProperty("version") int version,
    @JsonProperty("sideTable") String quarantineTable,
    @JsonProperty("schema") String schemaJson,
    @JsonProperty("files") List<StagedFile> files) {
  static final int VERSION = 1;

  long countRows() {
    return files.stream().mapToLong(StagedFile::rowCount).sum();
  }
}
