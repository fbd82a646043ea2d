package io.arrowproof.engine.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A DFA for RFC 3629. A state is a shift count, and each byte's table entry packs the next state
 * for every current state, so a transition is one load and one shift, with no branch.
 */
public final class Utf8Automaton {
  private static final int STATE_BITS = 6;
  private static final int STATE_MASK = (1 << STATE_BITS) - 1;

  private static final int ERROR = 0;
  static final int ACCEPT = STATE_BITS;
  private static final int EXPECT_1 = 2 * STATE_BITS;
  private static final int EXPECT_2 = 3 * STATE_BITS;
  private static final int EXPECT_3 = 4 * STATE_BITS;
  private static final int AFTER_E0 = 5 * STATE_BITS;
  private static final int AFTER_ED = 6 * STATE_BITS;
  private static final int AFTER_F0 = 7 * STATE_BITS;
  private static final int AFTER_F4 = 8 * STATE_BITS;

  private static final long[] TRANSITIONS = new long[256];

  static {
    addTransitions(ACCEPT, 0x00, 0x7F, ACCEPT);
    addTransitions(ACCEPT, 0xC2, 0xDF, EXPECT_1);
    addTransitions(ACCEPT, 0xE0, 0xE0, AFTER_E0);
    addTransitions(ACCEPT, 0xE1, 0xEC, EXPECT_2);
    addTransitions(ACCEPT, 0xED, 0xED, AFTER_ED);
    addTransitions(ACCEPT, 0xEE, 0xEF, EXPECT_2);
    addTransitions(ACCEPT, 0xF0, 0xF0, AFTER_F0);
    addTransitions(ACCEPT, 0xF1, 0xF3, EXPECT_3);
    addTransitions(ACCEPT, 0xF4, 0xF4, AFTER_F4);
    addTransitions(EXPECT_1, 0x80, 0xBF, ACCEPT);
    addTransitions(EXPECT_2, 0x80, 0xBF, EXPECT_1);
    addTransitions(EXPECT_3, 0x80, 0xBF, EXPECT_2);
    addTransitions(AFTER_E0, 0xA0, 0xBF, EXPECT_1); // a lower byte is an overlong encoding
    addTransitions(AFTER_ED, 0x80, 0x9F, EXPECT_1); // a higher byte encodes a surrogate
    addTransitions(AFTER_F0, 0x90, 0xBF, EXPECT_2); // lower is overlong
    addTransitions(AFTER_F4, 0x80, 0x8F, EXPECT_2); // a higher byte exceeds U+10FFFF
  }

  private Utf8Automaton() {}

  private static void addTransitions(int state, int firstByte, int lastByte, int nextState) {
    for (int value = firstByte; value <= lastByte; value++) {
      TRANSITIONS[value] |= (long) nextState << state;
    }
  }

  /** Only the low six bits of {@code state} are significant; the shift ignores the rest. */
  static long consumeByte(long state, long lowByte) {
    return TRANSITIONS[(int) lowByte & 0xFF] >>> state;
  }

  static long consumeWord(long initialState, long word) {
    long state = initialState;
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      state = consumeByte(state, word >>> shift);
    }
    return state;
  }

  /**
   * Whether 1 to 16 bytes of {@code array} are valid UTF-8, without a branch on the unpredictable
   * {@code length}. Reads the 8 bytes that end with the value, which must be within the array.
   */
  public static boolean isShortValid(Object array, long offset, int length) {
    int headLength = Math.min(length, Long.BYTES);
    long firstWord =
        Memory.getLong(array, offset + headLength - Long.BYTES) >>> (Long.SIZE - 8 * headLength);
    // Two shifts, because Java cannot shift a long by 64.
    int halfShift = 4 * (Long.BYTES - (length - headLength));
    long secondWord =
        Memory.getLong(array, offset + length - Long.BYTES) >>> halfShift >>> halfShift;
    return ((firstWord | secondWord) & SwarMasks.NON_ASCII) == 0
        || isAccepting(consumeWord(consumeWord(ACCEPT, firstWord), secondWord));
  }

  static boolean isAccepting(long state) {
    return (state & STATE_MASK) == ACCEPT;
  }

  /**
   * Returns the index of the first invalid or truncated sequence, or -1. Reads one byte per step.
   */
  public static long findFirstInvalid(@Nullable Object base, long offset, long length) {
    long state = ACCEPT;
    long sequenceStart = 0;
    for (long i = 0; i < length; i++) {
      state = consumeByte(state, Memory.getByte(base, offset + i));
      if (isAccepting(state)) {
        sequenceStart = i + 1;
      } else if ((state & STATE_MASK) == ERROR) {
        break;
      }
    }
    return sequenceStart == length ? -1 : sequenceStart;
  }
}
