package io.arrowproof.formats.csv;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.records.Dialect;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.internal.records.ValueSyntax;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Infers the delimiter, the title lines and the header from a file's first records. */
final class CsvDialectDetector {
  private static final int MAX_RECORD_COUNT = 100;
  private static final int MAX_TITLE_RECORD_COUNT = 20;

  /** In order of precedence: a comma also occurs in text and numbers, so it comes last. */
  private static final List<String> DELIMITERS = List.of("\t", "\1", ";", "|", ",");

  /** A number, date or time, which is rarely a column name. */
  private static final Pattern NUMERIC_PATTERN =
      Pattern.compile("\\s*+[+-]?[.,]?\\d[\\d.,:/ TZ+eE-]*+");

  private record SampleRecord(int lineIndex, byte firstByte, List<String> fields) {
    boolean hasAtMostOneValue() {
      return fields.stream().skip(1).allMatch(String::isBlank);
    }
  }

  /** The sample as split by one delimiter. {@code fieldCount} is the most frequent count. */
  private record Candidate(
      String delimiter, List<SampleRecord> records, int fieldCount, long matchingRecordCount) {}

  private final LineBuffer sample;
  private final String fileName;
  private final List<SchemaField> columns;

  CsvDialectDetector(LineBuffer sample, String path, List<SchemaField> columns) {
    this.sample = sample;
    this.fileName = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
    this.columns = columns;
  }

  Dialect detectDialect() throws IOException {
    // Spark escapes quotes with a backslash, and other writers escape them with a second quote.
    ReaderOptions options =
        ReaderOptions.DEFAULTS.withOption(
            ReaderOption.ESCAPE, fileName.startsWith("part-") ? "\\" : "\"");
    if (!sample.hasNextLine()) {
      return Dialect.ofInferred(options);
    }
    Candidate candidate = selectDelimiter(options);
    options = options.withOption(ReaderOption.SEP, candidate.delimiter());
    List<SampleRecord> records = candidate.records();
    if (records.isEmpty()) {
      return Dialect.ofInferred(options);
    }
    int headerIndex = findHeaderAfterTitle(candidate);
    if (headerIndex > 0) {
      return createTitledDialect(
          options.withOption(ReaderOption.HEADER, "true"), records, headerIndex);
    }
    List<String> firstRecord = records.get(0).fields();
    if (columns.isEmpty()) {
      return Dialect.ofInferred(
          options.withOption(ReaderOption.HEADER, String.valueOf(isHeader(records))));
    }
    if (CsvHeader.countColumnNames(firstRecord, columns) > 0) {
      return Dialect.ofInferred(options.withOption(ReaderOption.HEADER, "true"));
    }
    if (columns.stream()
        .allMatch(
            column -> new ValueSyntax(column.type(), ReaderOptions.DEFAULTS).isUnrestricted())) {
      Finding finding =
          Finding.of(
              Code.AMBIGUOUS_DIALECT,
              "line 1 can be a header or a record: it has none of the table's column names, and all"
                  + " columns are strings");
      return new Dialect(options.withOption(ReaderOption.HEADER, "false"), true, 0, finding);
    }
    boolean hasUnmatchedHeader =
        firstRecord.stream().noneMatch(field -> field.isBlank() || isNumeric(field))
            && hasNumericColumnWithTextHeader(records);
    return Dialect.ofInferred(
        options.withOption(ReaderOption.HEADER, String.valueOf(hasUnmatchedHeader)));
  }

  /** Prefers the delimiter that yields column names, then the most uniform field count. */
  private Candidate selectDelimiter(ReaderOptions options) {
    String defaultDelimiter =
        fileName.contains(".tsv") || fileName.contains(".tab")
            ? "\t"
            : fileName.contains(".psv") ? "|" : ",";
    Candidate bestCandidate = splitSample(options, defaultDelimiter);
    long bestScore = 0;
    for (String delimiter : DELIMITERS) {
      Candidate candidate = splitSample(options, delimiter);
      long nameCount =
          candidate.records().stream()
              .limit(MAX_TITLE_RECORD_COUNT)
              .mapToLong(record -> CsvHeader.countColumnNames(record.fields(), columns))
              .max()
              .orElse(0);
      long uniformityScore =
          candidate.fieldCount() > 1
                  && (delimiter.equals(defaultDelimiter)
                      || 2 * candidate.matchingRecordCount() > candidate.records().size()
                      || candidate.records().get(0).fields().size() > 1)
              ? 2 * candidate.matchingRecordCount()
                  + (candidate.fieldCount() == columns.size() ? 1 : 0)
              : 0;
      long score = (nameCount > 1 ? nameCount * 4 * MAX_RECORD_COUNT : 0) + uniformityScore;
      if (score > bestScore && columns.size() != 1) {
        bestCandidate = candidate;
        bestScore = score;
      }
    }
    return bestCandidate;
  }

  private Candidate splitSample(ReaderOptions options, String delimiter) {
    CsvTokenizer tokenizer =
        new CsvTokenizer(
            options
                .withOption(ReaderOption.SEP, delimiter)
                .withOption(ReaderOption.MULTI_LINE, "true")
                .withOption(ReaderOption.IGNORE_LEADING_WHITESPACE, "true"));
    List<SampleRecord> records = new ArrayList<>();
    byte[] bytes = sample.getBytes();
    int position = sample.getPosition();
    int lineIndex = 0;
    for (int i = 0; i < MAX_RECORD_COUNT && position < sample.getLimit(); i++) {
      boolean isComplete =
          tokenizer.tokenizeRecord(bytes, position, sample.getLimit())
              == CsvTokenizer.Status.COMPLETE;
      List<String> fields = tokenizer.getFieldTexts();
      if ((isComplete || i == 0) && (fields.size() > 1 || !fields.get(0).isBlank())) {
        records.add(new SampleRecord(lineIndex, bytes[position], fields));
      }
      int end = isComplete ? tokenizer.getRecordEnd() : sample.findLineEnd(position);
      position = end + (bytes[end] == '\r' && bytes[end + 1] == '\n' ? 2 : 1);
      lineIndex += isComplete ? tokenizer.getLineCount() : 1;
    }
    Map.Entry<Integer, Long> mode =
        records.stream()
            .collect(groupingBy(record -> record.fields().size(), counting()))
            .entrySet()
            .stream()
            .max(
                Comparator.<Map.Entry<Integer, Long>>comparingLong(Map.Entry::getValue)
                    .thenComparing(Map.Entry::getKey))
            .orElse(Map.entry(1, 0L));
    return new Candidate(delimiter, records, mode.getKey(), mode.getValue());
  }

  /** Returns the index of the header record if other records precede it, and otherwise 0. */
  private int findHeaderAfterTitle(Candidate candidate) {
    List<SampleRecord> records = candidate.records();
    for (int index = 0; index < Math.min(MAX_TITLE_RECORD_COUNT, records.size()); index++) {
      SampleRecord record = records.get(index);
      List<String> fields = record.fields();
      if (!columns.isEmpty()) {
        if (2 * CsvHeader.countColumnNames(fields, columns) > fields.size()
            && (fields.size() > 1 || columns.size() == 1)) {
          return index;
        }
      } else if (!record.hasAtMostOneValue() && record.firstByte() != '#') {
        boolean isHeader =
            fields.size() == candidate.fieldCount()
                && fields.stream().noneMatch(field -> field.isBlank() || isNumeric(field))
                && (hasNumericColumnWithTextHeader(records.subList(index, records.size()))
                    || records.get(0).fields().get(0).matches("(?s)#.*|sep=.*|.*\\S \\S.*"));
        return isHeader ? index : 0;
      }
    }
    return 0;
  }

  /** Spark cannot skip a number of lines, but can treat their first character as a comment. */
  private static Dialect createTitledDialect(
      ReaderOptions options, List<SampleRecord> records, int headerIndex) {
    int titleLineCount = records.get(headerIndex).lineIndex();
    byte firstByte = records.get(0).firstByte();
    boolean isSkippable =
        (firstByte == '#' || Character.isLetterOrDigit(firstByte))
            && IntStream.range(0, headerIndex)
                .allMatch(index ->
                    records.get(index).firstByte() == firstByte
                        && String.join("", records.get(index).fields()).lines().count() <= 1);
    return isSkippable
        ? new Dialect(
            options.withOption(ReaderOption.COMMENT, String.valueOf((char) firstByte)),
            true,
            titleLineCount,
            null)
        : new Dialect(
            options, true, titleLineCount, CsvRecordReader.createTitleFinding(titleLineCount));
  }

  /**
   * Without a table, whether the first of {@code records} differs from the rest, as a header does.
   */
  private static boolean isHeader(List<SampleRecord> records) {
    List<String> firstRecord = records.get(0).fields();
    return hasNumericColumnWithTextHeader(records)
        || IntStream.range(0, firstRecord.size())
            .noneMatch(index ->
                isNumeric(firstRecord.get(index))
                    || getColumn(records, index).contains(firstRecord.get(index)));
  }

  private static boolean hasNumericColumnWithTextHeader(List<SampleRecord> records) {
    List<String> firstRecord = records.get(0).fields();
    for (int index = 0; index < firstRecord.size(); index++) {
      List<String> values =
          getColumn(records, index).stream().filter(value -> !value.isBlank()).toList();
      long numericCount = values.stream().filter(CsvDialectDetector::isNumeric).count();
      String columnName = firstRecord.get(index);
      if (!columnName.isBlank() && !isNumeric(columnName) && 2 * numericCount > values.size()) {
        return true;
      }
    }
    return false;
  }

  /** Returns field {@code index} of each record after the first. */
  private static List<String> getColumn(List<SampleRecord> records, int index) {
    return records.stream()
        .skip(1)
        .filter(record -> index < record.fields().size())
        .map(record -> record.fields().get(index))
        .toList();
  }

  private static boolean isNumeric(String field) {
    return NUMERIC_PATTERN.matcher(field).matches();
  }
}
