package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.io.FormatErrors;

/** Batch predicates on strings. The fast path tests the byte range of all values in one call. */
final class TextPredicates {
  private TextPredicates() {}

  static BatchPredicate of(StringConstraint constraint) {
    return constraint == StringConstraint.VALID_UTF8
        ? new IsUtf8()
        : new SatisfiesConstraint(constraint);
  }

  /** Each value is UTF-8. */
  record IsUtf8() implements BatchPredicate {
    @Override
    public Code code() {
      return Code.INVALID_UTF8;
    }

    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      if (from == 0 && to > 0 && areAllValuesValid(values, to)) {
        return to;
      }
      for (int i = from; i < to; i++) {
        if (!Utf8.isValid(values.bytes, values.starts[i], values.lengths[i])) {
          return i;
        }
      }
      return to;
    }

    private static boolean areAllValuesValid(ValueBatch values, int valueCount) {
      byte[] bytes = values.bytes;
      int start = values.starts[0];
      int end = values.getEndOffset(valueCount - 1);
      if (Utf8.isAscii(bytes, start, end - start)) {
        return true;
      }
      if (!Utf8.isValid(bytes, start, end - start)) {
        return false;
      }
      // A subrange of valid UTF-8 is valid unless it starts or ends inside a character.
      for (int i = 1; i < valueCount; i++) {
        int previousEnd = values.getEndOffset(i - 1);
        int nextStart = values.starts[i];
        if ((previousEnd < end && Utf8.isContinuation(bytes[previousEnd]))
            || (nextStart < end && Utf8.isContinuation(bytes[nextStart]))) {
          return false;
        }
      }
      return true;
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return new SatisfiesConstraint(StringConstraint.VALID_UTF8).describeViolation(values, index);
    }
  }

  /** Each value satisfies a constraint that is inherited by subranges. */
  record SatisfiesConstraint(StringConstraint constraint) implements BatchPredicate {
    @Override
    public Code code() {
      return constraint.code();
    }

    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      if (from == 0 && to > 0 && findViolationInValues(values, 0, to - 1) == Utf8.NOT_FOUND) {
        return to;
      }
      for (int i = from; i < to; i++) {
        if (findViolationInValues(values, i, i) != Utf8.NOT_FOUND) {
          return i;
        }
      }
      return to;
    }

    private long findViolationInValues(ValueBatch values, int firstIndex, int lastIndex) {
      int start = values.starts[firstIndex];
      return constraint.findViolation(values.bytes, start, values.getEndOffset(lastIndex) - start);
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return constraint.formatMessage(findViolationInValues(values, index, index));
    }
  }

  /** Each value is within the length of a VARCHAR, which truncates trailing spaces. */
  record MaxLength(int maxCharacterCount) implements BatchPredicate {
    @Override
    public Code code() {
      return Code.SCHEMA_MISMATCH;
    }

    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      for (int i = from; i < to; i++) {
        if (values.lengths[i] > maxCharacterCount
            && countCharacters(values, i) > maxCharacterCount) {
          return i;
        }
      }
      return to;
    }

    private static int countCharacters(ValueBatch values, int index) {
      int characterCount = 0;
      for (int offset = values.getEndOffset(index) - 1; offset >= values.starts[index]; offset--) {
        byte currentByte = values.bytes[offset];
        characterCount +=
            Utf8.isContinuation(currentByte) || (characterCount == 0 && currentByte == ' ') ? 0 : 1;
      }
      return characterCount;
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return FormatErrors.formatMismatch(
          "at most " + maxCharacterCount + " characters", countCharacters(values, index));
    }
  }
}
