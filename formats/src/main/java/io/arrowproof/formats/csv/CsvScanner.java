package io.arrowproof.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.records.ColumnValidator;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.internal.records.ValueSyntax;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates the header, field counts and values of CSV text. */
final class CsvScanner {
  private static final Pattern MARKUP_PATTERN =
      Pattern.compile("(?i)\\s*+<(?:!doctype|html|\\?xml)\\b");

  /** A field whose values or nulls are restricted. */
  private record CheckedField(int index, ValueSyntax syntax, ColumnValidator validator) {}

  private final LineBuffer lines;
  private final List<SchemaField> columns;
  private final RecordScan scan;
  private final ReaderOptions options;
  private final CsvTokenizer tokenizer;
  private final CsvRecordReader reader;
  private final byte[] nullValue;

  private CheckedField[] checkedFields = {};
  private int expectedFieldCount;
  private boolean hasSuggestedTrimming;

  CsvScanner(LineBuffer lines, List<SchemaField> columns, RecordScan scan) {
    this.lines = lines;
    this.columns = columns;
    this.scan = scan;
    this.options = scan.getOptions();
    this.tokenizer = new CsvTokenizer(options);
    this.reader = new CsvRecordReader(lines, tokenizer, scan);
    this.nullValue = options.get(ReaderOption.NULL_VALUE).getBytes(UTF_8);
  }

  void scanRecords() throws IOException {
    if (!reader.readRecord()) {
      return;
    }
    List<String> firstRecord = tokenizer.getFieldTexts();
    if (MARKUP_PATTERN.matcher(firstRecord.get(0)).lookingAt()) {
      scan.addViolation(
          Code.MALFORMED_RECORD,
          null,
          reader.getRecordLineIndex(),
          () -> "expected CSV but found an HTML or XML document");
      return;
    }
    scan.setPrefix(lines.getOffset(), lines.getLineIndex());
    if (options.isEnabled(ReaderOption.HEADER)) {
      bindColumns(
          new CsvHeader(firstRecord, reader.getRecordLineIndex(), scan).resolveColumns(columns));
    } else {
      bindColumnsByPosition(firstRecord);
    }
    while (reader.readRecord()) {
      validateRecord();
    }
  }

  private void bindColumnsByPosition(List<String> firstRecord) {
    List<@Nullable SchemaField> fields = new ArrayList<>();
    if (columns.isEmpty()) {
      firstRecord.forEach(field -> fields.add(null));
    } else {
      boolean hasAllColumns = firstRecord.size() == columns.size();
      columns.stream()
          .filter(column -> hasAllColumns || !column.suppliedExternally())
          .forEach(fields::add);
    }
    bindColumns(fields);
    if (CsvHeader.countColumnNames(firstRecord, columns) == firstRecord.size()) {
      long lineIndex = reader.getRecordLineIndex();
      String message = "expected a record but found the column names, and header is false";
      scan.addFinding(
          new Finding(Code.HEADER_MISMATCH, ColumnPath.ROOT, lineIndex, 1L, message)
              .withHint("Read the file with header=true."));
    } else {
      validateRecord();
    }
  }

  private void bindColumns(List<@Nullable SchemaField> fields) {
    expectedFieldCount = fields.size();
    List<CheckedField> restrictedFields = new ArrayList<>();
    for (int index = 0; index < fields.size(); index++) {
      SchemaField column = fields.get(index);
      if (column == null) {
        continue;
      }
      ColumnPath path = ColumnPath.of(column.name());
      if (!column.children().isEmpty()) {
        String message = "expected " + column.type() + ", but CSV has no nested types";
        scan.addFinding(Finding.inColumn(Code.SCHEMA_MISMATCH, path, message));
        continue;
      }
      ColumnValidator validator = new ColumnValidator(column, path, scan);
      if (column.required() || !validator.getSyntax().isUnrestricted()) {
        restrictedFields.add(new CheckedField(index, validator.getSyntax(), validator));
      }
    }
    checkedFields = restrictedFields.toArray(CheckedField[]::new);
  }

  private void validateRecord() {
    if (tokenizer.getFieldCount() != expectedFieldCount) {
      reportFieldCount();
      return;
    }
    byte[] bytes = lines.getBytes();
    for (CheckedField field : checkedFields) {
      int start = tokenizer.getFieldStart(field.index());
      int end = tokenizer.getFieldEnd(field.index());
      if (start == end) {
        validateEmptyField(field);
      } else if (isNullValue(bytes, start, end)) {
        field.validator().validateNull("the nullValue", reader.getRecordLineIndex());
      } else if (!field.syntax().isCanonical(bytes, start, end)) {
        validateText(field, tokenizer.getFieldText(field.index()));
      }
    }
  }

  private boolean isNullValue(byte[] bytes, int start, int end) {
    return end - start == nullValue.length
        && Arrays.equals(bytes, start, end, nullValue, 0, nullValue.length);
  }

  private void validateEmptyField(CheckedField field) {
    if (tokenizer.isQuoted(field.index())
        && !options.get(ReaderOption.EMPTY_VALUE).equals(options.get(ReaderOption.NULL_VALUE))) {
      validateText(field, options.get(ReaderOption.EMPTY_VALUE));
    } else if (field.validator().isRequired()) {
      String description = tokenizer.hasOnlyDelimiters() ? "an empty row" : "an empty field";
      field.validator().validateNull(description, reader.getRecordLineIndex());
    }
  }

  private void validateText(CheckedField field, String text) {
    if (!field.validator().validateText(text, reader.getRecordLineIndex())
        && !text.equals(text.strip())) {
      suggestTrimming();
    }
  }

  private void reportFieldCount() {
    int fieldCount = tokenizer.getFieldCount();
    scan.addViolation(
        Code.FIELD_COUNT,
        null,
        reader.getRecordLineIndex(),
        () -> "expected " + expectedFieldCount + " fields but found " + fieldCount);
    scan.addSkippedLines(tokenizer.getLineCount() - 1L);
    if (!scan.isInferring()) {
      return;
    }
    if (fieldCount == 1
        && options.get(ReaderOption.COMMENT).isEmpty()
        && tokenizer.getFieldText(0).startsWith("#")) {
      scan.suggestOptions(options.withOption(ReaderOption.COMMENT, "#"));
    } else if (tokenizer.hasIndentedQuote()) {
      suggestTrimming();
    }
  }

  private void suggestTrimming() {
    if (!hasSuggestedTrimming) {
      hasSuggestedTrimming = true;
      scan.suggestOptions(
          options
              .withOption(ReaderOption.IGNORE_LEADING_WHITESPACE, "true")
              .withOption(ReaderOption.IGNORE_TRAILING_WHITESPACE, "true"));
    }
  }
}
