package io.arrowproof.formats.text;

import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileReport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class TextFileValidatorTest {
  private static final byte[] LATIN_1_LINES =
      "id,name\n1,café\n2,tea\n3,crème brûlée".getBytes(ISO_8859_1);

  private static FileReport runStrictAudit(String fileName, byte[] file) {
    return AuditTestUtils.runAudit(fileName, file, AuditOptions.at(Level.STRICT), Expected.NOTHING);
  }

  public static byte[] compressText(String codec, byte[] text) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    SnappyCodec hadoopCodec = new SnappyCodec();
    hadoopCodec.setConf(new Configuration(false));
    try (OutputStream out =
        codec.equals("hadoop")
            ? hadoopCodec.createOutputStream(file)
            : new CompressorStreamFactory().createCompressorOutputStream(codec, file)) {
      out.write(text);
    }
    return file.toByteArray();
  }

  @Test
  void reportsFirstInvalidLineAndCountsEachLineOnce() {
    FileReport report = runStrictAudit("a.csv", LATIN_1_LINES);
    assertThat(listFindings(report)).containsExactly("invalid_utf8 @1 x2");
    assertThat(report.findings().get(0).message()).endsWith("at byte 5 of line 2");
    assertThat(report.rowCount()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void bufferBoundaryNeverSplitsCharacterOrCrlf(String lineEnd) {
    for (int prefixLength = 0; prefixLength < 10; prefixLength++) {
      String text = "\uFEFF" + "x".repeat(prefixLength) + ("🙂日" + lineEnd).repeat(20_000);
      FileReport validReport = runStrictAudit("a.txt", text.getBytes(UTF_8));
      assertThat(validReport.findings()).isEmpty();
      assertThat(validReport.rowCount()).isEqualTo(20_000);
      assertThat(listFindings(runStrictAudit("a.txt", (text + "\uFFFD").getBytes(UTF_8))))
          .containsExactly("replacement_character @20000 x1");
    }
  }

  @Test
  void countsLineLongerThanBufferOnce() {
    FileReport report =
        runStrictAudit("a.txt", ("x".repeat(100_000) + "é".repeat(200_000)).getBytes(ISO_8859_1));
    assertThat(listFindings(report)).containsExactly("invalid_utf8 @0 x1");
    assertThat(report.findings().get(0).message()).endsWith("at byte 100000 of line 1");
  }

  @Test
  void detectsUtf16FromByteOrderMark() {
    assertThat(runStrictAudit("a.csv", "id\n1\n".getBytes(UTF_16)).findings().get(0).message())
        .contains("UTF-16");
  }

  @ParameterizedTest
  @CsvSource({"gz, gz", "bzip2, bz2", "zstd, zst", "deflate, deflate", "hadoop, snappy"})
  void readsCompressedTextAndDetectsTruncation(String codec, String extension) throws IOException {
    byte[] file = compressText(codec, LATIN_1_LINES);
    assertThat(listFindings(runStrictAudit("A.CSV." + extension, file)))
        .containsExactly("invalid_utf8 @1 x2");
    assertThat(
            listFindings(
                runStrictAudit("a.csv." + extension, Arrays.copyOf(file, file.length - 3))))
        .containsExactly("file_truncated");
    assertThat(runStrictAudit("a.csv." + extension, LATIN_1_LINES).status())
        .isEqualTo(FileReport.Status.INVALID);
  }

  @ParameterizedTest
  @CsvSource({"xz, xz", "lz4-framed, lz4"})
  void reportsCodecThatSparkMisreadsAndStillValidatesText(String codec, String extension)
      throws IOException {
    String fileName = "a.csv." + extension;
    byte[] validFile = compressText(codec, "id\n1\n".getBytes(UTF_8));

    assertThat(runStrictAudit(fileName, validFile).status()).isEqualTo(FileReport.Status.UNCHECKED);
    assertThat(listFindings(runStrictAudit(fileName, compressText(codec, LATIN_1_LINES))))
        .containsExactly("unsupported", "invalid_utf8 @1 x2");
    assertThat(
            listFindings(runStrictAudit(fileName, Arrays.copyOf(validFile, validFile.length - 3))))
        .containsExactly("unsupported", "file_truncated");
  }

  @Test
  void reportsXzDictionaryOverLimitAsUnchecked() throws IOException {
    byte[] file = compressText("xz", "id\n".getBytes(UTF_8));
    // The block header at offset 12 has the LZMA2 dictionary size in byte 4; 36 means 1 GiB.
    file[16] = 36;
    CRC32 checksum = new CRC32();
    checksum.update(file, 12, 8);
    ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).putInt(20, (int) checksum.getValue());

    FileReport report = runStrictAudit("a.csv.xz", file);

    assertThat(listFindings(report)).containsExactly("unsupported", "limit_exceeded");
    assertThat(report.status()).isEqualTo(FileReport.Status.UNCHECKED);
  }

  @Test
  void reportsNulAndDoubleEncodingOnlyAtStrict() {
    byte[] file = "a\nb\0c\nZÃ¼rich\n".getBytes(UTF_8);

    assertThat(listFindings(runStrictAudit("a.csv", file)))
        .containsExactly("nul_character @1 x1", "double_encoded_utf8 @2 x1");
    assertThat(
            AuditTestUtils.runAudit("a.csv", file, AuditOptions.at(Level.FULL), Expected.NOTHING)
                .findings())
        .isEmpty();
  }

  @Test
  void detectsDoubleEncodingAcrossBufferBoundary() {
    for (int prefixLength = 65_528; prefixLength < 65_538; prefixLength++) {
      byte[] file = ("x".repeat(prefixLength) + "Ã¼rich").getBytes(UTF_8);
      assertThat(listFindings(runStrictAudit("a.csv", file)))
          .containsExactly("double_encoded_utf8 @0 x1");
    }
  }

  @Test
  void suggestsNoEncodingForFileThatAlsoContainsValidUtf8() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(("Zürich\n" + "x\n".repeat(100_000)).getBytes(UTF_8));
    file.write(LATIN_1_LINES);

    assertThat(runStrictAudit("a.txt", file.toByteArray()).findings().get(0).hint())
        .contains("also contains valid non-ASCII UTF-8")
        .doesNotContain("encoding=");
  }

  @Test
  void suggestsExtensionForCompressedFileWithoutOne() throws IOException {
    FileReport report =
        AuditTestUtils.runAudit(
            "a.csv",
            compressText("gz", LATIN_1_LINES),
            AuditOptions.at(Level.FULL),
            Expected.NOTHING);

    assertThat(report.findings().get(0).hint()).contains("Append .gz");
  }

  @Test
  void readsEveryMemberOfAGzipFile() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(compressText("gz", "first\n".getBytes(UTF_8)));
    file.write(compressText("gz", LATIN_1_LINES));
    assertThat(listFindings(runStrictAudit("a.csv.gz", file.toByteArray())))
        .containsExactly("invalid_utf8 @2 x2");
  }
}
