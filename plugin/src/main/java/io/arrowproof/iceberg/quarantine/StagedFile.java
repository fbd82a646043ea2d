package io.arrowproof.iceberg.quarantine;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;

/**
 * The Parquet file with the quarantined rows of one task attempt. The JSON field names are a stored
 * format.
 *
 * @param name relative to the staging directory
 */
public record StagedFile(
    @JsonProperty("name") String name,
    @JsonProperty("rows") long rowCount,
    @JsonProperty("bytes") long sizeInBytes)
    implements Serializable {}
