package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The findings of one variant: the first per string constraint, and the first encoding error. */
final class VariantFindings {
  /** Stops the validation of a variant. It has no stack trace, since every row can throw one. */
  static final class EncodingException extends RuntimeException {
    private final Code code;

    EncodingException(Code code, String message) {
      super(message, null, false, false);
      this.code = code;
    }
  }

  private final List<StringConstraint> constraints;
  private final List<Finding> findings = new ArrayList<>(0);

  VariantFindings(List<StringConstraint> constraints) {
    this.constraints = constraints;
  }

  /** Runs {@code validation} and returns its findings. */
  List<Finding> collectFindings(Consumer<VariantFindings> validation) {
    try {
      validation.accept(this);
    } catch (EncodingException e) {
      addFinding(e.code, String.valueOf(e.getMessage()));
    }
    return findings;
  }

  /** Applies the string constraints to a range of {@code bytes}. */
  void checkString(VariantBytes bytes, int start, int length) {
    for (StringConstraint constraint : constraints) {
      long index = constraint.findViolation(bytes.array(), bytes.arrayOffset() + start, length);
      if (index != Utf8.NOT_FOUND
          && findings.stream().noneMatch(finding -> finding.code() == constraint.code())) {
        addFinding(
            constraint.code(),
            constraint.formatMessage(index) + " of the string at " + bytes.formatLocation(start));
      }
    }
  }

  private void addFinding(Code code, String message) {
    findings.add(Finding.of(code, message).withHint(VariantValidator.getHint(code)));
  }
}
