package io.arrowproof.formats.csv;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates a header. Spark assigns fields to columns by position, and ignores their names. */
final class CsvHeader {
  private static final Pattern WORD_SEPARATOR = Pattern.compile("[\\s\\u00A0_]++");

  /** Limits the findings for a header that is unrelated to the table. */
  private static final int MAX_FINDING_COUNT = 100;

  private final List<String> headerNames;
  private final long lineIndex;
  private final RecordScan scan;
  private int findingCount;

  CsvHeader(List<String> headerNames, long lineIndex, RecordScan scan) {
    this.headerNames = headerNames;
    this.lineIndex = lineIndex;
    this.scan = scan;
  }

  /** Normalizes case and word separators: {@code " Order ID"} becomes {@code order_id}. */
  static String normalizeName(String headerName) {
    return WORD_SEPARATOR.matcher(headerName.strip()).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  /** Returns how many of {@code fields} are the names of {@code columns}. */
  static long countColumnNames(List<String> fields, List<SchemaField> columns) {
    Set<String> columnNames =
        columns.stream().map(column -> normalizeName(column.name())).collect(toSet());
    return fields.stream().map(CsvHeader::normalizeName).filter(columnNames::contains).count();
  }

  /** Returns the column of each header field, or null if no column matches the field. */
  List<@Nullable SchemaField> resolveColumns(List<SchemaField> columns) {
    Map<String, Integer> positionsByName = indexNames(columns.isEmpty());
    List<@Nullable SchemaField> resolvedColumns = new ArrayList<>();
    headerNames.forEach(headerName -> resolvedColumns.add(null));
    int expectedPosition = 0;
    for (SchemaField column : columns) {
      ColumnPath path = ColumnPath.of(column.name());
      Integer position =
          expectedPosition < headerNames.size()
                  && normalizeName(headerNames.get(expectedPosition))
                      .equals(normalizeName(column.name()))
              ? Integer.valueOf(expectedPosition)
              : positionsByName.get(normalizeName(column.name()));
      if (position == null && column.suppliedExternally()) {
        continue;
      }
      expectedPosition++;
      if (position == null) {
        reportMismatch(
            path,
            "expected the column in field "
                + expectedPosition
                + " but the header does not contain it");
        continue;
      }
      resolvedColumns.set(position, column);
      if (position + 1 != expectedPosition) {
        reportMismatch(
            path,
            "expected the column in field %d but found it in field %d"
                .formatted(expectedPosition, position + 1));
      } else if (!scan.getOptions().isEnabled(ReaderOption.ENFORCE_SCHEMA)
          && !headerNames.get(position).equalsIgnoreCase(column.name())) {
        reportMismatch(
            path,
            "expected the exact column name, as enforceSchema is false, but the whitespace or word separators differ");
      }
    }
    if (!columns.isEmpty() && headerNames.size() > expectedPosition) {
      reportMismatch(
          null, "expected " + expectedPosition + " column names but found " + headerNames.size());
    }
    return resolvedColumns;
  }

  /** With a table, an empty or duplicate name is reported as a missing table column instead. */
  private Map<String, Integer> indexNames(boolean reportsInvalidNames) {
    Map<String, Integer> positionsByName = new HashMap<>();
    Map<String, Integer> positionsBySparkName = new HashMap<>();
    for (int position = 0; position < headerNames.size(); position++) {
      String headerName = headerNames.get(position);
      positionsByName.putIfAbsent(normalizeName(headerName), position);
      Integer previousPosition =
          positionsBySparkName.putIfAbsent(headerName.strip().toLowerCase(Locale.ROOT), position);
      if (reportsInvalidNames && headerName.isBlank()) {
        reportMismatch(
            null, "expected a name in field " + (position + 1) + " but found an empty field");
      } else if (reportsInvalidNames && previousPosition != null) {
        reportMismatch(
            ColumnPath.of(headerName.strip()),
            "expected distinct names but found the same name in fields %d and %d"
                .formatted(previousPosition + 1, position + 1));
      }
    }
    return positionsByName;
  }

  private void reportMismatch(@Nullable ColumnPath path, String message) {
    if (findingCount++ < MAX_FINDING_COUNT) {
      scan.addFinding(
          new Finding(
              Code.HEADER_MISMATCH,
              path,
              lineIndex,
              null,
              message + " in the header in line " + (lineIndex + 1)));
    }
  }
}
