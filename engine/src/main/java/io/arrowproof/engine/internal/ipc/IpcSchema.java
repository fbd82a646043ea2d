package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.internal.array.ArrowField;
import java.util.List;
import java.util.Map;

/**
 * A parsed schema.
 *
 * @param dictionaries the value field of each dictionary by id, with the path of its column
 */
public record IpcSchema(
    List<ArrowField> fields, Map<Long, ArrowField> dictionaries, boolean bigEndian) {}
