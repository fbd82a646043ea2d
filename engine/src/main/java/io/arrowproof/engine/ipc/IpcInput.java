package io.arrowproof.engine.ipc;

import java.io.IOException;

/** A random-access input of known length. */
public interface IpcInput {
  long length() throws IOException;

  /**
   * Reads {@code length} bytes at {@code position} into {@code target}. The range is always in
   * bounds.
   */
  void readFully(long position, byte[] target, int length) throws IOException;

  static IpcInput of(byte[] bytes) {
    return new IpcInput() {
      @Override
      public long length() {
        return bytes.length;
      }

      @Override
      public void readFully(long position, byte[] target, int length) {
        System.arraycopy(bytes, Math.toIntExact(position), target, 0, length);
      }
    };
  }
}
