package io.arrowproof.formats.arrow;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.internal.array.ArrayValidator;
import io.arrowproof.engine.internal.ipc.IpcValidator;
import io.arrowproof.engine.ipc.IpcInput;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.io.FormatErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;

/** Validates Arrow IPC files and streams, including Feather v2, with the engine. */
public final class ArrowFileValidator implements FormatValidator {
  /**
   * These codes can stop the reader before the last batch, in which case the row count is unknown.
   */
  private static final Set<Code> TERMINAL_CODES =
      EnumSet.of(
          Code.IPC_TRUNCATED,
          Code.IPC_CORRUPT,
          Code.FILE_TRUNCATED,
          Code.FOOTER_CORRUPT,
          Code.INVALID_TYPE,
          Code.CHILD_COUNT,
          Code.DICTIONARY_MISSING,
          Code.LENGTH_OVERFLOW,
          Code.UNSUPPORTED,
          Code.LIMIT_EXCEEDED);

  /**
   * Whether {@code header} has the framing from before Arrow 0.15: no continuation marker, a
   * metadata length that ends at a multiple of 8, and a root table offset within that length.
   */
  public static boolean hasLegacyFraming(byte[] header, long fileLength) {
    if (header.length < Long.BYTES) {
      return false;
    }
    ByteBuffer buffer = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN);
    int metadataLength = buffer.getInt();
    int rootTableOffset = buffer.getInt();
    return metadataLength % Long.BYTES == Integer.BYTES
        && metadataLength < fileLength
        && rootTableOffset >= Integer.BYTES
        && rootTableOffset < Math.min(metadataLength, Byte.MAX_VALUE);
  }

  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    if (new String(context.readHeader(), StandardCharsets.ISO_8859_1).startsWith("FEA1")) {
      throw FormatErrors.of(
          Code.UNSUPPORTED, "the file is Feather v1; only Arrow IPC and Feather v2 are supported");
    }
    // The context applies the ignore list, because it has the table's column names.
    ArrayValidator arrayValidator = new ArrayValidator(context.getScope().level(), Ignored.NOTHING);
    Report report =
        IpcValidator.validateInput(
            toIpcInput(context),
            arrayValidator,
            schema -> new ArrowSchemaAdapter(context).adaptSchema(schema));
    report.findings().forEach(context::addFinding);
    if (report.findings().stream().map(Finding::code).noneMatch(TERMINAL_CODES::contains)) {
      context.setRowCount(report.rowCount());
    }
  }

  private static IpcInput toIpcInput(FileAuditContext context) {
    return new IpcInput() {
      @Override
      public long length() {
        return context.getLength();
      }

      @Override
      public void readFully(long position, byte[] target, int length) throws IOException {
        context.getInput().readFully(position, target, 0, length);
      }
    };
  }
}
