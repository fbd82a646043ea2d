package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.schema.ReaderOptions;
import org.jspecify.annotations.Nullable;

/**
 * Which checks an audit runs, and on which bytes.
 *
 * @param readerOptions for CSV and JSON; null to infer them
 * @param rangeStart with {@code rangeEnd}, selects the row groups whose midpoint is in that range
 */
public record AuditScope(
    Level level,
    Ignored ignored,
    long rangeStart,
    long rangeEnd,
    @Nullable ReaderOptions readerOptions) {}
