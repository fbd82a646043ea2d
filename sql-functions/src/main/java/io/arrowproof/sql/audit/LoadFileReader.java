package io.arrowproof.sql.audit;

import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.PartitionPaths;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.SchemaField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads audited files with Spark, as the rows that loading them would insert into a table. */
final class LoadFileReader {
  /** The added column with each row's {@link AuditedFile#location()}. */
  static final String LOCATION_COLUMN = "__arrowproof_location";

  private static final String URI_COLUMN = "__arrowproof_uri";
  private static final String PARTITION_VALUES_COLUMN = "__arrowproof_partition_values";

  private static final StructType FILE_SCHEMA =
      new StructType()
          .add(URI_COLUMN, DataTypes.StringType)
          .add(LOCATION_COLUMN, DataTypes.StringType)
          .add(PARTITION_VALUES_COLUMN, DataTypes.createArrayType(DataTypes.StringType));

  private static final Set<Format> READABLE_FORMATS =
      Set.of(Format.PARQUET, Format.ORC, Format.AVRO);

  /** Files that one scan can read. */
  private record Layout(
      @Nullable Format format,
      @Nullable List<SchemaField> schema,
      Set<String> partitionColumns,
      @Nullable Map<String, String> readOptions) {}

  private LoadFileReader() {}

  /**
   * Returns the columns of {@code schema} and {@link #LOCATION_COLUMN}; empty if Spark has a reader
   * for no file. The location is null if Spark reports an unknown path. A column absent from a file
   * is null.
   */
  static Optional<Dataset<Row>> readFiles(
      SparkSession spark, List<AuditedFile> files, StructType tableSchema, StructType schema) {
    return files.stream()
        .filter(LoadFileReader::hasReader)
        .collect(
            Collectors.groupingBy(file ->
                new Layout(
                    file.report().format(),
                    file.report().schema(),
                    getPartitionValues(file).keySet(),
                    getReadOptions(file))))
        .entrySet()
        .stream()
        .map(group -> readGroup(spark, group.getKey(), group.getValue(), tableSchema, schema))
        .reduce(Dataset::union);
  }

  private static boolean hasReader(AuditedFile file) {
    Format format = file.report().format();
    return format != null
        && (READABLE_FORMATS.contains(format) || file.report().readOptions() != null);
  }

  /** A valid CSV file can omit a column with a default, which must not shift the other columns. */
  private static @Nullable Map<String, String> getReadOptions(AuditedFile file) {
    Map<String, String> auditedOptions = file.report().readOptions();
    if (auditedOptions == null) {
      return null;
    }
    Map<String, String> options = new HashMap<>(auditedOptions);
    options.put("mode", file.report().findings().isEmpty() ? "FAILFAST" : "PERMISSIVE");
    options.put("columnPruning", "false");
    return options;
  }

  /** CSV and JSON have no schema, so they are read with the table's. */
  private static DataFrameReader createReader(
      SparkSession spark, Layout layout, StructType tableSchema) {
    DataFrameReader reader = spark.read();
    if (layout.readOptions() == null) {
      return reader;
    }
    StructField[] dataFields =
        Stream.of(tableSchema.fields())
            .filter(field -> !layout.partitionColumns().contains(field.name()))
            .toArray(StructField[]::new);
    return reader.options(layout.readOptions()).schema(new StructType(dataFields));
  }

  private static Dataset<Row> readGroup(
      SparkSession spark,
      Layout layout,
      List<AuditedFile> files,
      StructType tableSchema,
      StructType schema) {
    List<StructField> partitionFields =
        Stream.of(schema.fields())
            .filter(field -> layout.partitionColumns().contains(field.name()))
            .toList();
    List<Row> fileRows = files.stream().map(file -> toFileRow(file, partitionFields)).toList();
    Dataset<Row> rows =
        createReader(spark, layout, tableSchema)
            .format(String.valueOf(layout.format()))
            // The paths are not globs, and their partition values come from the audit.
            .option("__globPaths__", false)
            .option("recursiveFileLookup", true)
            .load(files.stream().map(AuditedFile::location).toArray(String[]::new));
    rows =
        rows.withColumn(URI_COLUMN, rows.metadataColumn("_metadata").getField("file_path"))
            .join(
                functions.broadcast(spark.createDataFrame(fileRows, FILE_SCHEMA)),
                URI_COLUMN,
                "left");
    for (int index = 0; index < partitionFields.size(); index++) {
      StructField field = partitionFields.get(index);
      rows =
          rows.withColumn(
              field.name(),
              functions.col(PARTITION_VALUES_COLUMN).getItem(index).cast(field.dataType()));
    }
    return rows.to(schema.add(LOCATION_COLUMN, DataTypes.StringType));
  }

  private static Row toFileRow(AuditedFile file, List<StructField> partitionFields) {
    Map<String, String> values = getPartitionValues(file);
    return RowFactory.create(
        new Path(file.location()).toUri().toString(),
        file.location(),
        partitionFields.stream()
            .map(field -> values.get(field.name()))
            .map(value -> PartitionPaths.NULL_VALUE.equals(value) ? null : value)
            .toArray());
  }

  private static Map<String, String> getPartitionValues(AuditedFile file) {
    String partitionPath = file.partitionPath();
    return partitionPath == null ? Map.of() : PartitionPaths.parseValues(partitionPath);
  }
}
