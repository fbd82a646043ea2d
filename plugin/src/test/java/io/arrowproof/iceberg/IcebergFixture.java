package io.arrowproof.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * The shared Spark session, with the plugin and Iceberg. Its catalogs are {@code lake} (Hadoop),
 * {@code jdbc}, {@code rest} and {@code spark_catalog}. {@code hooked} uses {@link HookedFileIO}. A
 * task has two attempts.
 */
public final class IcebergFixture {
  /** SQL for "École" in Latin-1, which is not UTF-8. */
  public static final String LATIN1 = "CAST(X'C9636F6C65' AS STRING)";

  private static final String ICEBERG_SPARK_PACKAGE = "org.apache.iceberg.spark.";
  private static final AtomicInteger TABLE_COUNTER = new AtomicInteger();
  private static final Path ROOT_DIRECTORY;
  private static final SparkSession SPARK;

  static {
    try {
      ROOT_DIRECTORY = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "lake");
      SPARK = startSpark();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private IcebergFixture() {}

  public static SparkSession getSpark() {
    SparkSession.setActiveSession(SPARK);
    return SPARK;
  }

  /** Returns a unique name, without creating the table. */
  public static String generateTableName(String catalog) {
    String namespace = catalog.equals("spark_catalog") ? "default" : "db";
    return catalog + "." + namespace + ".t" + TABLE_COUNTER.incrementAndGet();
  }

  /** Creates an empty table and returns its name. Each property is written as key=value. */
  public static String createTable(String catalog, String columns, String... properties) {
    String table = generateTableName(catalog);
    executeSql(
        "CREATE TABLE %s (%s) USING iceberg %s",
        table, columns, formatPropertiesClause(properties));
    return table;
  }

  /** Sets properties, each written as key=value, through Spark. */
  public static void setProperties(String table, String... properties) {
    executeSql("ALTER TABLE %s SET %s", table, formatPropertiesClause(properties));
  }

  private static String formatPropertiesClause(String... properties) {
    return properties.length == 0
        ? ""
        : Stream.of(properties)
            .map(property -> '"' + property.replaceFirst("=", "\" = \"") + '"')
            .collect(Collectors.joining(", ", "TBLPROPERTIES (", ")"));
  }

  /** Returns the summary of the table's current snapshot. */
  public static Map<String, String> getSummary(String table) {
    return loadTable(table).currentSnapshot().summary();
  }

  /** Runs a statement. With arguments, it is a format string. */
  public static Dataset<Row> executeSql(String statement, Object... arguments) {
    return getSpark().sql(arguments.length == 0 ? statement : statement.formatted(arguments));
  }

  /** Returns the sorted result rows, each formatted as comma-separated values. */
  public static List<String> queryRows(String query, Object... arguments) {
    return executeSql(query, arguments).collectAsList().stream()
        .map(row -> row.mkString(","))
        .sorted()
        .toList();
  }

  /** Loads and refreshes the Iceberg table. */
  public static Table loadTable(String table) {
    try {
      Table icebergTable = Spark3Util.loadIcebergTable(getSpark(), table);
      icebergTable.refresh();
      return icebergTable;
    } catch (Exception e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  /** Returns the location of a table named by {@link #generateTableName}. */
  public static Path getTableDirectory(String table) {
    return ROOT_DIRECTORY.resolve(table.replace('.', '/'));
  }

  /** Returns the relative path and size of each file under {@code directory}, sorted. */
  public static List<String> listFiles(Path directory) {
    if (!Files.exists(directory)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> directory.relativize(path) + " " + path.toFile().length())
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Asserts that {@code action} fails with {@code expectedTexts} and changes no file of the table.
   * Every commit adds a metadata file, so this also asserts that nothing was committed.
   */
  public static Throwable assertRejected(
      String table, ThrowingCallable action, String... expectedTexts) {
    boolean tableExisted = getSpark().catalog().tableExists(table);
    List<String> filesBefore = listFiles(getTableDirectory(table));
    assertThat(filesBefore.isEmpty()).as("the table directory is empty").isNotEqualTo(tableExisted);
    Throwable exception = catchThrowable(action);
    assertThat(exception).as("the rejection").hasMessageContainingAll(expectedTexts);
    assertThat(listFiles(getTableDirectory(table))).isEqualTo(filesBefore);
    assertThat(getSpark().catalog().tableExists(table)).isEqualTo(tableExisted);
    return exception;
  }

  /** Runs {@code action} with the session {@code settings}, and then unsets them. */
  public static void runWithSettings(Map<String, String> settings, Runnable action) {
    settings.forEach(getSpark().conf()::set);
    try {
      action.run();
    } finally {
      settings.keySet().forEach(getSpark().conf()::unset);
    }
  }

  /** Runs {@code action} at session level none. A table's properties still apply. */
  public static void runUngated(Runnable action) {
    runWithSettings(Map.of("spark.arrowproof.write.level", "none"), action);
  }

  /** Runs each action on a new thread, and waits for all of them. */
  public static void runInParallel(Runnable... actions) {
    CompletableFuture.allOf(
            Stream.of(actions)
                .map(action -> CompletableFuture.runAsync(action, job -> new Thread(job).start()))
                .toArray(CompletableFuture[]::new))
        .join();
  }

  private static SparkSession startSpark() throws IOException {
    JdbcCatalog restBackend = new JdbcCatalog();
    restBackend.setConf(new Configuration());
    restBackend.initialize(
        "rest", Map.of("uri", getDatabaseUri("rest"), "warehouse", ROOT_DIRECTORY + "/rest"));
    restBackend.createNamespace(Namespace.of("db"));

    Map<String, Object> settings = new HashMap<>();
    addCatalog(settings, "lake", "SparkCatalog", "hadoop");
    addCatalog(settings, "hooked", "SparkCatalog", "hadoop");
    addCatalog(settings, "jdbc", "SparkCatalog", "jdbc");
    addCatalog(settings, "rest", "SparkCatalog", "rest");
    addCatalog(settings, "spark_catalog", "SparkSessionCatalog", "hadoop");
    return SparkSession.builder()
        .master("local[2,2]")
        .config(settings)
        .config("spark.sql.catalog.jdbc.uri", getDatabaseUri("jdbc"))
        .config("spark.sql.catalog.jdbc.jdbc.schema-version", "V1")
        .config("spark.sql.catalog.rest.uri", RestServer.startServer(restBackend))
        .config("spark.sql.catalog.rest.io-impl", "org.apache.iceberg.hadoop.HadoopFileIO")
        .config("spark.sql.catalog.hooked.io-impl", HookedFileIO.class.getName())
        .config("spark.plugins", "io.arrowproof.ArrowproofPlugin")
        .config(
            "spark.sql.extensions",
            ICEBERG_SPARK_PACKAGE + "extensions.IcebergSparkSessionExtensions")
        .config("spark.sql.warehouse.dir", ROOT_DIRECTORY + "/warehouse")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.ui.enabled", "false")
        .getOrCreate();
  }

  private static void addCatalog(
      Map<String, Object> settings, String catalogName, String catalogClass, String catalogType) {
    String key = "spark.sql.catalog." + catalogName;
    settings.put(key, ICEBERG_SPARK_PACKAGE + catalogClass);
    settings.put(key + ".type", catalogType);
    settings.put(key + ".warehouse", ROOT_DIRECTORY + "/" + catalogName);
  }

  private static String getDatabaseUri(String databaseName) {
    return "jdbc:sqlite:"
        + ROOT_DIRECTORY
        + "/"
        + databaseName
        + ".db?busy_timeout=30000&synchronous=off";
  }
}
