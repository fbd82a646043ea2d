package io.arrowproof.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.formats.internal.records.Dialect;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.internal.records.RecordFormat;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** JSON Lines, or with multiLine one JSON document, as Spark's JSON reader parses them. */
public final class JsonFormat implements RecordFormat {
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final int DETECTION_LINE_COUNT = 5;
  private static final ReaderOptions MULTI_LINE_OPTIONS =
      ReaderOptions.DEFAULTS.withOption(ReaderOption.MULTI_LINE, "true");

  private static final Map<ReaderOption, JsonReadFeature> FEATURES_BY_OPTION =
      Map.of(
          ReaderOption.ALLOW_COMMENTS, JsonReadFeature.ALLOW_JAVA_COMMENTS,
          ReaderOption.ALLOW_UNQUOTED_FIELD_NAMES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
          ReaderOption.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_SINGLE_QUOTES,
          ReaderOption.ALLOW_NUMERIC_LEADING_ZEROS, JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS,
          ReaderOption.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
          ReaderOption.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER,
              JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER,
          ReaderOption.ALLOW_UNQUOTED_CONTROL_CHARS, JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS);

  /** A file is a document if its first line is incomplete, unless the next lines are objects. */
  @Override
  public Dialect detectDialect(LineBuffer sample, String fileName, List<SchemaField> columns)
      throws IOException {
    List<String> firstLines = new ArrayList<>();
    try {
      while (firstLines.size() < DETECTION_LINE_COUNT && sample.hasNextLine()) {
        String line = readLine(sample).strip();
        if (!line.isEmpty()) {
          firstLines.add(line);
        }
      }
    } catch (LineBuffer.RecordTooLongException e) {
      return Dialect.ofInferred(firstLines.isEmpty() ? MULTI_LINE_OPTIONS : ReaderOptions.DEFAULTS);
    }
    boolean isDocument =
        firstLines.size() > 1
            && !isCompleteValue(firstLines.get(0))
            && (firstLines.get(0).startsWith("[")
                || !firstLines.stream().skip(1).anyMatch(JsonFormat::isCompleteValue)
                || firstLines.get(0).matches("(?s)\\{(.*[\\[{:,])?"));
    return Dialect.ofInferred(
        ReaderOptions.DEFAULTS.withOption(ReaderOption.MULTI_LINE, String.valueOf(isDocument)));
  }

  private static boolean isCompleteValue(String line) {
    try (JsonParser parser = createFactory(ReaderOptions.DEFAULTS).createParser(line)) {
      JsonToken token = parser.nextToken();
      parser.skipChildren();
      return token != null && token.isStructStart() && !line.endsWith(",");
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void scanLines(LineBuffer lines, List<SchemaField> columns, RecordScan scan)
      throws IOException {
    ReaderOptions options = scan.getOptions();
    String lineSeparator = options.get(ReaderOption.LINE_SEP);
    if (!options.getCharset().equals(UTF_8) && lineSeparator.isEmpty()) {
      String message = "Spark requires lineSep to read JSON Lines in " + options.getCharset();
      scan.addFinding(
          Finding.of(Code.MALFORMED_RECORD, message)
              .withHint("Set lineSep to the file's line separator."));
    }
    JsonField root = JsonField.createRoot(columns, scan);
    JsonFactory factory = createFactory(options);
    List<StringConstraint> escapeConstraints = JsonRecordValidator.getEscapeConstraints(scan);
    JsonFastPath fastPath = new JsonFastPath(root, escapeConstraints.isEmpty());
    while (lines.hasNextLine()) {
      long lineIndex = lines.getLineIndex();
      int lineEnd = fastPath.skipLine(lines.getBytes(), lines.getPosition());
      if (lineEnd != JsonFastPath.REJECTED) {
        lines.advancePastLineEnd(lineEnd, 1);
      } else {
        lineEnd = lines.findLineEnd(lines.getPosition());
        String line = readLine(lines);
        try (JsonParser parser = factory.createParser(line)) {
          new JsonRecordValidator(
                  parser,
                  root,
                  scan,
                  lineIndex,
                  line.contains("\\u") ? escapeConstraints : List.of())
              .validateInput(Long.MAX_VALUE);
        }
      }
      if (!lineSeparator.isEmpty() && !endsWithSeparator(lines, lineEnd, lineSeparator)) {
        scan.addViolation(
            Code.MALFORMED_RECORD,
            null,
            lineIndex,
            () -> "expected the lineSep but found a different line separator");
      }
    }
    if (root != null && !scan.hasMalformedRecord()) {
      root.reportAbsentKeys(scan);
    }
  }

  /** A CR or LF adjacent to {@code separator} is whitespace. */
  private static boolean endsWithSeparator(LineBuffer lines, int lineEnd, String separator) {
    return lines.isAppendedLineEnd(lineEnd)
        || lines.getPosition() - lineEnd == 2
        || (separator.length() == 1 && lines.getBytes()[lineEnd] == separator.charAt(0));
  }

  @Override
  public boolean scanDocument(
      InputStream text, long maxCharacters, List<SchemaField> columns, RecordScan scan)
      throws IOException {
    if (!scan.getOptions().isEnabled(ReaderOption.MULTI_LINE)) {
      return false;
    }
    // Invalid UTF-8 is replaced here, and reported by the validation of the file's bytes.
    PushbackReader reader = new PushbackReader(new InputStreamReader(text, UTF_8));
    int firstCharacter = reader.read();
    if (firstCharacter >= 0 && firstCharacter != BYTE_ORDER_MARK) {
      reader.unread(firstCharacter);
    }
    JsonField root = JsonField.createRoot(columns, scan);
    try (JsonParser parser = createFactory(scan.getOptions()).createParser(reader)) {
      List<StringConstraint> escapeConstraints = JsonRecordValidator.getEscapeConstraints(scan);
      if (!new JsonRecordValidator(parser, root, scan, 0, escapeConstraints)
          .validateInput(maxCharacters)) {
        scan.markIncomplete();
      }
    }
    if (root != null && !scan.hasMalformedRecord()) {
      root.reportAbsentKeys(scan);
    }
    return true;
  }

  /** Consumes a line. Like Spark, skips a byte-order mark at its start. */
  private static String readLine(LineBuffer lines) {
    int start = lines.getPosition();
    int end = lines.findLineEnd(start);
    String line = new String(lines.getBytes(), start, end - start, UTF_8);
    lines.advancePastLineEnd(end, 1);
    return !line.isEmpty() && line.charAt(0) == BYTE_ORDER_MARK ? line.substring(1) : line;
  }

  private static JsonFactory createFactory(ReaderOptions options) {
    JsonFactoryBuilder builder = new JsonFactoryBuilder();
    FEATURES_BY_OPTION.forEach(
        (key, feature) -> builder.configure(feature, options.isEnabled(key)));
    return builder.build();
  }
}
