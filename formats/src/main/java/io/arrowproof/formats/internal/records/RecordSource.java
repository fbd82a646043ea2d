package io.arrowproof.formats.internal.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.RangeInputStream;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.text.TextFileValidator;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.List;

/** Runs scans over a sample, a byte range or all of one file. Each scan reads the file again. */
final class RecordSource {
  private final FileAuditContext context;
  private final RecordFormat format;
  private final Charset charset;
  private final List<SchemaField> columns;
  private final List<StringConstraint> constraints;

  RecordSource(FileAuditContext context, RecordFormat format, Charset charset) {
    this.context = context;
    this.format = format;
    this.charset = charset;
    this.columns = context.getTable().columns();
    this.constraints =
        CheckTable.getStringConstraints(context.getScope().level()).stream()
            .filter(constraint ->
                !context.getScope().ignored().isIgnored(constraint.code(), ColumnPath.ROOT))
            .toList();
  }

  /** Opens the file as decompressed UTF-8. */
  InputStream openText() throws IOException {
    InputStream text = TextFileValidator.openText(context);
    return charset.equals(UTF_8) ? text : new TranscodingInputStream(text, charset);
  }

  Dialect detectDialect() throws IOException {
    try (InputStream text = openText()) {
      LineBuffer sample = new LineBuffer(text, context.getLength(), List.of(), true);
      return format.detectDialect(sample, context.getFileName(), columns);
    } catch (LineBuffer.RecordTooLongException e) {
      // The scan reports the record.
      return Dialect.ofInferred(ReaderOptions.DEFAULTS);
    }
  }

  RecordScan scanSample(Dialect dialect) throws IOException {
    return scanText(openText(), dialect, true);
  }

  RecordScan scanFile(Dialect dialect) throws IOException {
    return scanText(openText(), dialect, false);
  }

  /**
   * Scans the lines that start in [start, end) of an uncompressed file. Unless {@code start} is 0,
   * the prefix that {@code sample} recorded precedes them.
   */
  RecordScan scanRange(RecordScan sample, long start, long end) throws IOException {
    long prefixByteCount = Math.min(sample.getPrefixByteCount(), context.getLength());
    long rangeStart = Math.max(prefixByteCount, findLineStart(start));
    long rangeEnd = Math.max(prefixByteCount, findLineStart(end));
    return scanText(
        new SequenceInputStream(openRange(0, prefixByteCount), openRange(rangeStart, rangeEnd)),
        sample.getDialect(),
        false);
  }

  /**
   * Returns the first offset at or after {@code offset} that is 0, the length, or follows an LF.
   */
  private long findLineStart(long offset) throws IOException {
    if (offset == 0 || offset >= context.getLength()) {
      return Math.min(offset, context.getLength());
    }
    RangeInputStream bytes = openRange(offset - 1, context.getLength());
    int value;
    do {
      value = bytes.read();
    } while (value >= 0 && value != '\n');
    return bytes.getPosition();
  }

  private RangeInputStream openRange(long start, long end) {
    return new RangeInputStream(context.getInput(), start, end);
  }

  private RecordScan scanText(InputStream text, Dialect dialect, boolean isSample)
      throws IOException {
    RecordScan scan = new RecordScan(dialect, context.getScope().level());
    try (text) {
      long maxCharacters = isSample ? LineBuffer.CHUNK_BYTES : Long.MAX_VALUE;
      if (!format.scanDocument(text, maxCharacters, columns, scan)) {
        scanLines(new LineBuffer(text, context.getLength(), constraints, isSample), scan);
      }
    }
    return scan;
  }

  private void scanLines(LineBuffer lines, RecordScan scan) throws IOException {
    try {
      format.scanLines(lines, columns, scan);
      if (lines.isIncomplete()) {
        scan.markIncomplete();
      } else if (!lines.hasStringViolation() && !lines.hasNextLine()) {
        scan.setValidLineCount(lines.getLineIndex());
      }
    } catch (LineBuffer.RecordTooLongException e) {
      String message =
          "expected a record of at most %d bytes but found a longer one in line %d"
              .formatted(LineBuffer.MAX_RECORD_BYTES, lines.getLineIndex() + 1);
      scan.addFinding(
          Finding.of(Code.LIMIT_EXCEEDED, message)
              .withRows(lines.getLineIndex(), null)
              .withHint("Write shorter records. Read a JSON document with multiLine=true."));
    }
  }
}
