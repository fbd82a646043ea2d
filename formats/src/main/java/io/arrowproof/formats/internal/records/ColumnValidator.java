package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.schema.SchemaField;

/** Reports the nulls and invalid values of one column to a scan. */
public final class ColumnValidator {
  /** The number of invalid values per column that are tested against every candidate pattern. */
  private static final int MAX_SUGGESTION_ATTEMPTS = 8;

  private final SchemaField field;
  private final ColumnPath path;
  private final ValueSyntax syntax;
  private final RecordScan scan;
  private int suggestionAttemptCount;

  public ColumnValidator(SchemaField field, ColumnPath path, RecordScan scan) {
    this.field = field;
    this.path = path;
    this.syntax = new ValueSyntax(field.type(), scan.getOptions());
    this.scan = scan;
  }

  public ValueSyntax getSyntax() {
    return syntax;
  }

  public ColumnPath getPath() {
    return path;
  }

  public boolean isRequired() {
    return field.required();
  }

  /** Reports a null if the column is required. {@code description} is its representation. */
  public void validateNull(String description, long lineIndex) {
    if (field.required()) {
      scan.addViolation(
          Code.NULL_IN_REQUIRED,
          path,
          lineIndex,
          () -> "expected a value but found " + description);
    }
  }

  /** Validates the text of a non-null value, and returns whether it is valid. */
  public boolean validateText(String text, long lineIndex) {
    if (!syntax.isSupported()) {
      reportUnsupportedType(lineIndex);
      return true;
    }
    String errorDescription = syntax.findViolation(text);
    if (errorDescription == null) {
      if (syntax.isAmbiguous(text)) {
        scan.recordAmbiguousComma();
      }
      return true;
    }
    reportInvalidValue(errorDescription, lineIndex);
    if (scan.isInferring() && suggestionAttemptCount++ < MAX_SUGGESTION_ATTEMPTS) {
      OptionCandidates.findAcceptingOptions(syntax.getType(), text, scan.getOptions())
          .forEach(scan::suggestOptions);
    }
    return false;
  }

  public void reportInvalidValue(String errorDescription, long lineIndex) {
    scan.addViolation(
        Code.INVALID_VALUE,
        path,
        lineIndex,
        () -> "expected " + field.type() + " but found " + errorDescription);
  }

  public void reportUnsupportedType(long lineIndex) {
    scan.addViolation(
        Code.UNSUPPORTED, path, lineIndex, () -> "the text of this column's type is not validated");
  }
}
