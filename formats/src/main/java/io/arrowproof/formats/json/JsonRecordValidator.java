package io.arrowproof.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.Base64Variants;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.TemporalRanges;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.schema.ReaderOption;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Validates a line or a document with Jackson, the parser that Spark uses. */
final class JsonRecordValidator {
  private static final Set<String> NON_FINITE_STRINGS =
      Set.of("NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF");
  private static final LongRange EPOCH_SECONDS_RANGE =
      TemporalRanges.getPortableTimestampRange(TimeUnit.SECONDS);
  private static final int MAX_KEYS_PER_OBJECT = 1 << 20;

  private final JsonParser parser;
  private final @Nullable JsonField root;
  private final RecordScan scan;
  private final long firstLineIndex;

  /** The constraints to validate on unescaped strings, since byte validation skips escapes. */
  private final List<StringConstraint> escapeConstraints;

  /** {@code firstLineIndex} is the index in the file of the parser's first line. */
  JsonRecordValidator(
      JsonParser parser,
      @Nullable JsonField root,
      RecordScan scan,
      long firstLineIndex,
      List<StringConstraint> escapeConstraints) {
    this.parser = parser;
    this.root = root;
    this.scan = scan;
    this.firstLineIndex = firstLineIndex;
    this.escapeConstraints = escapeConstraints;
  }

  static List<StringConstraint> getEscapeConstraints(RecordScan scan) {
    return CheckTable.getStringConstraints(scan.getLevel()).stream()
        .filter(constraint -> constraint != StringConstraint.VALID_UTF8)
        .toList();
  }

  /**
   * Validates one object or one array of objects, and returns whether it read all of the input.
   *
   * @param maxCharacters the offset after which no further object is started
   */
  boolean validateInput(long maxCharacters) throws IOException {
    try {
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_ARRAY) {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          if (maxCharacters < Long.MAX_VALUE
              && parser.currentTokenLocation().getCharOffset() > maxCharacters) {
            return false;
          }
          validateRecord();
        }
      } else if (token != null) {
        validateRecord();
      }
      if (parser.nextToken() != null) {
        reportMalformed("expected one JSON value but found another, which Spark ignores,");
      }
    } catch (JsonProcessingException e) {
      // Jackson's messages quote the input.
      String errorDescription =
          e instanceof JsonEOFException
              ? "the end of the input"
              : e instanceof StreamConstraintsException
                  ? "a value beyond the parser's limits of length and depth"
                  : "invalid syntax";
      long lineIndex = firstLineIndex + parser.currentLocation().getLineNr() - 1;
      int columnNumber = parser.currentLocation().getColumnNr();
      scan.addViolation(
          Code.MALFORMED_RECORD,
          null,
          lineIndex,
          () -> "expected JSON but found " + errorDescription + " at character " + columnNumber);
    }
    return true;
  }

  private void validateRecord() throws IOException {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      reportMalformed("expected an object but found " + describeToken());
      parser.skipChildren();
    } else if (root == null) {
      validateAnyObject(ColumnPath.ROOT);
    } else {
      validateStruct(root);
    }
  }

  private void validateValue(JsonField field) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      if (!field.isNullable) {
        field.validator.validateNull("null", getLineIndex());
      }
    } else if (field.kind == Kind.STRUCT && token == JsonToken.START_OBJECT) {
      validateStruct(field);
    } else if (field.kind == Kind.MAP && token == JsonToken.START_OBJECT) {
      validateMap(field);
    } else if (field.kind == Kind.LIST && token == JsonToken.START_ARRAY) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        validateValue(field.children[0]);
      }
    } else {
      if (!field.isUnrestricted) {
        validateScalar(field, token);
      }
      if (token == JsonToken.VALUE_STRING && hasUnpairedSurrogate(parser.getText())) {
        field.validator.reportInvalidValue("an escape of an unpaired surrogate", getLineIndex());
      }
      validateAnyValue(field.validator.getPath());
    }
  }

  private void validateScalar(JsonField field, JsonToken token) throws IOException {
    boolean isString = token == JsonToken.VALUE_STRING;
    boolean isInteger = token == JsonToken.VALUE_NUMBER_INT;
    String errorDescription = describeToken();
    switch (field.kind) {
      case BOOLEAN -> errorDescription = token.isBoolean() ? null : errorDescription;
      case INTEGER ->
          errorDescription =
              isInteger ? field.numberSyntax.findViolation(parser.getText()) : errorDescription;
      case FLOAT -> {
        if (token.isNumeric()) {
          String text = parser.getText();
          errorDescription =
              NON_FINITE_STRINGS.contains(text) ? null : field.numberSyntax.findViolation(text);
        } else if (isString
            && NON_FINITE_STRINGS.contains(parser.getText())
            && scan.getOptions().isEnabled(ReaderOption.ALLOW_NON_NUMERIC_NUMBERS)) {
          errorDescription = null;
        }
      }
      case BINARY ->
          errorDescription = isString ? findBase64Violation(parser.getText()) : errorDescription;
      case STRING, UUID, DECIMAL, DATE, TIMESTAMP, TIMESTAMP_NTZ -> {
        if (isString || (field.kind == Kind.STRING && token.isScalarValue())) {
          field.validator.validateText(parser.getText(), getLineIndex());
          errorDescription = null;
        } else if (field.kind == Kind.DECIMAL && token.isNumeric()) {
          errorDescription = field.numberSyntax.findViolation(parser.getText());
        } else if (field.kind == Kind.TIMESTAMP && isInteger) {
          errorDescription = findEpochSecondsViolation();
        }
      }
      case STRUCT, LIST, MAP -> {}
      default -> {
        field.validator.reportUnsupportedType(getLineIndex());
        errorDescription = null;
      }
    }
    if (errorDescription != null) {
      field.validator.reportInvalidValue(errorDescription, getLineIndex());
    }
  }

  private @Nullable String findEpochSecondsViolation() throws IOException {
    return parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
            && EPOCH_SECONDS_RANGE.contains(parser.getLongValue())
        ? null
        : "an integer outside the years 1 to 9999, since Spark reads it as seconds,";
  }

  private static @Nullable String findBase64Violation(String text) {
    try {
      Base64Variants.getDefaultVariant().decode(text);
      return null;
    } catch (IllegalArgumentException e) {
      return "a string that is not Base64";
    }
  }

  private void validateStruct(JsonField struct) throws IOException {
    long objectId = struct.startObject();
    long startLineIndex = getLineIndex();
    ColumnPath path = struct.validator.getPath();
    Set<String> unknownKeys = new HashSet<>(0);
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      JsonField child = struct.findChild(key);
      JsonField caseInsensitiveMatch = child == null ? struct.findChildIgnoringCase(key) : null;
      if (child != null && child.lastObjectId == objectId) {
        reportDuplicateKey(child.validator.getPath());
      } else if (caseInsensitiveMatch != null) {
        scan.addViolation(
            Code.HEADER_MISMATCH,
            caseInsensitiveMatch.validator.getPath(),
            getLineIndex(),
            () -> "expected the key in the table's case but found a different case");
      } else if (child == null) {
        struct.hasUnknownKey = true;
        addKey(unknownKeys, key, path);
      }
      parser.nextToken();
      if (child == null) {
        validateAnyValue(path.isRoot() ? path.child(key) : path);
      } else {
        child.lastObjectId = objectId;
        validateValue(child);
      }
    }
    for (JsonField child : struct.children) {
      if (child.isKeyRequired && child.lastObjectId != objectId) {
        child.validator.validateNull("no such key", startLineIndex);
      }
    }
  }

  private void validateMap(JsonField map) throws IOException {
    JsonField keyField = map.children[0];
    Set<String> keys = new HashSet<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      addKey(keys, parser.currentName(), keyField.validator.getPath());
      if (keyField.kind == Kind.STRING) {
        keyField.validator.validateText(parser.currentName(), getLineIndex());
      } else {
        keyField.validator.reportInvalidValue("a JSON key, which is a string,", getLineIndex());
      }
      parser.nextToken();
      validateValue(map.children[1]);
    }
  }

  /** Validates JSON without a declared type. Findings below {@code path} are attributed to it. */
  private void validateAnyValue(ColumnPath path) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      validateAnyObject(path);
    } else if (token == JsonToken.START_ARRAY) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        validateAnyValue(path);
      }
    } else if (token == JsonToken.VALUE_STRING && !escapeConstraints.isEmpty()) {
      byte[] text = parser.getText().getBytes(UTF_8);
      for (StringConstraint constraint : escapeConstraints) {
        long index = constraint.findViolation(text, 0, text.length);
        if (index != Utf8.NOT_FOUND) {
          scan.addViolation(
              constraint.code(),
              path,
              getLineIndex(),
              () -> constraint.formatMessage(index) + " of a string");
        }
      }
    }
  }

  private void validateAnyObject(ColumnPath path) throws IOException {
    Set<String> keys = new HashSet<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      addKey(keys, key, path);
      parser.nextToken();
      validateAnyValue(path.isRoot() ? path.child(key) : path);
    }
  }

  /** Only a top-level key becomes part of a path, since a nested key can be data. */
  private void addKey(Set<String> keys, String key, ColumnPath path) {
    FileLimits.checkLimit(keys.size(), MAX_KEYS_PER_OBJECT, "keys in a JSON object");
    if (!keys.add(key)) {
      reportDuplicateKey(path.isRoot() ? path.child(key) : path);
    }
  }

  private void reportDuplicateKey(ColumnPath path) {
    scan.addViolation(
        Code.DUPLICATE_JSON_KEY,
        path,
        getLineIndex(),
        () -> "expected distinct keys in an object but found a duplicate key");
  }

  private void reportMalformed(String message) {
    scan.addViolation(Code.MALFORMED_RECORD, null, getLineIndex(), () -> message);
  }

  private long getLineIndex() {
    return firstLineIndex + parser.currentTokenLocation().getLineNr() - 1;
  }

  private String describeToken() {
    return switch (parser.currentToken()) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "an array";
      case VALUE_STRING -> "a string";
      case VALUE_NUMBER_INT -> "an integer";
      case VALUE_NUMBER_FLOAT -> "a number with a fraction or exponent";
      case VALUE_NULL -> "a null";
      default -> "a boolean";
    };
  }

  private static boolean hasUnpairedSurrogate(String text) {
    int index = 0;
    while (index < text.length()) {
      int codePoint = text.codePointAt(index);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        return true;
      }
      index += Character.charCount(codePoint);
    }
    return false;
  }
}
