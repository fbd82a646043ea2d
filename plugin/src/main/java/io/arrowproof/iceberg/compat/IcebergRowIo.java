package io.arrowproof.iceberg.compat;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.spark.data.SparkOrcReader;
import org.apache.iceberg.spark.data.SparkParquetReaders;
import org.apache.iceberg.spark.data.SparkParquetWriters;
import org.apache.iceberg.spark.data.SparkPlannedAvroReader;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes data files through Iceberg's per-format builders, because Iceberg 1.10 has no
 * {@code FormatModelRegistry}. The readers reuse their row objects.
 */
public final class IcebergRowIo {
  private IcebergRowIo() {}

  /** Reads every row, deleted or not. {@code constants} are partition values, by field id. */
  public static CloseableIterable<Record> readRecords(
      InputFile file,
      FileFormat format,
      Schema projection,
      @Nullable NameMapping nameMapping,
      Map<Integer, ?> constants) {
    return switch (format) {
      case PARQUET ->
          openParquet(file, projection, nameMapping)
              .createReaderFunc(fileSchema ->
                  GenericParquetReaders.buildReader(projection, fileSchema, constants))
              .build();
      case ORC ->
          openOrc(file, projection, nameMapping, constants)
              .createReaderFunc(
                  fileSchema -> GenericOrcReader.buildReader(projection, fileSchema, constants))
              .build();
      case AVRO ->
          openAvro(file, projection, nameMapping)
              .createResolvingReader(schema -> PlannedDataReader.create(schema, constants))
              .build();
      default -> throw createFormatError(file, format);
    };
  }

  /** Like {@link #readRecords}, in Spark's representation. */
  public static CloseableIterable<InternalRow> readSparkRows(
      InputFile file,
      FileFormat format,
      Schema projection,
      @Nullable NameMapping nameMapping,
      Map<Integer, ?> constants) {
    return switch (format) {
      case PARQUET ->
          openParquet(file, projection, nameMapping)
              .createReaderFunc(fileSchema ->
                  SparkParquetReaders.buildReader(
                      projection, pruneColumns(fileSchema, projection), constants))
              .build();
      case ORC ->
          openOrc(file, projection, nameMapping, constants)
              .createReaderFunc(fileSchema -> new SparkOrcReader(projection, fileSchema, constants))
              .build();
      case AVRO ->
          openAvro(file, projection, nameMapping)
              .createResolvingReader(schema -> SparkPlannedAvroReader.create(schema, constants))
              .build();
      default -> throw createFormatError(file, format);
    };
  }

  /** Creates a Zstandard-compressed Parquet file for rows of {@code rowType}. */
  public static DataWriter<InternalRow> createParquetWriter(
      OutputFile file, Schema schema, StructType rowType, PartitionSpec unpartitionedSpec)
      throws IOException {
    return Parquet.writeData(file)
        .schema(schema)
        .withSpec(unpartitionedSpec)
        .set(TableProperties.PARQUET_COMPRESSION, "zstd")
        .createWriterFunc(fileSchema -> SparkParquetWriters.buildWriter(rowType, fileSchema))
        .build();
  }

  /** The Parquet value encodings on which queries of {@code table} fail, by name. */
  public static Set<String> getUnreadableEncodings(Table table) {
    if (!PropertyUtil.propertyAsBoolean(
        table.properties(),
        TableProperties.PARQUET_VECTORIZATION_ENABLED,
        TableProperties.PARQUET_VECTORIZATION_ENABLED_DEFAULT)) {
      return Set.of();
    }
    return IcebergBuild.version().startsWith("1.10.")
        ? Set.of("RLE", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT")
        : Set.of("RLE");
  }

  /** Spark's reader fails on a type that Spark lacks, even in a column that is not projected. */
  private static MessageType pruneColumns(MessageType fileSchema, Schema projection) {
    List<Type> projectedColumns =
        fileSchema.getFields().stream()
            .filter(column ->
                column.getId() != null && projection.findField(column.getId().intValue()) != null)
            .toList();
    // Iceberg reads a schema without field ids, such as an empty schema, by position.
    return projectedColumns.isEmpty()
        ? fileSchema
        : new MessageType(fileSchema.getName(), projectedColumns);
  }

  private static Parquet.ReadBuilder openParquet(
      InputFile file, Schema projection, @Nullable NameMapping nameMapping) {
    return Parquet.read(file).project(projection).withNameMapping(nameMapping).reuseContainers();
  }

  private static Avro.ReadBuilder openAvro(
      InputFile file, Schema projection, @Nullable NameMapping nameMapping) {
    return Avro.read(file).project(projection).withNameMapping(nameMapping).reuseContainers();
  }

  /** The ORC builder's projection must contain only the columns that are read from the file. */
  private static ORC.ReadBuilder openOrc(
      InputFile file,
      Schema projection,
      @Nullable NameMapping nameMapping,
      Map<Integer, ?> constants) {
    Set<Integer> suppliedIds = new HashSet<>(constants.keySet());
    suppliedIds.addAll(MetadataColumns.metadataFieldIds());
    return ORC.read(file)
        .project(TypeUtil.selectNot(projection, suppliedIds))
        .withNameMapping(nameMapping);
  }

  private static IllegalArgumentException createFormatError(InputFile file, FileFormat format) {
    return new IllegalArgumentException(
        "Cannot read rows of %s: format is %s, expected PARQUET, ORC or AVRO"
            .formatted(file.location(), format));
  }
}
