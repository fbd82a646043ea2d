package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Creates the source files and tables of imports. */
final class ImportSources {
  static final String COLUMNS = "id INT, name STRING";
  static final String VALID_ROWS = "SELECT * FROM VALUES (1, 'Ann'), (2, '日本') AS t(id, name)";
  static final String INVALID_ROWS =
      "SELECT * FROM VALUES (3, 'Bo'), (4, " + IcebergFixture.LATIN1 + ") AS t(id, name)";

  private ImportSources() {}

  /** Returns a new directory that contains one file per query. */
  static Path writeFiles(String format, String... queries) {
    Path directory = IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("landing"));
    for (String query : queries) {
      IcebergFixture.executeSql(query)
          .coalesce(1)
          .write()
          .mode("append")
          .format(format)
          .save(directory.toString());
    }
    return directory;
  }

  /** Creates a Spark Parquet table, partitioned by id, at the Hadoop catalog's location for it. */
  static String createParquetTable(String query) {
    String table = IcebergFixture.generateTableName("spark_catalog");
    IcebergFixture.executeSql(
        "CREATE TABLE %s USING parquet PARTITIONED BY (id) LOCATION '%s' AS %s",
        table, IcebergFixture.getTableDirectory(table), query);
    return table;
  }

  /** Runs a write that stores timestamps in milliseconds, as pandas often does. */
  static void runWithMillisecondTimestamps(Runnable write) {
    IcebergFixture.runWithSettings(
        Map.of("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS"), write);
  }

  /** Returns a new directory with a Parquet file whose column {@code id} is unsigned. */
  static Path writeUnsignedColumn(String physicalType, int bitWidth) throws IOException {
    return writeParquetRow(
        "optional %s id (INTEGER(%d,false));".formatted(physicalType, bitWidth),
        row -> bitWidth == Long.SIZE ? row.append("id", 1L) : row.append("id", 1));
  }

  /**
   * Returns a new directory with a Parquet file of one row, in version 2 pages without
   * dictionaries.
   */
  static Path writeParquetRow(String fields, UnaryOperator<Group> rowBuilder) throws IOException {
    Path parent = IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("landing"));
    Path directory = Files.createDirectories(parent.resolve("a b"));
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(directory.resolve("row.parquet")))
            .withType(schema)
            .withWriterVersion(WriterVersion.PARQUET_2_0)
            .withDictionaryEncoding(false)
            .build()) {
      writer.write(rowBuilder.apply(new SimpleGroup(schema)));
    }
    return directory;
  }
}
