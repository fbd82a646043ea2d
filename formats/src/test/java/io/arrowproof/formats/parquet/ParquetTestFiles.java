package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.io.ByteArrays;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet files with parquet-java, which validates no value, and edits their metadata. */
public final class ParquetTestFiles {
  private static final Configuration CONFIGURATION = new Configuration(false);

  private ParquetTestFiles() {}

  public static byte[] writeParquet(String fields, int rowCount, ObjIntConsumer<Group> rowWriter) {
    return writeParquet(fields, rowCount, UnaryOperator.identity(), rowWriter);
  }

  public static byte[] writeParquet(
      String fields,
      int rowCount,
      UnaryOperator<ExampleParquetWriter.Builder> options,
      ObjIntConsumer<Group> rowWriter) {
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    try {
      Path path = Files.createTempFile("arrowproof", ".parquet");
      ExampleParquetWriter.Builder builder =
          ExampleParquetWriter.builder(new LocalOutputFile(path))
              .withConf(CONFIGURATION)
              .withType(schema)
              .withMinRowCountForPageSizeCheck(1)
              .withWriteMode(ParquetFileWriter.Mode.OVERWRITE);
      try (ParquetWriter<Group> writer = options.apply(builder).build()) {
        for (int row = 0; row < rowCount; row++) {
          Group group = new SimpleGroup(schema);
          rowWriter.accept(group, row);
          writer.write(group);
        }
      }
      byte[] file = Files.readAllBytes(path);
      Files.delete(path);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ColumnChunk getFirstChunk(FileMetaData footer) {
    return footer.row_groups.get(0).columns.get(0);
  }

  public static FileMetaData readFooter(byte[] file) throws IOException {
    return Util.readFileMetaData(openStream(file, getFooterOffset(file)));
  }

  public static byte[] editFooter(byte[] file, Consumer<FileMetaData> editor) throws IOException {
    FileMetaData footer = readFooter(file);
    editor.accept(footer);
    return appendFooter(Arrays.copyOf(file, getFooterOffset(file)), footer);
  }

  /** Edits the page index of the first column chunk. */
  static byte[] editPageIndex(
      byte[] file, Consumer<ColumnIndex> columnIndexEditor, Consumer<OffsetIndex> offsetIndexEditor)
      throws IOException {
    FileMetaData footer = readFooter(file);
    ColumnChunk chunk = getFirstChunk(footer);
    ColumnIndex columnIndex = Util.readColumnIndex(openStream(file, chunk.column_index_offset));
    OffsetIndex offsetIndex = Util.readOffsetIndex(openStream(file, chunk.offset_index_offset));
    columnIndexEditor.accept(columnIndex);
    offsetIndexEditor.accept(offsetIndex);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    output.write(file, 0, getFooterOffset(file));
    chunk.column_index_offset = output.size();
    Util.writeColumnIndex(columnIndex, output);
    chunk.column_index_length = (int) (output.size() - chunk.column_index_offset);
    chunk.offset_index_offset = output.size();
    Util.writeOffsetIndex(offsetIndex, output);
    chunk.offset_index_length = (int) (output.size() - chunk.offset_index_offset);
    return appendFooter(output.toByteArray(), footer);
  }

  static byte[] appendFooter(byte[] body, FileMetaData footer) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    output.write(body);
    Util.writeFileMetaData(footer, output);
    output.write(toLittleEndian(output.size() - body.length));
    output.write(body, 0, 4);
    return output.toByteArray();
  }

  static byte[] toLittleEndian(int value) {
    return ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array();
  }

  static int getFooterOffset(byte[] file) {
    return file.length - 8 - ByteArrays.getInt(file, file.length - 8);
  }

  private static ByteArrayInputStream openStream(byte[] file, long position) {
    return new ByteArrayInputStream(file, (int) position, file.length);
  }
}
