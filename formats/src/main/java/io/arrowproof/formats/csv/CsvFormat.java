package io.arrowproof.formats.csv;

import io.arrowproof.formats.internal.records.Dialect;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.internal.records.RecordFormat;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.List;

/** Delimited text, as Spark's CSV reader parses it. */
public final class CsvFormat implements RecordFormat {
  @Override
  public Dialect detectDialect(LineBuffer sample, String fileName, List<SchemaField> columns)
      throws IOException {
    return new CsvDialectDetector(sample, fileName, columns).detectDialect();
  }

  @Override
  public void scanLines(LineBuffer lines, List<SchemaField> columns, RecordScan scan)
      throws IOException {
    new CsvScanner(lines, columns, scan).scanRecords();
  }
}
