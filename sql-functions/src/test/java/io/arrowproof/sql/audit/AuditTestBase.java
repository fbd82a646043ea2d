package io.arrowproof.sql.audit;

import io.arrowproof.engine.Ignored;
import io.arrowproof.sql.TestSparkSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;

/** Provides a session with the table function, and a temporary directory. */
abstract class AuditTestBase {
  /** SQL for "École" in Latin-1, which is not UTF-8. */
  static final String LATIN1 = "CAST(X'C9636F6C65' AS STRING)";

  final SparkSession spark =
      TestSparkSessions.createSession(extensions ->
          AuditFunction.registerFunction(
              extensions, properties -> Ignored.NOTHING, table -> Optional.empty()));

  @TempDir Path directory;
  @TempDir Path temporaryDirectory;

  /** Writes the rows of {@code query} to the Parquet file {@code fileName} in {@code directory}. */
  Path writeParquet(String fileName, String query) throws IOException {
    Path outputDirectory = temporaryDirectory.resolve("written");
    spark
        .sql(query)
        .coalesce(1)
        .write()
        .mode("overwrite")
        .option("compression", "none")
        .option("parquet.block.size", 64 << 10)
        .parquet(outputDirectory.toString());
    try (Stream<Path> files = Files.list(outputDirectory)) {
      Path partFile = files.filter(file -> file.toString().endsWith(".parquet")).findAny().get();
      return writeFile(fileName, Files.readAllBytes(partFile));
    }
  }

  Path writeFile(String fileName, byte[] bytes) throws IOException {
    Path file = directory.resolve(fileName);
    Files.createDirectories(file.getParent());
    return Files.write(file, bytes);
  }

  /** Returns {@code columns} of the audit of {@code path}, sorted, with relative file names. */
  List<String> runAudit(String columns, String level, Object path, String extraArguments) {
    String query = "SELECT " + columns + " FROM validate_arrow(?, path => ?" + extraArguments + ")";
    return queryRows(query, level, path.toString());
  }

  List<String> queryRows(String query, Object... arguments) {
    return spark.sql(query, arguments).collectAsList().stream()
        .map(row -> row.mkString(",").replace("file:" + directory + "/", ""))
        .sorted()
        .toList();
  }
}
