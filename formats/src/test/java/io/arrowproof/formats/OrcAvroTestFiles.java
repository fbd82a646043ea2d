package io.arrowproof.formats;

import io.arrowproof.formats.parquet.RawParquetFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/** Writes ORC from column vectors and Avro from an encoder, neither of which validates values. */
public final class OrcAvroTestFiles {
  public interface AvroRowWriter {
    void writeRow(Encoder encoder, int row) throws IOException;
  }

  private OrcAvroTestFiles() {}

  /** Writes the same rows in two stripes. A column named {@code filtered} gets a bloom filter. */
  public static byte[] writeOrc(
      String type, CompressionKind codec, int rowCount, Consumer<ColumnVector[]> rowWriter) {
    try (RawLocalFileSystem fileSystem = new RawLocalFileSystem()) {
      Path path = Files.createTempFile("arrowproof", ".orc");
      Configuration configuration = new Configuration(false);
      fileSystem.initialize(fileSystem.getUri(), configuration);
      TypeDescription schema = TypeDescription.fromString(type);
      OrcFile.WriterOptions options =
          OrcFile.writerOptions(configuration)
              .setSchema(schema)
              .compress(codec)
              .bufferSize(4096)
              .bloomFilterColumns(schema.getFieldNames().contains("filtered") ? "filtered" : null)
              .rowIndexStride(1000);
      try (Writer writer =
          OrcFile.createWriter(
              new org.apache.hadoop.fs.Path(path.toUri()),
              options.fileSystem(fileSystem).overwrite(true))) {
        VectorizedRowBatch batch = schema.createRowBatch();
        batch.reset();
        batch.size = rowCount;
        rowWriter.accept(batch.cols);
        writer.addRowBatch(batch);
        writer.writeIntermediateFooter();
        writer.addRowBatch(batch);
      }
      byte[] file = Files.readAllBytes(path);
      Files.delete(path);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Writes a record type named R in blocks of ten rows. {@code fields} is JSON with single quotes.
   */
  public static byte[] writeAvro(
      String fields, String codec, int rowCount, AvroRowWriter rowWriter) {
    String json = "{'type':'record','name':'R','fields':[" + fields + "]}";
    Schema schema = new Schema.Parser().parse(json.replace('\'', '"'));
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.fromString(codec));
      writer.create(schema, file, RawParquetFiles.parseHex("5a".repeat(16)));
      for (int row = 0; row < rowCount; row++) {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        rowWriter.writeRow(EncoderFactory.get().directBinaryEncoder(record, null), row);
        writer.appendEncoded(ByteBuffer.wrap(record.toByteArray()));
        if (row % 10 == 9) {
          writer.sync();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteArray();
  }

  /** Edits the footer and the postscript of an uncompressed ORC file. */
  public static byte[] editOrcFooter(
      byte[] file, BiConsumer<OrcProto.Footer.Builder, OrcProto.PostScript.Builder> editor)
      throws IOException {
    int postscriptOffset = file.length - 1 - file[file.length - 1];
    OrcProto.PostScript.Builder postscript =
        OrcProto.PostScript.parseFrom(Arrays.copyOfRange(file, postscriptOffset, file.length - 1))
            .toBuilder();
    int footerOffset = postscriptOffset - (int) postscript.getFooterLength();
    OrcProto.Footer.Builder footer =
        OrcProto.Footer.parseFrom(Arrays.copyOfRange(file, footerOffset, postscriptOffset))
            .toBuilder();
    editor.accept(footer, postscript);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    output.write(file, 0, footerOffset);
    footer.build().writeTo(output);
    byte[] postscriptBytes =
        postscript.setFooterLength(output.size() - footerOffset).build().toByteArray();
    output.write(postscriptBytes);
    output.write(postscriptBytes.length);
    return output.toByteArray();
  }
}
