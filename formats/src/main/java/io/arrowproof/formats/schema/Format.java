package io.arrowproof.formats.schema;

import io.arrowproof.engine.internal.text.EnumParser;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A file format. {@link #TEXT} validates only the encoding; it, CSV and JSON can be compressed. */
public enum Format {
  ARROW,
  PARQUET,
  ORC,
  AVRO,
  CSV,
  JSON,
  TEXT;

  /** Returns the format for the last extension of {@code lowerCaseName}, or null. */
  public static @Nullable Format findByExtension(String lowerCaseName) {
    return switch (lowerCaseName.substring(Math.max(0, lowerCaseName.lastIndexOf('.')))) {
      case ".parquet", ".parq", ".pq" -> PARQUET;
      case ".orc" -> ORC;
      case ".avro" -> AVRO;
      case ".arrow", ".arrows", ".feather", ".ipc" -> ARROW;
      case ".csv", ".tsv", ".psv", ".tab" -> CSV;
      case ".json", ".jsonl", ".ndjson" -> JSON;
      case ".txt", ".text", ".log" -> TEXT;
      default -> null;
    };
  }

  /** Whether this is CSV or JSON, which have reader options. */
  public boolean hasTextRecords() {
    return this == CSV || this == JSON;
  }

  /**
   * Parses a format name, or throws an {@link IllegalArgumentException} that lists the valid ones.
   */
  public static Format parseFormat(String text) {
    return EnumParser.parseConstant("format", text, List.of(values()));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
