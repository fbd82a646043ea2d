package io.arrowproof.formats;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Positional reads from a stored file. Used by one thread at a time. */
public interface Input extends Closeable {
  /**
   * Opens a file. A {@code FileNotFoundException} or {@code NoSuchFileException}, here or from a
   * read, is reported as {@code file_missing}; any other exception as {@code io_error}.
   */
  @FunctionalInterface
  interface Opener {
    Input open() throws IOException;
  }

  /** Returns the file length in bytes, as reported by the storage. */
  long length() throws IOException;

  /** Reads exactly {@code length} bytes into {@code target}, or throws. */
  void readFully(long position, byte[] target, int offset, int length) throws IOException;

  static Input of(byte[] bytes) {
    return new Input() {
      @Override
      public long length() {
        return bytes.length;
      }

      @Override
      public void readFully(long position, byte[] target, int offset, int length) {
        System.arraycopy(bytes, Math.toIntExact(position), target, offset, length);
      }

      @Override
      public void close() {}
    };
  }

  /** Opens a local file. */
  static Input of(Path path) throws IOException {
    FileChannel channel = FileChannel.open(path);
    return new Input() {
      @Override
      public long length() throws IOException {
        return channel.size();
      }

      @Override
      public void readFully(long position, byte[] target, int offset, int length)
          throws IOException {
        // The JDK copies through a native buffer of the read size, which should not exceed the CPU
        // cache.
        int maxReadBytes = 128 << 10;
        for (int totalBytesRead = 0; totalBytesRead < length; ) {
          ByteBuffer buffer =
              ByteBuffer.wrap(
                  target, offset + totalBytesRead, Math.min(maxReadBytes, length - totalBytesRead));
          int bytesRead = channel.read(buffer, position + totalBytesRead);
          if (bytesRead < 0) {
            throw new EOFException(
                "The file was truncated to " + channel.size() + " bytes during a read");
          }
          totalBytesRead += bytesRead;
        }
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }
}
