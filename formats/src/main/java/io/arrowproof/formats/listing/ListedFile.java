package io.arrowproof.formats.listing;

import io.arrowproof.engine.Finding;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a listing.
 *
 * @param uri escaped; a string is smaller than a URI in memory and when serialized
 * @param listingError set if the entry cannot be audited, such as a directory that cannot be listed
 */
public record ListedFile(
    String uri, long length, @Nullable String partitionPath, @Nullable Finding listingError)
    implements Serializable {}
