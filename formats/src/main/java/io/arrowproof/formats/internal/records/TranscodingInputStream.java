package io.arrowproof.formats.internal.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.io.CorruptFileException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Converts text to UTF-8. Throws for bytes that Spark would replace with U+FFFD. */
final class TranscodingInputStream extends InputStream {
  private final Reader reader;
  private final Charset charset;
  private final char[] characters = new char[16 << 10];
  private ByteBuffer encoded = ByteBuffer.allocate(0);
  private long characterCount;

  TranscodingInputStream(InputStream input, Charset charset) {
    this.reader = new InputStreamReader(input, charset.newDecoder());
    this.charset = charset;
  }

  @Override
  public int read() throws IOException {
    return encoded.hasRemaining() || transcodeChunk() ? encoded.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length > 0 && !encoded.hasRemaining() && !transcodeChunk()) {
      return -1;
    }
    int count = Math.min(length, encoded.remaining());
    encoded.get(target, offset, count);
    return count;
  }

  private boolean transcodeChunk() throws IOException {
    try {
      int count = reader.read(characters, 0, characters.length - 1);
      if (count <= 0) {
        return false;
      }
      if (Character.isHighSurrogate(characters[count - 1])) {
        count += Math.max(0, reader.read(characters, count, 1));
      }
      characterCount += count;
      encoded = UTF_8.encode(CharBuffer.wrap(characters, 0, count));
      return true;
    } catch (CharacterCodingException e) {
      String message =
          "expected %s but found an invalid sequence after character %d"
              .formatted(charset, characterCount);
      throw new CorruptFileException(
          Finding.of(Code.INVALID_UTF8, message)
              .withHint("Set the reader's encoding option to the file's actual charset."));
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
