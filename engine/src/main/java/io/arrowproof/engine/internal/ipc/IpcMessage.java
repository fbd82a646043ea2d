package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * An encapsulated message and the location of its body, which is verified to be within the input.
 *
 * @param header null for the end-of-stream marker
 */
record IpcMessage(@Nullable IpcMessageHeader header, long bodyStart, long bodyLength) {
  private static final int CONTINUATION_MARKER = -1;

  /** Reads the message at {@code position}, which must end at or before {@code end}. */
  static IpcMessage readMessage(IpcInput input, long position, long end) throws IOException {
    int metadataLength = readInt(input, position, end);
    long start = position + Integer.BYTES;
    // Before Arrow 0.15, no continuation marker preceded the length.
    if (metadataLength == CONTINUATION_MARKER) {
      metadataLength = readInt(input, start, end);
      start += Integer.BYTES;
    }
    if (metadataLength == 0) {
      return new IpcMessage(null, start, 0);
    }
    requireAvailable(metadataLength, start, end, "metadata");
    ByteBuffer metadata = IpcMetadata.readBytes(input, start, metadataLength);
    long bodyStart = start + metadataLength;
    new FlatBuffersVerifier(metadata, Code.IPC_CORRUPT).verifyMessage();
    Message message = Message.getRootAsMessage(metadata);
    requireAvailable(message.bodyLength(), bodyStart, end, "body");
    return new IpcMessage(IpcMessageHeader.of(message), bodyStart, message.bodyLength());
  }

  long getEndOffset() {
    return bodyStart + bodyLength;
  }

  private static int readInt(IpcInput input, long position, long end) throws IOException {
    requireAvailable(Integer.BYTES, position, end, "message length");
    return IpcMetadata.readBytes(input, position, Integer.BYTES).getInt(0);
  }

  private static void requireAvailable(
      long byteCount, long position, long end, String description) {
    if (byteCount < 0) {
      throw IpcMetadata.createCorruptionError(
          "0 or more bytes of " + description + " at byte " + position, byteCount);
    }
    if (byteCount > end - position) {
      throw new InvalidDataException(
          Code.IPC_TRUNCATED,
          "expected %d bytes of %s at byte %d but found %d"
              .formatted(byteCount, description, position, end - position));
    }
  }
}
