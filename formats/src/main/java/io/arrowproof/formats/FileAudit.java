package io.arrowproof.formats;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.arrow.ArrowFileValidator;
import io.arrowproof.formats.avro.AvroFileValidator;
import io.arrowproof.formats.csv.CsvFormat;
import io.arrowproof.formats.internal.audit.AuditScope;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.io.FailureTrackingInput;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.records.RecordFileValidator;
import io.arrowproof.formats.json.JsonFormat;
import io.arrowproof.formats.orc.OrcFileValidator;
import io.arrowproof.formats.parquet.ParquetFileValidator;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ManifestFileMetrics;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.text.TextFileValidator;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Audits one stored file. An invalid or unreadable file yields findings, never an exception. */
public final class FileAudit {
  /** A file up to this size is fetched in one read, because request latency dominates. */
  private static final int MAX_PREFETCH_BYTES_FOR_METADATA = 64 << 10;

  private static final int MAX_PREFETCH_BYTES_FOR_VALUES = 1 << 20;

  private FileAudit() {}

  /** Audits a file in memory, detecting its format from its magic bytes. */
  public static FileReport audit(byte[] file, Level level) {
    return audit("", () -> Input.of(file), AuditOptions.at(level), Expected.NOTHING);
  }

  /**
   * Opens, audits and closes a file.
   *
   * @param name the file's name or path, whose extension identifies text and its compression
   */
  public static FileReport audit(
      String name, Input.Opener file, AuditOptions options, Expected expected) {
    try (Input input = file.open()) {
      long length = input.length();
      int maxPrefetchBytes =
          options.level().includes(Level.FULL)
              ? MAX_PREFETCH_BYTES_FOR_VALUES
              : MAX_PREFETCH_BYTES_FOR_METADATA;
      Input source = input;
      if (length > 0 && length <= maxPrefetchBytes) {
        byte[] contents = new byte[(int) length];
        input.readFully(0, contents, 0, contents.length);
        source = Input.of(contents);
      }
      FailureTrackingInput trackedInput = new FailureTrackingInput(source::readFully, length);
      Long manifestLength = expected.manifest().length();
      return length > 0 && manifestLength != null && manifestLength != length
          ? reportLengthMismatch(name, trackedInput, options, expected.manifest())
          : validateFile(name, trackedInput, options, expected);
    } catch (IOException | RuntimeException e) {
      return createStorageErrorReport(getPresumedFormat(name, options), e);
    }
  }

  private static FileReport validateFile(
      String name, FailureTrackingInput input, AuditOptions options, Expected expected) {
    FileAuditContext context =
        new FileAuditContext(
            name, input, createScope(options, expected), expected.table(), expected.manifest());
    context.setFormat(getPresumedFormat(name, options));
    try {
      runValidator(context, options.format());
    } catch (InvalidDataException e) {
      e.findings().forEach(context::addFinding);
    } catch (IOException | RuntimeException e) {
      context.addInternalError(e);
    } catch (OutOfMemoryError | StackOverflowError e) {
      context.addFinding(
          Code.LIMIT_EXCEEDED, null, "the file exceeds the JVM's heap or stack: " + e);
    } catch (LinkageError e) {
      context.addFinding(
          Code.UNSUPPORTED, null, "a library for the format is missing from the class path: " + e);
    }
    Format format = context.getFormat();
    ReaderOptions readOptions = context.getReadOptions();
    FileReport report =
        new FileReport(
            format,
            context.getRowCount(),
            context.collectFindings(),
            context.getWriter(),
            context.getSchema(),
            readOptions == null ? null : readOptions.toSparkOptions());
    Exception failure = context.getStorageFailure();
    return failure == null ? report : report.merge(createStorageErrorReport(format, failure));
  }

  /** A NaN count cannot be verified per range, so the first range then covers the entire file. */
  private static AuditScope createScope(AuditOptions options, Expected expected) {
    long end = options.end();
    if (expected.manifest().hasNonZeroNanCount()) {
      end = options.start() == 0 ? Long.MAX_VALUE : options.start();
    }
    return new AuditScope(
        options.level(), options.ignored(), options.start(), end, options.readerOptions());
  }

  private static void runValidator(FileAuditContext context, @Nullable Format requestedFormat)
      throws IOException {
    if (context.getLength() == 0) {
      throw FormatErrors.of(Code.FILE_EMPTY, "the file length is 0 bytes");
    }
    Format format =
        requestedFormat != null ? requestedFormat : FormatDetector.detectFormat(context);
    context.setFormat(format);
    if (format == null) {
      throw FormatErrors.of(
          Code.UNKNOWN_FORMAT,
          "the file has neither the magic bytes of Arrow, Parquet, ORC or Avro nor a known extension");
    }
    if (format == Format.PARQUET
        || format.hasTextRecords()
        || context.getScope().rangeStart() == 0) {
      createValidator(format).validateFile(context);
      context.validateTotals();
    }
  }

  private static FormatValidator createValidator(Format format) {
    return switch (format) {
      case ARROW -> new ArrowFileValidator();
      case PARQUET -> new ParquetFileValidator();
      case ORC -> new OrcFileValidator();
      case AVRO -> new AvroFileValidator();
      case CSV -> new RecordFileValidator(new CsvFormat());
      case JSON -> new RecordFileValidator(new JsonFormat());
      case TEXT -> new TextFileValidator();
    };
  }

  /** A table's reader locates the footer by the manifest's length, so no other check applies. */
  private static FileReport reportLengthMismatch(
      String name, FailureTrackingInput input, AuditOptions options, ManifestFileMetrics manifest) {
    long manifestLength = Objects.requireNonNull(manifest.length());
    Format format = getPresumedFormat(name, options);
    Code code = Code.MANIFEST_MISMATCH;
    if (input.getLength() < manifestLength) {
      FileReport report =
          validateFile(
              name,
              input,
              AuditOptions.at(Level.DEFAULT).withFormat(options.format()),
              Expected.NOTHING);
      if (input.getFailure() != null) {
        return report;
      }
      // An Avro file that is truncated between two blocks is well-formed, but has fewer rows.
      boolean isComplete =
          report.rowCount() != null
              && (manifest.rowCount() == null || manifest.rowCount().equals(report.rowCount()));
      code = isComplete ? code : Code.FILE_TRUNCATED;
    }
    String message =
        "manifest file_size_in_bytes is %d, but the file has %d bytes"
            .formatted(manifestLength, input.getLength());
    return new FileReport(format, null, List.of(Finding.of(code, message)), null, null);
  }

  private static @Nullable Format getPresumedFormat(String name, AuditOptions options) {
    return options.format() != null ? options.format() : FormatDetector.detectFormatFromName(name);
  }

  private static FileReport createStorageErrorReport(@Nullable Format format, Exception failure) {
    // The JDK also throws FileNotFoundException when read permission is denied.
    boolean isMissing =
        failure instanceof NoSuchFileException
            || (failure instanceof FileNotFoundException
                && !String.valueOf(failure.getMessage()).endsWith("(Permission denied)"));
    Finding finding =
        isMissing
            ? Finding.of(Code.FILE_MISSING, "the file does not exist")
            : Finding.of(Code.IO_ERROR, "cannot read the file: " + failure);
    return new FileReport(format, null, List.of(finding), null, null);
  }
}
