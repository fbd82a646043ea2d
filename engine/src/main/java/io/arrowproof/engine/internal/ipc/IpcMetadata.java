package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** Helpers for reading the metadata of messages and footers. */
final class IpcMetadata {
  private IpcMetadata() {}

  /** Reads a range that the caller has checked against the input's length. */
  static ByteBuffer readBytes(IpcInput input, long position, int length) throws IOException {
    IpcLimits.checkMetadataSize(length);
    byte[] bytes = new byte[length];
    input.readFully(position, bytes, length);
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Decodes a string of verified metadata; returns an empty string if {@code bytes} is null. */
  static String decodeString(@Nullable ByteBuffer bytes) {
    try {
      return bytes == null ? "" : StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw createCorruptionError("field names and time zones in UTF-8", "an invalid sequence");
    }
  }

  static void checkVersion(short version) {
    if (version < MetadataVersion.V4 || version > MetadataVersion.V5) {
      throw new InvalidDataException(
          Code.UNSUPPORTED, "expected metadata version V4 or V5 but found V" + (version + 1));
    }
  }

  static InvalidDataException createCorruptionError(String expected, Object actual) {
    return new InvalidDataException(
        Code.IPC_CORRUPT, "expected " + expected + " but found " + actual);
  }
}
