package io.arrowproof.formats.internal.values;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.schema.Literal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;

/** Determines whether a value occurs in a column, e.g. a bound that statistics declare exact. */
final class ValueSearch {
  /** Returns the index of the first match in {@code [from, to)}, or {@code to}. */
  @FunctionalInterface
  private interface Matcher {
    int findMatch(ValueBatch values, int from, int to);
  }

  private final Matcher matcher;
  private final BitSet dictionaryMatches = new BitSet();
  private boolean isFound;
  private int firstDictionaryMatch = -1;

  /** {@code target} must be comparable with {@code representation}. -0.0 matches 0.0. */
  ValueSearch(Literal target, ValueRepresentation representation) {
    this.matcher =
        switch (representation) {
          case LONG, UNSIGNED_LONG ->
              createLongMatcher(((Literal.DecimalLiteral) target).number().longValue());
          case BIG_INTEGER ->
              createBigIntegerMatcher(((Literal.DecimalLiteral) target).number().toBigInteger());
          case DOUBLE -> createDoubleMatcher(((Literal.DoubleLiteral) target).number());
          case BYTES -> createBinaryMatcher(((Literal.BinaryLiteral) target).toArray());
        };
  }

  boolean isFound() {
    return isFound;
  }

  void searchValues(ValueBatch values) {
    isFound = isFound || matcher.findMatch(values, 0, values.valueCount) < values.valueCount;
  }

  /** Searches the referenced entries. Every call must pass the same {@code dictionary}. */
  void searchIndices(ValueBatch dictionary, int[] indices, int indexCount) {
    if (isFound) {
      return;
    }
    if (firstDictionaryMatch < 0) {
      firstDictionaryMatch = matcher.findMatch(dictionary, 0, dictionary.valueCount);
      // A dictionary can repeat a value, and has separate entries for -0.0 and 0.0.
      for (int entryIndex = firstDictionaryMatch;
          entryIndex < dictionary.valueCount;
          entryIndex = matcher.findMatch(dictionary, entryIndex + 1, dictionary.valueCount)) {
        dictionaryMatches.set(entryIndex);
      }
    }
    int firstMatchIndex = firstDictionaryMatch;
    int matchSpan = dictionaryMatches.length() - 1 - firstMatchIndex;
    for (int i = 0; i < indexCount && matchSpan >= 0; i++) {
      if (Integer.compareUnsigned(indices[i] - firstMatchIndex, matchSpan) <= 0
          && dictionaryMatches.get(indices[i])) {
        isFound = true;
        return;
      }
    }
  }

  private static Matcher createLongMatcher(long target) {
    return (values, from, to) -> {
      long[] longs = values.longs;
      for (int i = from; i < to; i++) {
        if (longs[i] == target) {
          return i;
        }
      }
      return to;
    };
  }

  private static Matcher createDoubleMatcher(double target) {
    return (values, from, to) -> {
      double[] doubles = values.doubles;
      for (int i = from; i < to; i++) {
        if (doubles[i] == target) {
          return i;
        }
      }
      return to;
    };
  }

  private static Matcher createBigIntegerMatcher(BigInteger target) {
    long lowWord = target.longValue();
    return (values, from, to) -> {
      for (int i = from; i < to; i++) {
        if (ByteArrays.getLowWord(values.bytes, values.starts[i], values.lengths[i]) == lowWord
            && values.getBigInteger(i).equals(target)) {
          return i;
        }
      }
      return to;
    };
  }

  /** Compares the length and the first and last word before the other bytes. */
  private static Matcher createBinaryMatcher(byte[] target) {
    int length = target.length;
    byte[] paddedTarget = Arrays.copyOf(target, length + Long.BYTES);
    int lastWordOffset = Math.max(0, length - Long.BYTES);
    long mask = length < Long.BYTES ? (1L << (length * Byte.SIZE)) - 1 : -1L;
    long firstWord = ByteArrays.getLong(paddedTarget, 0);
    long lastWord = ByteArrays.getLong(paddedTarget, lastWordOffset);
    return (values, from, to) -> {
      byte[] bytes = values.bytes;
      int[] starts = values.starts;
      int[] lengths = values.lengths;
      for (int i = from; i < to; i++) {
        int start = starts[i];
        // The first word is tested first because lengths are unpredictable.
        if ((ByteArrays.getLong(bytes, start) & mask) == firstWord
            && lengths[i] == length
            && (ByteArrays.getLong(bytes, start + lastWordOffset) & mask) == lastWord
            && Arrays.equals(bytes, start, start + length, target, 0, length)) {
          return i;
        }
      }
      return to;
    };
  }
}
