package io.arrowproof.formats.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import io.arrowproof.formats.schema.SchemaField;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.MetadataVersion;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;

class ArrowFileValidatorTest {
  @Test
  void detectsBothFramingsWithoutFileName() throws IOException {
    for (IpcOption option : List.of(IpcOption.DEFAULT, new IpcOption(true, MetadataVersion.V4))) {
      FileReport report = FileAudit.audit(writeStream(option), Level.FULL);
      assertThat(report.findings()).isEmpty();
      assertThat(report.rowCount()).isEqualTo(3);
      assertThat(report.schema()).hasToString("[id: int64, price: decimal(9,2), city: string]");
    }
  }

  @Test
  void omitsRowCountForTruncatedStream() throws IOException {
    byte[] completeStream = writeStream(IpcOption.DEFAULT);
    FileReport report =
        FileAudit.audit(Arrays.copyOf(completeStream, completeStream.length - 20), Level.FULL);
    assertThat(report.findings()).singleElement().asString().startsWith("[ipc_truncated]");
    assertThat(report.rowCount()).isNull();
  }

  @Test
  void reportsValuesThatExceedNarrowerTableTypes() throws IOException {
    byte[] file = writeStream(IpcOption.DEFAULT);
    Expected table =
        Expected.loadableInto(
            List.of(
                SchemaField.of("city", ColumnType.ofVarchar(4)),
                SchemaField.of("ID", ColumnType.ofInteger(32)).withRequired(true),
                SchemaField.of("price", ColumnType.ofDecimal(4, 2))));

    FileReport report =
        FileAudit.audit("a.arrows", () -> Input.of(file), AuditOptions.at(Level.FULL), table);

    assertThat(report.findings())
        .map(finding ->
            finding.code()
                + " "
                + finding.columnPath().toLowerCase(Locale.ROOT)
                + " "
                + finding.firstRow())
        .containsExactlyInAnyOrder(
            "integer_out_of_range id 1",
            "null_in_required id 2",
            "decimal_precision price 1",
            "schema_mismatch city 2");
  }

  @Test
  void validatesUnmarkedStructThatTableReadsAsVariant() throws IOException {
    Expected table = Expected.loadableInto(List.of(SchemaField.of("v", ColumnType.VARIANT)));
    byte[] validString = {5, 'a'};
    byte[] latin1String = {5, (byte) 0xE9};

    assertThat(
            AuditTestUtils.listFindings(
                writeVariantStruct("value", validString), Level.FULL, table))
        .isEmpty();
    assertThat(
            AuditTestUtils.listFindings(
                writeVariantStruct("value", latin1String), Level.FULL, table))
        .containsExactly("invalid_utf8 v @0 x1");
    assertThat(
            AuditTestUtils.listFindings(
                writeVariantStruct("payload", validString), Level.FULL, table))
        .containsExactly("schema_mismatch v");
  }

  private static byte[] writeVariantStruct(String valueName, byte[] value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    FieldType binary = FieldType.nullable(new ArrowType.Binary());
    try (BufferAllocator allocator = new RootAllocator();
        StructVector struct = StructVector.empty("v", allocator)) {
      struct.addOrGet("metadata", binary, VarBinaryVector.class).setSafe(0, new byte[] {1, 0, 0});
      struct.addOrGet(valueName, binary, VarBinaryVector.class).setSafe(0, value);
      struct.setIndexDefined(0);
      struct.setValueCount(1);
      try (ArrowStreamWriter writer =
          new ArrowStreamWriter(VectorSchemaRoot.of(struct), null, bytes)) {
        writer.writeBatch();
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] writeStream(IpcOption option) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        BigIntVector idVector = new BigIntVector("id", allocator);
        DecimalVector priceVector = new DecimalVector("price", allocator, 9, 2);
        VarCharVector dictionaryVector =
            createStringVector(allocator, "Zürich", "Köln", "unused and long");
        VarCharVector cityVector = createStringVector(allocator, "Köln", "Köln", "Zürich")) {
      idVector.setSafe(0, 1);
      idVector.setSafe(1, 1L << 40);
      priceVector.setSafe(0, -9999);
      priceVector.setSafe(1, -10_000);
      Dictionary dictionary =
          new Dictionary(dictionaryVector, new DictionaryEncoding(0, false, null));
      FieldVector encodedVector = (FieldVector) DictionaryEncoder.encode(cityVector, dictionary);
      try (VectorSchemaRoot root = VectorSchemaRoot.of(idVector, priceVector, encodedVector);
          ArrowStreamWriter writer =
              new ArrowStreamWriter(
                  root,
                  new MapDictionaryProvider(dictionary),
                  Channels.newChannel(bytes),
                  option)) {
        root.setRowCount(3);
        writer.writeBatch();
      }
    }
    return bytes.toByteArray();
  }

  private static VarCharVector createStringVector(BufferAllocator allocator, String... values) {
    VarCharVector vector = new VarCharVector("city", allocator);
    for (int row = 0; row < values.length; row++) {
      vector.setSafe(row, values[row].getBytes(UTF_8));
    }
    vector.setValueCount(values.length);
    return vector;
  }
}
