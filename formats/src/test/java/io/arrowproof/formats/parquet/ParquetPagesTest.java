package io.arrowproof.formats.parquet;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.parquet.ParquetTestFiles.editFooter;
import static io.arrowproof.formats.parquet.ParquetTestFiles.getFirstChunk;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static io.arrowproof.formats.parquet.RawParquetFiles.buildFile;
import static io.arrowproof.formats.parquet.RawParquetFiles.createDataPage;
import static io.arrowproof.formats.parquet.RawParquetFiles.parseHex;
import static org.apache.parquet.format.Encoding.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Finding;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.parquet.RawParquetFiles.Page;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.ColumnCryptoMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.EncryptionWithFooterKey;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetPagesTest {
  /** The definition levels 1, 0, 1. */
  private static final String LEVELS_WITH_NULL = "02000000 03 05 ";

  private static final byte[] STRING_FILE =
      writeParquet("required binary v (STRING);", 1, (group, row) -> group.add("v", "a"));
  private static final byte[] LIST_FILE =
      writeParquet("repeated boolean v;", 1, (group, row) -> {});
  private static final byte[] STRUCT_LIST_FILE =
      writeParquet(
          "repeated group v { required boolean a; required boolean b; }", 1, (group, row) -> {});

  private static Page createDictionaryPage(int entryCount, String body) {
    PageHeader header =
        new PageHeader(PageType.DICTIONARY_PAGE, parseHex(body).length, parseHex(body).length);
    return new Page(
        header.setDictionary_page_header(new DictionaryPageHeader(entryCount, PLAIN)),
        parseHex(body));
  }

  @Test
  void reportsTruncationAtEveryLength() {
    for (int length = 1; length < STRING_FILE.length; length++) {
      FileReport report =
          AuditTestUtils.runAudit(
              "a.parquet",
              Arrays.copyOf(STRING_FILE, length),
              AuditOptions.at(MINIMAL),
              Expected.NOTHING);
      assertThat(listFindings(report)).containsExactly("file_truncated");
    }
  }

  @Test
  void continuesAfterChecksumMismatch() {
    byte[] file =
        writeParquet(
            "required binary v (STRING);",
            30,
            options -> options.withDictionaryEncoding(false).withPageRowCountLimit(10),
            (group, row) -> group.add("v", "value " + (100 + row)));
    byte[] corruptFile =
        AuditTestUtils.replaceBytes(
            AuditTestUtils.replaceBytes(file, "e 104", "e 105"), "e 124", "e 125");
    assertThat(listFindings(corruptFile, FULL)).containsExactly("page_checksum v @0 x20");
  }

  @Test
  void reportsOutOfRangeAndOverlappingChunks() throws IOException {
    assertThat(
            listFindings(
                editFooter(
                    STRING_FILE,
                    footer -> getFirstChunk(footer).meta_data.total_compressed_size = 1L << 62),
                MINIMAL))
        .containsExactly("footer_corrupt v");
    assertThat(
            listFindings(
                editFooter(
                    STRUCT_LIST_FILE,
                    footer -> getFirstChunk(footer).meta_data.total_compressed_size++),
                MINIMAL))
        .containsExactly("footer_corrupt");
  }

  @Test
  void reportsRowCountMismatchAtDefault() throws IOException {
    byte[] file = editFooter(STRING_FILE, footer -> footer.num_rows = 2);
    assertThat(listFindings(file, MINIMAL)).isEmpty();
    assertThat(listFindings(file, DEFAULT)).containsExactly("row_count_mismatch");
    Page twoRowPage = createDataPage(3, PLAIN, "02000000 03 02 02000000 06 01 07");
    assertThat(listFindings(buildFile(LIST_FILE, 2, twoRowPage), FULL)).isEmpty();
    assertThat(listFindings(buildFile(LIST_FILE, 3, twoRowPage), FULL))
        .containsExactly("row_count_mismatch v.element");
  }

  @Test
  void reportsPagesBeyondDeclaredValueCount() throws IOException {
    Page singleValuePage = createDataPage(1, PLAIN, "01000000 61");
    byte[] file =
        editFooter(
            buildFile(STRING_FILE, 1, singleValuePage, singleValuePage),
            footer -> getFirstChunk(footer).meta_data.num_values = 1);
    assertThat(listFindings(file, FULL)).containsExactly("row_count_mismatch v");
  }

  @ParameterizedTest
  @CsvSource({
    "starts inside a row,      02000000 04 01 02000000 04 01 03",
    "continues an empty list,  02000000 03 02 02000000 03 02 01",
    "has a level too high,     02000000 04 00 02000000 04 02 03",
    "runs out of levels,       02000000 02 00 02000000 04 01 03",
    "runs out of values,       02000000 04 00 02000000 04 01"
  })
  void reportsCorruptListPage(String description, String body) throws IOException {
    assertThat(listFindings(buildFile(LIST_FILE, 2, createDataPage(2, PLAIN, body)), FULL))
        .as(description)
        .containsExactly("page_corrupt v.element @0");
  }

  @Test
  void reportsSiblingLeavesWithDifferentListLengths() throws IOException {
    Page longListFirstPage = createDataPage(3, PLAIN, "02000000 03 02 02000000 06 01 07");
    Page shortListFirstPage = createDataPage(3, PLAIN, "02000000 03 04 02000000 06 01 07");
    CompressionCodec uncompressed = CompressionCodec.UNCOMPRESSED;
    assertThat(
            listFindings(
                buildFile(
                    STRUCT_LIST_FILE,
                    2,
                    uncompressed,
                    List.of(List.of(shortListFirstPage), List.of(shortListFirstPage))),
                FULL))
        .isEmpty();
    assertThat(
            listFindings(
                buildFile(
                    STRUCT_LIST_FILE,
                    2,
                    uncompressed,
                    List.of(List.of(longListFirstPage), List.of(shortListFirstPage))),
                FULL))
        .containsExactly("page_corrupt v.element.b");
  }

  @Test
  void decodesBitPackedLevels() throws IOException {
    byte[] template =
        writeParquet("optional group g { optional binary v (STRING); }", 1, (group, row) -> {});
    // The levels 0, 1, 2, 0, 2 in two bits each, most significant bit first.
    Page page = createDataPage(5, PLAIN, "18 80 01000000 61 01000000 e9");
    page.header().data_page_header.definition_level_encoding = Encoding.BIT_PACKED;
    assertThat(listFindings(buildFile(template, 5, page), FULL))
        .containsExactly("invalid_utf8 g.v @4 x1");
  }

  @Test
  void reportsInvalidDictionaryEntryOnlyWhenReferenced() throws IOException {
    Page dictionaryPage = createDictionaryPage(3, "01000000 61 01000000 e9 01000000 62");
    Page validIndices = createDataPage(4, Encoding.RLE_DICTIONARY, "02 03 88 00");
    Page invalidIndices = createDataPage(4, Encoding.RLE_DICTIONARY, "02 03 74 00");
    assertThat(listFindings(buildFile(STRING_FILE, 4, dictionaryPage, validIndices), FULL))
        .isEmpty();
    assertThat(listFindings(buildFile(STRING_FILE, 4, dictionaryPage, invalidIndices), FULL))
        .containsExactlyInAnyOrder("dictionary_index v @2 x1", "invalid_utf8 v @1 x2");
    assertThat(listFindings(buildFile(STRING_FILE, 4, invalidIndices), FULL))
        .containsExactly("page_corrupt v @0 x4");
    assertThat(
            listFindings(
                buildFile(
                    STRING_FILE,
                    4,
                    createDictionaryPage(Integer.MAX_VALUE, "00000000"),
                    invalidIndices),
                FULL))
        .containsExactly("page_corrupt v @0");
  }

  @Test
  void excludesLengthPrefixFromUtf8Validation() throws IOException {
    Page page = createDataPage(2, PLAIN, "01000000 c3 a9000000" + "61".repeat(0xA9));
    assertThat(listFindings(buildFile(STRING_FILE, 2, page), FULL))
        .containsExactly("invalid_utf8 v @0 x1");
  }

  @Test
  void reportsCharacterSplitByDeltaLengths() throws IOException {
    Page page =
        createDataPage(2, Encoding.DELTA_LENGTH_BYTE_ARRAY, "8001 04 02 02 00 00000000 c3 a9");
    assertThat(listFindings(buildFile(STRING_FILE, 2, page), FULL))
        .containsExactly("invalid_utf8 v @0 x2");
  }

  @ParameterizedTest
  @CsvSource({
    "LZ4, 50 01000000 e9",
    "LZ4, 00000005 00000006 50 01000000 e9",
    "LZ4, 00000005 00000003 20 0100 00000004 30 0000 e9",
    "LZ4_RAW, 50 01000000 e9"
  })
  void decompressesEveryLz4Framing(CompressionCodec codec, String body) throws IOException {
    assertThat(listFindings(buildCompressedFile(codec, parseHex(body), 5), FULL))
        .containsExactly("invalid_utf8 v @0 x1");
  }

  @Test
  void decompressesConcatenatedGzipMembers() throws IOException {
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    for (String part : List.of("0100", "0000 e9")) {
      try (GZIPOutputStream member = new GZIPOutputStream(members)) {
        member.write(parseHex(part));
      }
    }
    assertThat(
            listFindings(
                buildCompressedFile(CompressionCodec.GZIP, members.toByteArray(), 5), FULL))
        .containsExactly("invalid_utf8 v @0 x1");
  }

  @ParameterizedTest
  @CsvSource({"SNAPPY, ffffffff07 00", "LZ4_RAW, 50 01000000 61", "ZSTD, 28b52ffd 20 00 01 0000"})
  void reportsOversizedDeclaredSizeWithoutAllocating(CompressionCodec codec, String body)
      throws IOException {
    assertThat(listFindings(buildCompressedFile(codec, parseHex(body), Integer.MAX_VALUE), FULL))
        .containsExactly("page_corrupt v @0 x1");
  }

  private static byte[] buildCompressedFile(
      CompressionCodec codec, byte[] body, int uncompressedSize) throws IOException {
    Page page = createDataPage(1, PLAIN, body);
    page.header().uncompressed_page_size = uncompressedSize;
    return buildFile(STRING_FILE, 1, codec, List.of(List.of(page)));
  }

  @Test
  void allowsUnderstatedChunkSizeOnlyForLegacyWriters() throws IOException {
    byte[] file =
        editFooter(
            STRING_FILE, footer -> getFirstChunk(footer).meta_data.total_compressed_size -= 3);
    assertThat(listFindings(file, FULL)).containsExactly("page_corrupt v @0");
    assertThat(listFindings(editFooter(file, footer -> footer.created_by = "parquet-mr"), FULL))
        .isEmpty();
  }

  @Test
  void reportsUnsupportedFeaturesAsUnchecked() throws IOException {
    byte[] encryptedColumnFile =
        editFooter(
            STRING_FILE,
            footer ->
                getFirstChunk(footer)
                    .setMeta_data(null)
                    .setCrypto_metadata(
                        ColumnCryptoMetaData.ENCRYPTION_WITH_FOOTER_KEY(
                            new EncryptionWithFooterKey())));
    byte[] brotliFile =
        editFooter(
            STRING_FILE, footer -> getFirstChunk(footer).meta_data.codec = CompressionCodec.BROTLI);
    // The page header's num_values and encoding. The encoding is replaced by an unassigned id.
    byte[] unknownEncodingFile =
        AuditTestUtils.replaceBytes(
            buildFile(STRING_FILE, 1, createDataPage(1, PLAIN, "00")),
            ",\25\2\25\0",
            ",\25\2\25\24");
    for (byte[] file :
        List.of(
            AuditTestUtils.replaceBytes(STRING_FILE, "PAR1", "PARE"),
            encryptedColumnFile,
            brotliFile,
            unknownEncodingFile)) {
      FileReport report = FileAudit.audit(file, FULL);
      assertThat(report.status()).isEqualTo(FileReport.Status.UNCHECKED);
      assertThat(listFindings(report)).singleElement().asString().startsWith("unsupported");
    }
  }

  @Test
  void rejectsNestingBeyondDepthLimit() {
    String nestedSchema =
        "optional group g { ".repeat(300) + "optional int32 v;" + " }".repeat(300);
    assertThat(listFindings(writeParquet(nestedSchema, 0, (group, row) -> {}), MINIMAL))
        .containsExactly("limit_exceeded");
  }

  @ParameterizedTest
  @CsvSource({
    "int32, PLAIN, 01000000 02000000, 01000000 02000000 03000000",
    "binary, PLAIN, 01000000 61 00000000, 01000000 61 00000000 00000000",
    "boolean, PLAIN, 01, 01 01",
    "boolean, RLE, 02000000 04 01, 02000000 06 01",
    "int32, DELTA_BINARY_PACKED, 8001 04 02 02 02 00000000, 8001 04 03 02 02 00000000",
    "binary, DELTA_LENGTH_BYTE_ARRAY, 8001 04 02 00 00 00000000, 8001 04 03 00 00 00000000",
    "binary, DELTA_BYTE_ARRAY, 8001 04 02 00 00 00000000 8001 04 02 00 00 00000000, 8001 04 03 00 00 00000000 8001 04 03 00 00 00000000",
    "float, BYTE_STREAM_SPLIT, 0000 0000 0000 0000, 000000 000000 000000 000000"
  })
  void reportsMoreValuesThanTheLevelsEncode(
      String type, Encoding encoding, String twoValues, String threeValues) throws IOException {
    byte[] template = writeParquet("optional " + type + " v;", 1, (group, row) -> {});
    assertThat(
            listFindings(
                buildFile(template, 3, createDataPage(3, encoding, LEVELS_WITH_NULL + twoValues)),
                FULL))
        .isEmpty();
    assertThat(
            listFindings(
                buildFile(template, 3, createDataPage(3, encoding, LEVELS_WITH_NULL + threeValues)),
                FULL))
        .containsExactly("page_corrupt v @0 x3");
  }

  @ParameterizedTest
  @CsvSource({
    "01 04 01, parquet-mr version 1.16.0, false",
    "01 06 01, parquet-mr version 1.16.0, true",
    "01 04 01 02 00, DuckDB, true",
    "01 03 02, parquet-mr version 1.16.0, false",
    "01 03 06, parquet-mr version 1.16.0, true",
    "01 03 06, DuckDB, false",
    "01 04 01 0000000000000000, fastparquet-python, false"
  })
  void distinguishesExcessDictionaryIndicesFromPadding(
      String indices, String writer, boolean isCorrupt) throws IOException {
    byte[] template = writeParquet("optional int32 v;", 1, (group, row) -> {});
    byte[] file =
        buildFile(
            template,
            3,
            createDictionaryPage(2, "07000000 08000000"),
            createDataPage(3, Encoding.RLE_DICTIONARY, LEVELS_WITH_NULL + indices));
    assertThat(listFindings(editFooter(file, footer -> footer.created_by = writer), FULL))
        .isEqualTo(isCorrupt ? List.of("page_corrupt v @0 x3") : List.of());
  }

  @Test
  void acceptsTrailingBytesOnlyFromFastparquet() throws IOException {
    byte[] file =
        buildFile(STRING_FILE, 1, createDataPage(1, PLAIN, "01000000 61 0000000000000000"));
    assertThat(listFindings(file, FULL)).containsExactly("page_corrupt v @0 x1");
    assertThat(
            listFindings(
                editFooter(
                    file, footer -> footer.created_by = "fastparquet-python version 2024.11.0"),
                FULL))
        .isEmpty();
  }

  @Test
  void reportsNullCountOfRequiredColumnAsCorruptData() throws IOException {
    byte[] file =
        editFooter(
            STRING_FILE, footer -> getFirstChunk(footer).meta_data.statistics.setNull_count(1));
    assertThat(listFindings(file, DEFAULT)).containsExactly("page_corrupt v");
    assertThat(listFindings(file, FULL)).containsExactly("page_corrupt v");
  }

  @Test
  void includesOffsetAndChecksumsInMessage() throws IOException {
    Page page = createDataPage(1, PLAIN, "01000000 61");
    CRC32 crc = new CRC32();
    crc.update(page.body());
    page.header().setCrc(0x9ae0daaf);
    assertThat(FileAudit.audit(buildFile(STRING_FILE, 1, page), FULL).findings())
        .extracting(Finding::message)
        .containsExactly(
            "page at offset 4: CRC-32 is 0x%08x, but the page header declares 0x9ae0daaf"
                .formatted(crc.getValue()));
  }
}
