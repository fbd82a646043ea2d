package io.arrowproof.formats.internal.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.internal.audit.AuditScope;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.text.TextFileValidator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Validates a file of records with specified reader options, or infers the options. */
public record RecordFileValidator(RecordFormat format) implements FormatValidator {

  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    AuditScope scope = context.getScope();
    boolean isFirstRange = scope.rangeStart() == 0;
    if ((isFirstRange && !TextFileValidator.validateCodec(context))
        || !context.includesLevel(Level.FULL)) {
      return;
    }
    ReaderOptions options = scope.readerOptions();
    Charset charset = Objects.requireNonNullElse(options, ReaderOptions.DEFAULTS).getCharset();
    RecordSource source = new RecordSource(context, format, charset);
    boolean isRange = !isFirstRange || scope.rangeEnd() < context.getLength();
    if (isRange
        && charset.equals(UTF_8)
        && !TextFileValidator.isCompressed(context.getFileName())
        && validateRange(context, source)) {
      return;
    }
    if (!isFirstRange) {
      context.setRowCount(0);
      return;
    }
    String utf16Charset = charset.equals(UTF_8) ? detectUtf16(source) : null;
    if (utf16Charset != null) {
      reportUtf16(context, source, utf16Charset);
    } else if (options == null) {
      validateWithInferredOptions(context, source);
    } else {
      validateWithSpecifiedOptions(context, source, options);
    }
  }

  private static void validateWithInferredOptions(FileAuditContext context, RecordSource source)
      throws IOException {
    DialectSearch search = new DialectSearch(source);
    RecordScan scan = search.searchFile(search.searchSample(source.detectDialect()));
    Finding dialectFinding = findDialectFinding(search, scan);
    if (dialectFinding != null) {
      context.addFinding(dialectFinding);
    } else if (isLoadable(scan)) {
      context.setReadOptions(scan.getOptions());
    }
    reportFindings(context, source, scan);
  }

  private static void validateWithSpecifiedOptions(
      FileAuditContext context, RecordSource source, ReaderOptions options) throws IOException {
    if (isMisreadInLineMode(options)) {
      context.addFinding(
          Finding.of(
                  Code.MALFORMED_RECORD,
                  "Spark splits %s text into lines at single bytes, which misaligns its characters"
                      .formatted(options.getCharset()))
              .withHint("Read the file with multiLine=true, or convert it to UTF-8."));
      return;
    }
    RecordScan scan = source.scanFile(new Dialect(options, false, 0, null));
    reportFindings(context, source, scan);
    if (isLoadable(scan)) {
      context.setReadOptions(options);
    }
    if (scan.getErrorScore() > 0 && options.getCharset().equals(UTF_8)) {
      DialectSearch search = new DialectSearch(source);
      RecordScan inferredScan = search.searchSample(source.detectDialect());
      inferredScan =
          inferredScan.getErrorScore() == 0 ? search.searchFile(inferredScan) : inferredScan;
      if (inferredScan.getErrorScore() == 0 && findDialectFinding(search, inferredScan) == null) {
        String timeZone = options.get(ReaderOption.TIME_ZONE);
        context.setReadOptions(
            timeZone.isEmpty()
                ? inferredScan.getOptions()
                : inferredScan.getOptions().withOption(ReaderOption.TIME_ZONE, timeZone));
      }
    }
  }

  /**
   * Validates the lines that start in the scope's range, or returns false if the dialect requires
   * reading the entire file. A range has no absolute line numbers and cannot change the inferred
   * options, so it reports only whether it is valid.
   */
  private static boolean validateRange(FileAuditContext context, RecordSource source)
      throws IOException {
    AuditScope scope = context.getScope();
    DialectSearch search = new DialectSearch(source);
    RecordScan sampleScan =
        search.searchSample(
            scope.readerOptions() == null
                ? source.detectDialect()
                : new Dialect(scope.readerOptions(), false, 0, null));
    if (sampleScan.getOptions().isEnabled(ReaderOption.MULTI_LINE)
        || sampleScan.getErrorScore() > 0
        || sampleScan.getDialect().finding() != null
        || !sampleScan.isIncomplete()
        || mayBeAmbiguous(search, sampleScan)) {
      return false;
    }
    RecordScan scan = source.scanRange(sampleScan, scope.rangeStart(), scope.rangeEnd());
    Long lineCount = scan.getValidLineCount();
    if (lineCount == null || scan.getErrorScore() > 0 || mayBeAmbiguous(search, scan)) {
      context.addFinding(
          Finding.of(
                  Code.UNSUPPORTED,
                  "the range at offset " + scope.rangeStart() + " cannot be validated separately")
              .withHint("Audit the entire file."));
    } else {
      context.setRowCount(
          lineCount - (scope.rangeStart() == 0 ? 0 : sampleScan.getPrefixLineCount()));
      context.setReadOptions(scan.getOptions());
    }
    return true;
  }

  private static boolean mayBeAmbiguous(DialectSearch search, RecordScan scan) throws IOException {
    return scan.isInferring()
        && (OptionCandidates.hasTwoDigitYear(scan.getOptions())
            || !search.findAlternatives(scan).isEmpty());
  }

  private static @Nullable Finding findDialectFinding(DialectSearch search, RecordScan scan)
      throws IOException {
    Finding finding = scan.getDialect().finding();
    return finding != null ? finding : search.findAmbiguity(scan);
  }

  /** Whether the options load the file's columns correctly, apart from individual records. */
  private static boolean isLoadable(RecordScan scan) {
    return scan.getFindings().stream().noneMatch(finding -> finding.code() == Code.HEADER_MISMATCH);
  }

  private static void reportFindings(FileAuditContext context, RecordSource source, RecordScan scan)
      throws IOException {
    scan.getFindings().forEach(context::addFinding);
    Long lineCount = scan.getValidLineCount();
    if (lineCount == null) {
      validateEncoding(context, source);
    } else {
      context.setRowCount(lineCount);
    }
  }

  /** Counts the lines, and locates the violations of string constraints. */
  private static void validateEncoding(FileAuditContext context, RecordSource source)
      throws IOException {
    try (InputStream text = source.openText()) {
      TextFileValidator.validateLines(context, text);
    }
  }

  /** Detects a byte-order mark, or a NUL adjacent to each of the first two characters. */
  private static @Nullable String detectUtf16(RecordSource source) throws IOException {
    try (InputStream text = source.openText()) {
      String header = new String(text.readNBytes(4), ISO_8859_1);
      if (header.startsWith("\377\376") || header.startsWith("\376\377")) {
        return "UTF-16";
      }
      if (header.matches("([^\0]\0){2}")) {
        return "UTF-16LE";
      }
      return header.matches("(\0[^\0]){2}") ? "UTF-16BE" : null;
    }
  }

  /** A UTF-16 file has no records in UTF-8, so only its encoding is reported. */
  private static void reportUtf16(FileAuditContext context, RecordSource source, String charset)
      throws IOException {
    validateEncoding(context, source);
    if (context.collectFindings().isEmpty()) {
      context.addFinding(
          Finding.of(Code.MALFORMED_RECORD, "expected UTF-8 but found " + charset)
              .withHint(
                  "Read the file with the options encoding=" + charset + " and multiLine=true."));
    }
  }

  private static boolean isMisreadInLineMode(ReaderOptions options) {
    String charsetName = options.getCharset().name();
    boolean hasEncodedSeparator =
        !options.get(ReaderOption.LINE_SEP).isEmpty() && charsetName.matches("UTF-(16|32)(LE|BE)");
    return !options.isEnabled(ReaderOption.MULTI_LINE)
        && !hasEncodedSeparator
        && charsetName.matches("(?i).*UTF-(16|32).*");
  }
}
