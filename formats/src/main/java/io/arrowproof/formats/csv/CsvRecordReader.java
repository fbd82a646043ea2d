package io.arrowproof.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.csv.CsvTokenizer.Status;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.io.IOException;
import java.util.Arrays;

/** Iterates over the well-formed records of CSV text, and reports the malformed ones. */
final class CsvRecordReader {
  private final LineBuffer lines;
  private final RecordScan scan;
  private final ReaderOptions options;
  private final CsvTokenizer tokenizer;
  private final byte[] commentPrefix;
  private final boolean isMultiLine;
  private final int titleLineCount;

  /** The lineSep option, or with multiLine the first line end, which Spark uses for all lines. */
  private String lineSeparator;

  private long recordLineIndex;
  private boolean hasReportedTitle;
  private boolean hasSuggestedQuoting;

  CsvRecordReader(LineBuffer lines, CsvTokenizer tokenizer, RecordScan scan) {
    this.lines = lines;
    this.scan = scan;
    this.options = scan.getOptions();
    this.tokenizer = tokenizer;
    this.titleLineCount = scan.getDialect().titleLineCount();
    this.commentPrefix = options.get(ReaderOption.COMMENT).getBytes(UTF_8);
    this.isMultiLine = options.isEnabled(ReaderOption.MULTI_LINE);
    this.lineSeparator = options.get(ReaderOption.LINE_SEP);
  }

  /** Returns the index of the current record's first line. */
  long getRecordLineIndex() {
    return recordLineIndex;
  }

  /** Tokenizes the next well-formed record, or returns false at the end of the text. */
  boolean readRecord() throws IOException {
    while (lines.hasNextLine()) {
      recordLineIndex = lines.getLineIndex();
      if (isMultiLine && lineSeparator.isEmpty()) {
        int lineEnd = lines.findLineEnd(lines.getPosition());
        boolean isLfCr = lines.getBytes()[lineEnd] == '\n' && lines.getBytes()[lineEnd + 1] == '\r';
        lineSeparator = isLfCr ? "\n\r" : getLineEndAt(lineEnd);
      }
      if (skipLine()) {
        continue;
      }
      Status status;
      try {
        status = tokenizeRecord();
      } catch (LineBuffer.RecordTooLongException e) {
        reportMalformed("a closing quote within " + LineBuffer.MAX_RECORD_BYTES + " bytes", "none");
        scan.addSkippedLines(Integer.MAX_VALUE);
        return false;
      }
      advancePastLineEnd(tokenizer.getRecordEnd(), tokenizer.getLineCount());
      if (status == Status.COMPLETE) {
        return true;
      }
      reportTokenizerError(status);
    }
    return false;
  }

  private Status tokenizeRecord() throws IOException {
    Status status =
        tokenizer.tokenizeRecord(lines.getBytes(), lines.getPosition(), lines.getLimit());
    boolean hasMoreLines = true;
    while (status == Status.UNCLOSED_QUOTE && isMultiLine && hasMoreLines) {
      hasMoreLines = lines.loadMoreLines();
      status = tokenizer.tokenizeRecord(lines.getBytes(), lines.getPosition(), lines.getLimit());
    }
    return status;
  }

  /** Skips the current line if it is a title, a comment or blank. */
  private boolean skipLine() {
    byte[] bytes = lines.getBytes();
    int start = lines.getPosition();
    if (recordLineIndex < titleLineCount || isComment(bytes, start)) {
      advancePastLineEnd(lines.findLineEnd(start), 1);
      return true;
    }
    // Spark skips lines that are empty after String.trim, and with multiLine only the empty lines.
    int end = start;
    boolean hasNul = false;
    while ((bytes[end] & 0xFF) <= ' ' && !LineBuffer.isLineEnd(bytes[end])) {
      hasNul |= bytes[end++] == 0;
    }
    if (!LineBuffer.isLineEnd(bytes[end]) || (isMultiLine && end > start && !hasNul)) {
      return false;
    }
    if (hasNul) {
      reportMalformed("a record", "NUL bytes");
    }
    advancePastLineEnd(end, 1);
    return true;
  }

  /** An inferred comment character must not make Spark skip a line that can be data. */
  private boolean isComment(byte[] bytes, int start) {
    int length = commentPrefix.length;
    if (length == 0 || !Arrays.equals(bytes, start, start + length, commentPrefix, 0, length)) {
      return false;
    }
    if (!scan.isInferring()) {
      return true;
    }
    tokenizer.tokenizeRecord(bytes, start, lines.getLimit());
    if (commentPrefix[0] == '#' && tokenizer.getFieldCount() == 1) {
      return true;
    }
    if (!hasReportedTitle) {
      hasReportedTitle = true;
      scan.addFinding(createTitleFinding(titleLineCount));
    }
    return false;
  }

  static Finding createTitleFinding(int titleLineCount) {
    String message =
        ("expected the header in line 1 but found a title above the header in line %d. Spark can"
                + " skip lines only by a first character that no record starts with")
            .formatted(titleLineCount + 1);
    return new Finding(Code.HEADER_MISMATCH, ColumnPath.ROOT, 0L, (long) titleLineCount, message)
        .withHint("Remove the lines above the header from a copy of the file.");
  }

  private void advancePastLineEnd(int lineEnd, int lineCount) {
    if (!lineSeparator.isEmpty()) {
      String actual = getLineEndAt(lineEnd);

      if (!actual.equals(lineSeparator) && !lines.isAppendedLineEnd(lineEnd)) {
        reportMalformed(
            "the line separator " + formatLineEnd(lineSeparator), formatLineEnd(actual));
      }
    }
    lines.advancePastLineEnd(lineEnd, lineCount);
  }

  private String getLineEndAt(int index) {
    byte[] bytes = lines.getBytes();
    return bytes[index] == '\n' ? "\n" : bytes[index + 1] == '\n' ? "\r\n" : "\r";
  }

  private static String formatLineEnd(String lineEnd) {
    return lineEnd.replace("\r", "CR").replace("\n", "LF");
  }

  private void reportTokenizerError(Status status) {
    int fieldNumber = tokenizer.getFieldCount();
    switch (status) {
      case UNCLOSED_QUOTE ->
          reportMalformed(
              "a closing quote for field " + fieldNumber,
              isMultiLine ? "the end of the file" : "a line break, and multiLine is false");
      case UNESCAPED_QUOTE ->
          reportMalformed(
              "a delimiter after the closing quote of field " + fieldNumber,
              "more text, with escape=" + options.get(ReaderOption.ESCAPE));
      default -> reportMalformed("at most " + CsvTokenizer.MAX_FIELD_COUNT + " fields", "more");
    }
    scan.addSkippedLines(tokenizer.getLineCount() - 1L);
    suggestQuotingOptions();
  }

  private void suggestQuotingOptions() {
    if (scan.isInferring() && !hasSuggestedQuoting) {
      hasSuggestedQuoting = true;
      ReaderOptions alternativeEscapeOptions =
          options.withOption(
              ReaderOption.ESCAPE, options.get(ReaderOption.ESCAPE).equals("\"") ? "\\" : "\"");
      scan.suggestOptions(alternativeEscapeOptions);
      if (!isMultiLine) {
        scan.suggestOptions(options.withOption(ReaderOption.MULTI_LINE, "true"));
        scan.suggestOptions(alternativeEscapeOptions.withOption(ReaderOption.MULTI_LINE, "true"));
      }
      // In tab-separated values, a quote is often an ordinary character.
      if (options.getDelimiter().equals("\t")) {
        scan.suggestOptions(options.withOption(ReaderOption.QUOTE, ""));
      }
    }
  }

  private void reportMalformed(String expected, String actual) {
    scan.addViolation(
        Code.MALFORMED_RECORD,
        null,
        recordLineIndex,
        () -> "expected " + expected + " but found " + actual);
  }
}
