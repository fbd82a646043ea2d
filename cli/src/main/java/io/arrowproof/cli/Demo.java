package io.arrowproof.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import io.arrowproof.cli.compat.SparkSessionShim;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Runs a primary key, the guard, the audit and the gate on invalid sample data. */
record Demo(DemoPrinter printer, SparkSession spark, Path directory) {

  void runSteps() throws IOException {
    Path citiesFile = directory.resolve("cities.txt");
    Files.writeString(citiesFile, "École\n", ISO_8859_1);
    Files.writeString(citiesFile, "日本\n東京\n", UTF_8, APPEND);
    spark.read().text(citiesFile.toString()).toDF("city").createOrReplaceTempView("upload");

    demonstratePrimaryKey();
    demonstrateGuard();
    demonstrateAudit(citiesFile);
    demonstrateGate();
    demonstrateRepair();
  }

  private void demonstratePrimaryKey() {
    printer.printHeading("1. A primary key, enforced at commit");
    printer.runStatement(
        """
        CREATE TABLE lake.db.orders (id BIGINT, amount INT) USING iceberg
        TBLPROPERTIES ('arrowproof.check.pk' = 'PRIMARY KEY (id)')
        """);
    String insertStatement = "INSERT INTO lake.db.orders VALUES (1, 10), (2, 20)";
    printer.runStatement(insertStatement);
    printer.printParagraph(
        "The same delivery arrives again. Iceberg alone would add its rows twice.");
    printer.expectRejection(insertStatement);
    printer.showQuery("SELECT count(*) AS rows FROM lake.db.orders");
  }

  private void demonstrateGuard() throws IOException {
    printer.printHeading("2. The guard on Arrow exchanges");
    printer.printParagraph(
        "Three strings arrive with the offsets [0, 6, 3, 9], through the call that PySpark's"
            + " createDataFrame makes. Spark does not validate them.");
    List<byte[]> batches = List.of(createBatchWithDecreasingOffsets());
    StructType schema = StructType.fromDDL("name STRING");
    printer.expectRejection(
        () -> SparkSessionShim.createDataFrame(spark, batches, schema).collect());
  }

  private void demonstrateAudit(Path citiesFile) throws IOException {
    printer.printHeading("3. validate_arrow, in SQL");
    printer.printParagraph(
        "A landing directory contains a valid Parquet file, a truncated copy, an empty file, and a text"
            + " file with 'École' in Latin-1 beside '日本' and '東京' in UTF-8.");
    Path landingDirectory = Files.createDirectory(directory.resolve("landing"));
    byte[] parquetBytes = createParquetBytes();
    Files.write(landingDirectory.resolve("monday.parquet"), parquetBytes);
    Files.write(
        landingDirectory.resolve("tuesday.parquet"),
        Arrays.copyOf(parquetBytes, parquetBytes.length / 2));
    Files.createFile(landingDirectory.resolve("wednesday.parquet"));
    Files.copy(citiesFile, landingDirectory.resolve("cities.txt"));
    printer.showQuery(
        """
        SELECT substring_index(file, '/', -1) AS file, status, code, first_row
        FROM validate_arrow('full', path => :landing) ORDER BY file
        """,
        Map.of("landing", landingDirectory.toString()));
  }

  private void demonstrateGate() {
    printer.printHeading("4. The gate on Iceberg commits");
    printer.printParagraph("First with the gate off. The text file loads without an error.");
    printer.runStatement("SET spark.arrowproof.write.level = none");
    printer.runStatement("CREATE TABLE lake.db.lost USING iceberg AS SELECT * FROM upload");
    printer.runStatement("CREATE TABLE lake.db.corrupt USING iceberg AS SELECT * FROM upload");
    printer.showQuery("SELECT count(*) AS rows FROM lake.db.lost");
    printer.printParagraph(
        "This DELETE should keep one row, but the invalid byte has inverted the file's bounds.");
    printer.runStatement("DELETE FROM lake.db.lost WHERE city <> '日本'");
    printer.showQuery("SELECT count(*) AS rows FROM lake.db.lost");
    printer.printParagraph("Now with the gate on, as it is by default.");
    printer.runStatement("RESET spark.arrowproof.write.level");
    printer.expectRejection("CREATE TABLE lake.db.cities USING iceberg AS SELECT * FROM upload");
  }

  private void demonstrateRepair() {
    printer.printHeading("5. A table that is already corrupt");
    printer.printParagraph(
        "The audit finds the corruption, and the DELETE that would lose rows is rejected.");
    printer.showQuery(
        """
        SELECT status, code, column_path
        FROM validate_arrow('full', table_name => 'lake.db.corrupt') ORDER BY code
        """);
    printer.expectRejection("DELETE FROM lake.db.corrupt WHERE city <> '日本'");
    printer.printParagraph("One statement repairs it. After that, the DELETE keeps its row.");
    printer.runStatement(
        """
        UPDATE lake.db.corrupt SET city = repair_utf8(city, 'windows-1252')
        WHERE NOT is_valid_arrow(city)
        """);
    printer.showQuery("SELECT city FROM lake.db.corrupt ORDER BY city");
    printer.runStatement("DELETE FROM lake.db.corrupt WHERE city <> '日本'");
    printer.showQuery("SELECT city FROM lake.db.corrupt");
    printer.printParagraph("To have this in your own job, see docs/getting-started.md.");
  }

  private static byte[] createBatchWithDecreasingOffsets() throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector names = new VarCharVector("name", allocator)) {
      for (int rowIndex = 0; rowIndex < 3; rowIndex++) {
        names.setSafe(rowIndex, "Ada".getBytes(UTF_8));
      }
      names.setValueCount(3);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ArrowRecordBatch batch =
          new VectorUnloader(VectorSchemaRoot.of(names)).getRecordBatch()) {
        names.getOffsetBuffer().setInt(Integer.BYTES, 6);
        names.getOffsetBuffer().setInt(2L * Integer.BYTES, 3);
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(bytes)), batch);
      }
      return bytes.toByteArray();
    }
  }

  private byte[] createParquetBytes() throws IOException {
    Path outputDirectory = directory.resolve("orders");
    spark.range(0, 1000, 1, 1).write().parquet(outputDirectory.toString());
    try (Stream<Path> files = Files.list(outputDirectory)) {
      return Files.readAllBytes(
          files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow());
    }
  }
}
