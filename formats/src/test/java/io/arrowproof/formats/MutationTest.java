package io.arrowproof.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.avro.AvroFileValidatorTest;
import io.arrowproof.formats.orc.OrcFileValidatorTest;
import io.arrowproof.formats.parquet.ParquetTestFiles;
import io.arrowproof.formats.text.TextFileValidatorTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.orc.CompressionKind;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MutationTest {
  private static final int ITERATION_COUNT = Integer.getInteger("arrowproof.mutations", 600);
  private static final long MAX_ALLOCATED_BYTES = 128 << 20;
  private static final byte[] MAX_INT_VARINT = {-1, -1, -1, -1, 7};

  static List<Arguments> createSeedFiles() throws IOException {
    List<Arguments> files = new ArrayList<>();
    for (WriterVersion version : WriterVersion.values()) {
      for (String codec : List.of("UNCOMPRESSED", "SNAPPY", "ZSTD", "LZ4_RAW")) {
        files.add(Arguments.of(version + codec + ".parquet", writeParquetSeed(version, codec)));
      }
    }
    byte[] sortedFile =
        ParquetTestFiles.editFooter(
            writeParquetSeed(WriterVersion.PARQUET_2_0, "UNCOMPRESSED"),
            footer ->
                footer
                    .row_groups
                    .get(0)
                    .setSorting_columns(
                        List.of(
                            new SortingColumn(0, false, false),
                            new SortingColumn(1, false, false))));
    files.add(Arguments.of("sorted.parquet", sortedFile));
    for (String codec : List.of("NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD")) {
      files.add(
          Arguments.of(
              codec + ".orc",
              OrcFileValidatorTest.writeFileWithViolations(CompressionKind.valueOf(codec))));
    }
    for (String codec : List.of("null", "deflate", "snappy", "zstandard")) {
      files.add(
          Arguments.of(codec + ".avro", AvroFileValidatorTest.writeFileWithViolations(codec)));
    }
    files.add(
        Arguments.of(
            "variant.parquet", StoredVariantTest.writeShreddedFile(40, false, variant -> {})));
    byte[] text = "1,École\r\n".repeat(50).getBytes(UTF_8);
    files.add(Arguments.of("a.csv.gz", TextFileValidatorTest.compressText("gz", text)));
    files.add(Arguments.of("a.csv.snappy", TextFileValidatorTest.compressText("hadoop", text)));
    files.add(Arguments.of("a.csv.zst", TextFileValidatorTest.compressText("zstd", text)));
    files.add(Arguments.of("a.csv.bz2", TextFileValidatorTest.compressText("bzip2", text)));
    files.add(Arguments.of("a.arrows", writeArrowSeed(ArrowStreamWriter::new)));
    files.add(Arguments.of("a.arrow", writeArrowSeed(ArrowFileWriter::new)));
    return files;
  }

  private interface ArrowWriterFactory {
    ArrowWriter createWriter(
        VectorSchemaRoot root, DictionaryProvider dictionaries, WritableByteChannel output);
  }

  private static byte[] writeArrowSeed(ArrowWriterFactory writerFactory) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector strings = new VarCharVector("s", allocator);
        ListVector lists = ListVector.empty("l", allocator)) {
      UnionListWriter listWriter = lists.getWriter();
      for (int row = 0; row < 20; row++) {
        strings.setSafe(row, ("é" + row).getBytes(UTF_8));
        listWriter.startList();
        listWriter.writeInt(row);
        listWriter.endList();
      }
      VectorSchemaRoot root = VectorSchemaRoot.of(strings, lists);
      root.setRowCount(20);
      try (ArrowWriter writer =
          writerFactory.createWriter(
              root, new DictionaryProvider.MapDictionaryProvider(), Channels.newChannel(output))) {
        writer.start();
        writer.writeBatch();
        writer.end();
      }
    }
    return output.toByteArray();
  }

  private static byte[] writeParquetSeed(WriterVersion version, String codec) {
    return ParquetTestFiles.writeParquet(
        """
        required int64 id; optional binary few (STRING); required binary many (STRING);
        required boolean flag; required double real; required fixed_len_byte_array(9) d (DECIMAL(20,2));
        optional group m (MAP) { repeated group key_value { required int32 key; repeated float value; } }
        """,
        120,
        options ->
            options
                .withWriterVersion(version)
                .withCompressionCodec(CompressionCodecName.valueOf(codec))
                .withPageWriteChecksumEnabled(false)
                .withDictionaryEncoding("many", false)
                .withDictionaryEncoding("d", false)
                .withByteStreamSplitEncoding(true)
                .withPageRowCountLimit(60),
        (group, row) -> {
          group
              .append("id", (long) row * row)
              .append("many", "é" + row)
              .append("flag", row % 3 == 0);
          group.append("real", row / 7.0).append("d", Binary.fromConstantByteArray(new byte[9]));
          if (row % 5 > 0) {
            Group map = group.append("few", "word" + row % 3).addGroup("m");
            for (int key = 1; key < row % 5; key++) {
              map.addGroup(0).append("key", key).append("value", 1f).append("value", 2f);
            }
          }
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("createSeedFiles")
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void auditsEveryMutationWithBoundedMemoryAndNoInternalError(String fileName, byte[] original) {
    ThreadMXBean threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Random random = new Random(fileName.hashCode());
    FileReport originalReport = auditFile(fileName, original);
    int detectedCount = 0;
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      byte[] file = mutateBytes(original, random);
      long initialAllocatedBytes = threadBean.getCurrentThreadAllocatedBytes();
      FileReport report = auditFile(fileName, file);
      assertThat(threadBean.getCurrentThreadAllocatedBytes() - initialAllocatedBytes)
          .as("bytes allocated in iteration %d, for %s", iteration, report.findings())
          .isLessThan(MAX_ALLOCATED_BYTES);
      assertThat(report.findings())
          .as("iteration %d", iteration)
          .noneMatch(
              finding -> finding.code() == Code.INTERNAL_ERROR || finding.code() == Code.IO_ERROR);
      // Exhausting the heap or the stack is limit_exceeded, with the error's class in the message.
      assertThat(report.findings().toString())
          .as("iteration %d", iteration)
          .doesNotContain("OutOfMemoryError", "StackOverflowError");
      detectedCount += report.findings().equals(originalReport.findings()) ? 0 : 1;
    }
    assertThat(detectedCount).isGreaterThan(ITERATION_COUNT / 4);
  }

  private static FileReport auditFile(String fileName, byte[] file) {
    return AuditTestUtils.runAudit(fileName, file, AuditOptions.at(Level.STRICT), Expected.NOTHING);
  }

  private static byte[] mutateBytes(byte[] original, Random random) {
    byte[] file = original.clone();
    for (int remainingMutationCount = 1 + random.nextInt(3);
        remainingMutationCount > 0;
        remainingMutationCount--) {
      int offset = random.nextInt(file.length);
      int length = Math.min(MAX_INT_VARINT.length, file.length - offset);
      switch (random.nextInt(5)) {
        case 0 -> file[offset] ^= (byte) (1 << random.nextInt(8));
        case 1 -> file[offset] = (byte) random.nextInt();
        case 2 -> System.arraycopy(MAX_INT_VARINT, 0, file, offset, length);
        case 3 -> Arrays.fill(file, offset, offset + length, (byte) 0);
        default ->
            System.arraycopy(original, random.nextInt(file.length - length), file, offset, length);
      }
    }
    return file;
  }
}
