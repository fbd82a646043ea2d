package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;

/** Creates tables with invalid data or metadata, and runs audits. */
final class AuditFixtures {
  private AuditFixtures() {}

  static String createTable(String columns, String clauses) {
    String table = IcebergFixture.generateTableName("lake");
    executeSql("CREATE TABLE %s (%s) USING iceberg %s", table, columns, clauses);
    return table;
  }

  /** Inserts the rows in one task, without validation. */
  static void insertUngated(String table, String values) {
    IcebergFixture.runUngated(() ->
        executeSql("INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES %s", table, values));
  }

  /** A table of one file, whose lower bound for {@code s} is greater than its upper bound. */
  static String createTableWithInvertedBounds(String clauses) {
    String table = createTable("id INT, s STRING", clauses);
    insertUngated(table, "(1, " + LATIN1 + "), (2, '日本'), (3, '東京')");
    return table;
  }

  /** Replaces the manifest entry of a table's only data file. */
  static void replaceManifestEntry(String tableName, UnaryOperator<DataFiles.Builder> editor) {
    Table table = IcebergFixture.loadTable(tableName);
    DataFile file = listDataFiles(table).get(0);
    table.newDelete().deleteFile(file).commit();
    table
        .newAppend()
        .appendFile(editor.apply(DataFiles.builder(table.spec()).copy(file)).build())
        .commit();
    executeSql("REFRESH TABLE %s", tableName);
  }

  /** The live data files with their metrics, sorted by location. */
  static List<DataFile> listDataFiles(Table table) {
    List<DataFile> files = new ArrayList<>();
    table.newScan().includeColumnStats().planFiles().forEach(task -> files.add(task.file()));
    files.sort(Comparator.comparing(DataFile::location));
    return files;
  }

  /** Returns the closed appender, which has the file's length and metrics. */
  static FileAppender<Record> writeParquet(OutputFile file, Schema schema, List<Record> rows) {
    try (FileAppender<Record> appender =
        Parquet.write(file)
            .schema(schema)
            .createWriterFunc(fileSchema -> GenericParquetWriter.create(schema, fileSchema))
            .build()) {
      appender.addAll(rows);
      return appender;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each finding as its status, code, column path and message. */
  static List<String> listFindings(String level, String table) {
    return runAudit("status, code, column_path, message", level, table, "").stream()
        .filter(row -> !row.startsWith("valid,"))
        .toList();
  }

  /** The locations that a query returns, sorted. */
  static List<Path> queryPaths(String query, Object... arguments) {
    return IcebergFixture.queryRows(query, arguments).stream().map(MetadataEditor::toPath).toList();
  }

  /** The {@code columns} of each row of a table's audit, sorted. */
  static List<String> runAudit(String columns, String level, String table, String extraArguments) {
    return IcebergFixture.queryRows(
        "SELECT %s FROM validate_arrow('%s', table_name => '%s'%s)",
        columns, level, table, extraArguments);
  }
}
