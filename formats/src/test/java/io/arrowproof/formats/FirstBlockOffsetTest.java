package io.arrowproof.formats;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.OrcAvroTestFiles.writeAvro;
import static io.arrowproof.formats.OrcAvroTestFiles.writeOrc;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.formats.parquet.ParquetTestFiles;
import java.io.IOException;
import org.apache.orc.CompressionKind;
import org.junit.jupiter.api.Test;

/** A manifest's first split offset must not exclude the first row group, stripe or block. */
class FirstBlockOffsetTest {
  private static void assertMaxSplitOffset(byte[] file, long maxOffset) {
    assertThat(listFindings(file, DEFAULT, Expected.NOTHING.withFirstSplitOffset(maxOffset)))
        .isEmpty();
    assertThat(listFindings(file, DEFAULT, Expected.NOTHING.withFirstSplitOffset(maxOffset + 1)))
        .containsExactly("manifest_mismatch");
  }

  @Test
  void parquetSplitMustContainMidpointOfFirstRowGroup() throws IOException {
    byte[] file = writeParquet("required int32 v;", 9, (group, row) -> group.add("v", row));
    assertMaxSplitOffset(
        file, 4 + ParquetTestFiles.readFooter(file).row_groups.get(0).total_compressed_size / 2);
  }

  @Test
  void orcSplitMustContainStartOfFirstStripe() {
    assertMaxSplitOffset(
        writeOrc("struct<v:int>", CompressionKind.NONE, 1, columns -> {}), "ORC".length());
  }

  @Test
  void avroSplitMustContainFirstSyncMarker() {
    byte[] file =
        writeAvro("{'name':'v','type':'int'}", "null", 1, (encoder, row) -> encoder.writeInt(1));
    assertMaxSplitOffset(file, new String(file, ISO_8859_1).indexOf("Z".repeat(16)));
  }
}
