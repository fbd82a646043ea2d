package io.arrowproof.formats.parquet;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.AuditTestUtils.replaceBytes;
import static io.arrowproof.formats.parquet.ParquetTestFiles.editPageIndex;
import static io.arrowproof.formats.parquet.ParquetTestFiles.getFirstChunk;
import static io.arrowproof.formats.parquet.ParquetTestFiles.toLittleEndian;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.formats.AuditTestUtils;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetStatisticsTest {
  /** Writes three pages of 100 rows with the values 0-9, 10-19 and 20-29. Row 150 is null. */
  private static byte[] writeThreePageFile(boolean useDictionary) {
    return writeParquet(
        "optional int32 v;",
        300,
        options -> options.withDictionaryEncoding(useDictionary).withPageRowCountLimit(100),
        (group, row) -> {
          if (row != 150) {
            group.add("v", row / 10);
          }
        });
  }

  private static byte[] replaceStatistics(byte[] file, Statistics statistics) throws IOException {
    return ParquetTestFiles.editFooter(
        file, footer -> getFirstChunk(footer).meta_data.setStatistics(statistics));
  }

  private static Statistics createBounds(byte[] min, byte[] max) {
    return new Statistics().setMin_value(min).setMax_value(max);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsRowsOutsideChunkBounds(boolean useDictionary) throws IOException {
    byte[] file = writeThreePageFile(useDictionary);
    assertThat(
            listFindings(
                replaceStatistics(file, createBounds(toLittleEndian(-5), toLittleEndian(99))),
                FULL))
        .isEmpty();
    assertThat(
            listFindings(
                replaceStatistics(file, createBounds(toLittleEndian(1), toLittleEndian(27))), FULL))
        .containsExactly("statistics_mismatch v @0 x30");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsRowsOutsidePageBounds(boolean useDictionary) throws IOException {
    byte[] file =
        editPageIndex(
            writeThreePageFile(useDictionary),
            index -> index.max_values.set(1, ByteBuffer.wrap(toLittleEndian(18))),
            offsets -> {});
    assertThat(listFindings(file, FULL)).containsExactly("statistics_mismatch v @190 x10");
  }

  @Test
  void reportsInvertedBoundsWithoutReadingPages() throws IOException {
    byte[] file =
        replaceStatistics(
            writeThreePageFile(false), createBounds(toLittleEndian(29), toLittleEndian(0)));
    assertThat(listFindings(file, DEFAULT)).containsExactly("statistics_mismatch v");
  }

  @Test
  void reportsInexactTopLevelNullCount() throws IOException {
    assertThat(
            listFindings(
                replaceStatistics(writeThreePageFile(false), new Statistics().setNull_count(2)),
                FULL))
        .containsExactly("statistics_mismatch v");
  }

  @Test
  void reportsPageIndexThatPrunesMatchingRows() throws IOException {
    byte[] file = writeThreePageFile(false);
    for (Consumer<ColumnIndex> editor :
        List.<Consumer<ColumnIndex>>of(
            index -> index.null_pages.set(2, true),
            index -> index.null_counts.set(1, 0L),
            index -> index.null_counts.set(1, 100L),
            index -> index.min_values.remove(0),
            index -> index.setBoundary_order(BoundaryOrder.DESCENDING))) {
      assertThat(listFindings(editPageIndex(file, editor, offsets -> {}), FULL))
          .containsExactly("statistics_mismatch v");
    }
    for (Consumer<OffsetIndex> editor :
        List.<Consumer<OffsetIndex>>of(
            offsets -> offsets.page_locations.get(1).first_row_index++,
            offsets -> offsets.page_locations.get(1).offset++,
            offsets -> offsets.page_locations.get(2).compressed_page_size--)) {
      assertThat(listFindings(editPageIndex(file, index -> {}, editor), FULL))
          .containsExactly("statistics_mismatch v");
    }
  }

  @Test
  void acceptsInexactPageNullCountThatDoesNotAffectPruning() throws IOException {
    byte[] file =
        editPageIndex(
            writeThreePageFile(false),
            index -> index.setNull_counts(List.of(1L, 1L, 1L)),
            offsets -> {});
    assertThat(listFindings(file, FULL)).isEmpty();
  }

  @Test
  void acceptsNanAndSignedZeroWithinBounds() throws IOException {
    float[] values = {Float.NaN, -0f, 0f};
    byte[] file = writeParquet("required float v;", 3, (group, row) -> group.add("v", values[row]));
    byte[] zero = toLittleEndian(0);
    byte[] nan = toLittleEndian(Float.floatToIntBits(Float.NaN));
    byte[] one = toLittleEndian(Float.floatToIntBits(1));
    assertThat(listFindings(replaceStatistics(file, createBounds(zero, zero)), FULL)).isEmpty();
    assertThat(listFindings(replaceStatistics(file, createBounds(nan, nan)), FULL)).isEmpty();
    assertThat(listFindings(replaceStatistics(file, createBounds(one, nan)), FULL))
        .containsExactly("statistics_mismatch v @1 x2");
  }

  @Test
  void comparesStringsUnsignedAndAcceptsTruncatedBounds() throws IOException {
    byte[] file =
        writeParquet(
            "required binary v (STRING);",
            2,
            (group, row) -> group.add("v", row == 0 ? "apple" : "école"));
    byte[] asciiValue = "apple".getBytes(UTF_8);
    byte[] nonAsciiValue = "école".getBytes(UTF_8);
    assertThat(
            listFindings(
                replaceStatistics(file, createBounds("a".getBytes(UTF_8), "éd".getBytes(UTF_8))),
                FULL))
        .isEmpty();
    assertThat(
            listFindings(
                replaceStatistics(file, createBounds(asciiValue, "éc".getBytes(UTF_8))), FULL))
        .containsExactly("statistics_mismatch v @1 x1");
    assertThat(
            listFindings(
                replaceStatistics(file, new Statistics().setMin(nonAsciiValue).setMax(asciiValue)),
                FULL))
        .isEmpty();
  }

  @Test
  void appliesLegacyMinMaxOnlyToSignedNumbers() throws IOException {
    Statistics legacyStatistics =
        new Statistics().setMin(toLittleEndian(-1)).setMax(toLittleEndian(0));
    byte[] signedFile =
        writeParquet("required int32 v;", 2, (group, row) -> group.add("v", 2 * row - 1));
    byte[] unsignedFile =
        writeParquet(
            "required int32 v (INTEGER(32,false));",
            2,
            (group, row) -> group.add("v", 2 * row - 1));
    assertThat(listFindings(replaceStatistics(signedFile, legacyStatistics), FULL))
        .containsExactly("statistics_mismatch v @1 x1");
    assertThat(listFindings(replaceStatistics(unsignedFile, legacyStatistics), FULL)).isEmpty();
  }

  @Test
  void reportsEncodingStatsThatOmitPlainPages() throws IOException {
    byte[] file =
        writeParquet(
            "required int32 v;",
            400,
            options -> options.withPageRowCountLimit(100).withDictionaryPageSize(64),
            (group, row) -> group.add("v", row < 200 ? row % 2 : row));
    assertThat(listFindings(file, FULL)).isEmpty();
    byte[] editedFile =
        ParquetTestFiles.editFooter(
            file,
            footer ->
                getFirstChunk(footer)
                    .meta_data
                    .encoding_stats
                    .removeIf(pageStats -> pageStats.encoding == Encoding.PLAIN));
    assertThat(listFindings(editedFile, FULL)).containsExactly("statistics_mismatch v");
  }

  @Test
  void reportsValuesMissingFromBloomFilter() throws IOException {
    byte[] file =
        writeParquet(
            "required int32 v; required binary s; required float f;"
                + " required fixed_len_byte_array(2) d (DECIMAL(4,0));",
            90,
            options ->
                options
                    .withDictionaryEncoding(false)
                    .withBloomFilterEnabled(true)
                    .withMaxBloomFilterBytes(64),
            (group, row) -> {
              group.append("v", row % 3).append("s", "é" + row % 3).append("f", row % 3 / 7f);
              group.append("d", Binary.fromConstantByteArray(new byte[] {-1, (byte) (row % 3)}));
            });
    assertThat(listFindings(file, FULL)).isEmpty();
    ColumnMetaData chunk = getFirstChunk(ParquetTestFiles.readFooter(file)).meta_data;
    int endOffset = (int) chunk.bloom_filter_offset + chunk.bloom_filter_length;
    Arrays.fill(file, endOffset - 64, endOffset, (byte) 0);
    assertThat(listFindings(file, FULL)).containsExactly("statistics_mismatch v @0 x90");
  }

  @Test
  void reportsRowGroupWithMidpointOutsideFile() throws IOException {
    byte[] file = writeThreePageFile(false);
    byte[] editedFile =
        ParquetTestFiles.editFooter(
            file, footer -> footer.row_groups.get(0).setTotal_compressed_size(3L * file.length));
    assertThat(listFindings(editedFile, DEFAULT)).containsExactly("footer_corrupt");
  }

  @Test
  void reportsUnknownFooterEncodingAsUnsupported() throws IOException {
    byte[] editedFile =
        ParquetTestFiles.editFooter(
            writeThreePageFile(false),
            footer -> getFirstChunk(footer).meta_data.encoding_stats.get(0).setCount(61));
    assertThat(
            listFindings(AuditTestUtils.replaceBytes(editedFile, "\25\0\25z", "\25P\25z"), DEFAULT))
        .containsExactly("unsupported");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reportsInexactBoundOnlyIfFlaggedExact(boolean useDictionary) throws IOException {
    byte[] file = writeThreePageFile(useDictionary);
    Statistics exactBounds = createBounds(toLittleEndian(0), toLittleEndian(29));
    Statistics inexactMaxBounds =
        createBounds(toLittleEndian(0), toLittleEndian(30)).setIs_min_value_exact(true);
    Statistics inexactMinBounds =
        createBounds(toLittleEndian(-1), toLittleEndian(29)).setIs_min_value_exact(true);
    assertThat(
            listFindings(
                replaceStatistics(
                    file, exactBounds.setIs_min_value_exact(true).setIs_max_value_exact(true)),
                FULL))
        .isEmpty();
    assertThat(
            listFindings(
                replaceStatistics(file, inexactMaxBounds.setIs_max_value_exact(false)), FULL))
        .isEmpty();
    assertThat(
            listFindings(
                replaceStatistics(file, inexactMaxBounds.setIs_max_value_exact(true)), FULL))
        .containsExactly("statistics_mismatch v");
    assertThat(listFindings(replaceStatistics(file, inexactMinBounds), FULL))
        .containsExactly("statistics_mismatch v");
  }

  @ParameterizedTest
  @CsvSource({
    "b, false",
    "a, true",
    "a common prefix 1 and suffix, false",
    "a common prefix 0 and suffix, true"
  })
  void comparesEveryByteOfExactStringBound(String bound, boolean isInexact) throws IOException {
    String value = bound.length() == 1 ? "b" : "a common prefix 1 and suffix";
    byte[] file =
        writeParquet(
            "required binary v (STRING);",
            5000,
            options -> options.withDictionaryEncoding(false),
            (group, row) -> group.add("v", row == 4500 ? value : "m" + row));
    Statistics statistics =
        new Statistics().setMin_value(bound.getBytes(UTF_8)).setIs_min_value_exact(true);
    assertThat(listFindings(replaceStatistics(file, statistics), FULL)).hasSize(isInexact ? 1 : 0);
  }

  private static byte[] writeFileWithOneNan(boolean useDictionary) {
    return writeParquet(
        "required float v;",
        40,
        options -> options.withDictionaryEncoding(useDictionary),
        (group, row) -> group.add("v", row == 1 ? Float.NaN : 1f));
  }

  /** parquet-java has no nan_count, so the field id of distinct_count is changed from 4 to 9. */
  private static byte[] declareNanCount(byte[] file, int nanCount) throws IOException {
    String suffix = (char) (2 * nanCount) + "\0";
    byte[] markedFile = replaceStatistics(file, new Statistics().setDistinct_count(nanCount));
    int footerOffset = ParquetTestFiles.getFooterOffset(markedFile);
    int fieldOffset = new String(markedFile, ISO_8859_1).indexOf("\106" + suffix, footerOffset);
    markedFile[fieldOffset] = (byte) 0x96;
    return markedFile;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void comparesNanCountOfColumnChunk(boolean useDictionary) throws IOException {
    byte[] file = writeFileWithOneNan(useDictionary);
    assertThat(listFindings(declareNanCount(file, 1), FULL)).isEmpty();
    assertThat(listFindings(declareNanCount(file, 0), FULL))
        .containsExactly("statistics_mismatch v");
    assertThat(listFindings(declareNanCount(file, 40), FULL))
        .containsExactly("statistics_mismatch v");
  }

  @ParameterizedTest
  @CsvSource({"0, 1, false", "1, 1, true", "0, NaN, true"})
  void comparesNanCountsOfColumnIndex(long nanCount, float max, boolean isMismatch)
      throws IOException {
    byte[] file =
        editPageIndex(
            writeParquet("required float v;", 2, (group, row) -> group.add("v", 1f)),
            index ->
                index
                    .setMax_values(
                        List.of(ByteBuffer.wrap(toLittleEndian(Float.floatToIntBits(max)))))
                    .setRepetition_level_histograms(null)
                    .setDefinition_level_histograms(List.of(nanCount)),
            offsets -> {});
    // Changes the field id after null_counts from 7, definition_level_histograms, to 8, nan_counts.
    byte[] fileWithCounts = replaceBytes(file, "\31\26\0\51\26", "\31\26\0\71\26");
    assertThat(listFindings(fileWithCounts, FULL))
        .isEqualTo(isMismatch ? List.of("statistics_mismatch v") : List.of());
  }
}
