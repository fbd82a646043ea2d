package io.arrowproof.formats;

import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.orc.OrcFileValidatorTest;
import io.arrowproof.formats.parquet.ParquetTestFiles;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.orc.CompressionKind;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileAuditTest {
  private static final AuditOptions FULL_OPTIONS = AuditOptions.at(FULL);

  /** More than 1 MiB, in ten row groups that each end with an invalid row. */
  private static final byte[] LARGE_PARQUET_FILE =
      ParquetTestFiles.writeParquet(
          "required binary v (STRING);",
          1000,
          options -> options.withRowGroupRowCountLimit(100).withDictionaryEncoding(false),
          (group, row) ->
              group.add(
                  "v",
                  Binary.fromConstantByteArray(
                      row % 100 == 99 ? AuditTestUtils.LATIN_1 : new byte[3000])));

  @ParameterizedTest
  @CsvSource({
    "a.csv, 'ORCID,name', CSV, ",
    "a.tsv, PAR1 PAR2 count, CSV, ",
    "README, ORCHESTRA, , unknown_format",
    "a.tar.gz, anything, , unknown_format",
    "a.parquet, <html>Access denied</html>, PARQUET, footer_corrupt",
    "a.orc, <html>, ORC, footer_corrupt",
    "a.avro, <html>, AVRO, footer_corrupt",
    "a.csv.zip, PK, CSV, unsupported",
    "a.csv, '', CSV, file_empty"
  })
  void detectsFormatFromNameWithoutMagicBytes(
      String fileName, String contents, Format expectedFormat, String expectedCode) {
    FileReport report =
        AuditTestUtils.runAudit(fileName, contents.getBytes(UTF_8), FULL_OPTIONS, Expected.NOTHING);
    assertThat(report.format()).isEqualTo(expectedFormat);
    assertThat(listFindings(report))
        .isEqualTo(expectedCode == null ? List.of() : List.of(expectedCode));
  }

  @Test
  void requestedFormatOverridesMagicBytesWhichOverrideName() {
    assertThat(
            AuditTestUtils.runAudit("a.csv", LARGE_PARQUET_FILE, FULL_OPTIONS, Expected.NOTHING)
                .format())
        .isEqualTo(Format.PARQUET);
    assertThat(
            listFindings(
                AuditTestUtils.runAudit(
                    "",
                    LARGE_PARQUET_FILE,
                    FULL_OPTIONS.withFormat(Format.AVRO),
                    Expected.NOTHING)))
        .containsExactly("footer_corrupt");
  }

  @Test
  void mergedRangeReportsEqualFullFileReport() {
    for (byte[] file :
        List.of(
            LARGE_PARQUET_FILE,
            OrcFileValidatorTest.writeFileWithViolations(CompressionKind.NONE))) {
      FileReport merged = new FileReport(null, null, List.of(), null, null);
      int rangeBytes = file.length / 7 + 1;
      for (int start = 6 * rangeBytes; start >= 0; start -= rangeBytes) {
        AuditOptions range = FULL_OPTIONS.withRange(start, start + rangeBytes);
        merged = merged.merge(AuditTestUtils.runAudit("", file, range, Expected.NOTHING));
      }
      assertThat(merged).isEqualTo(FileAudit.audit(file, FULL));
    }
    assertThat(
            listFindings(
                AuditTestUtils.runAudit(
                    "",
                    LARGE_PARQUET_FILE,
                    FULL_OPTIONS.withRange(
                        LARGE_PARQUET_FILE.length / 2, LARGE_PARQUET_FILE.length),
                    Expected.NOTHING)))
        .containsExactly("invalid_utf8 v @599 x5");
  }

  @Test
  void reportsMissingFile(@TempDir Path directory) {
    Input.Opener missingFile = () -> Input.of(directory.resolve("missing"));
    assertThat(
            listFindings(FileAudit.audit("missing", missingFile, FULL_OPTIONS, Expected.NOTHING)))
        .containsExactly("file_missing");
  }

  @Test
  void reportsStorageFailureAsIoErrorOnly() {
    byte[] avro =
        OrcAvroTestFiles.writeAvro(
            "{'name':'b','type':'bytes'}",
            "null",
            30,
            (out, row) -> out.writeBytes(new byte[99_999]));
    for (byte[] file : List.of(LARGE_PARQUET_FILE, avro)) {
      for (int successfulReadCount = 0; successfulReadCount < 3; successfulReadCount++) {
        Input failingInput = createFailingInput(successfulReadCount, Input.of(file));
        FileReport report = FileAudit.audit("", () -> failingInput, FULL_OPTIONS, Expected.NOTHING);
        assertThat(listFindings(report)).containsExactly("io_error");
      }
    }
  }

  @Test
  void reportsUnexpectedExceptionAsUncheckedInternalError() {
    // A list without an element is a caller's error, which must not be reported as corruption.
    SchemaField malformedList = SchemaField.of("v", ColumnType.LIST);
    byte[] file =
        ParquetTestFiles.writeParquet("repeated int32 v;", 1, (group, row) -> group.add("v", 1));

    FileReport report =
        AuditTestUtils.runAudit(
            "", file, FULL_OPTIONS, Expected.loadableInto(List.of(malformedList)));

    assertThat(listFindings(report)).containsExactly("internal_error");
    assertThat(report.status()).isEqualTo(FileReport.Status.UNCHECKED);
  }

  private static Input createFailingInput(int successfulReadCount, Input input) {
    return new Input() {
      private int readCount;

      @Override
      public long length() throws IOException {
        return input.length();
      }

      @Override
      public void readFully(long position, byte[] target, int offset, int length)
          throws IOException {
        if (readCount++ >= successfulReadCount) {
          throw new IOException("Connection reset");
        }
        input.readFully(position, target, offset, length);
      }

      @Override
      public void close() {}
    };
  }
}
