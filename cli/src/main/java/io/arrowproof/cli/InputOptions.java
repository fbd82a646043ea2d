package io.arrowproof.cli;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.cli.report.Outcome;
import io.arrowproof.cli.report.ResultRow;
import io.arrowproof.cli.report.Results;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The table or files whose rows {@code check} and {@code suggest} read. */
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
final class InputOptions {
  private static final String VIEW_NAME = "input";

  @Parameters(paramLabel = "PATH", description = "A file, a directory tree or a glob.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--table", description = "A table or view.")
  private @Nullable String table;

  @Option(names = "--format", description = "parquet, orc, avro, csv or json, for all files.")
  private @Nullable String format;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      description = "An option of Spark's reader.")
  private Map<String, String> readerOptions = new LinkedHashMap<>();

  @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark setting.")
  private Map<String, String> settings = new LinkedHashMap<>();

  /** Thrown instead of reading files that Spark could misread. */
  static final class InvalidFilesException extends Exception {
    private final transient Results auditResults;

    InvalidFilesException(Results auditResults) {
      this.auditResults = auditResults;
    }

    Results getAuditResults() {
      return auditResults;
    }
  }

  boolean isTable() {
    return table != null;
  }

  String getSubject() {
    return table == null ? String.join(", ", paths) : table;
  }

  SparkSession startSession() {
    if (paths.isEmpty() == (table == null)) {
      throw new IllegalArgumentException("expected either PATH or --table");
    }
    if (table != null && (format != null || !readerOptions.isEmpty())) {
      throw new IllegalArgumentException("--format and --option apply only to a PATH");
    }
    return EmbeddedSpark.startSession(settings);
  }

  /** Returns the name of the table, or of a view over the files once they pass an audit. */
  String resolveTableName(SparkSession spark) throws InvalidFilesException {
    if (table != null) {
      return table;
    }
    List<ResultRow> files =
        new TableFunctionCall("validate_arrow")
            .addArgument("level", "full")
            .addArgument("path", paths)
            .addArgument("format", format)
            .addArgument("options", readerOptions)
            .collectRows(spark);
    Results auditResults = Results.of(Results.Kind.AUDIT, getSubject(), files, List.of());
    if (auditResults.getOutcome() != Outcome.PASSED) {
      throw new InvalidFilesException(auditResults);
    }
    readFiles(spark, files).createOrReplaceTempView(VIEW_NAME);
    return VIEW_NAME;
  }

  private Dataset<Row> readFiles(SparkSession spark, List<ResultRow> files) {
    Object fileFormat = getCommonValue(files, "format");
    if (fileFormat.equals("arrow") || fileFormat.equals("text")) {
      throw new IllegalArgumentException("Spark cannot read columns from " + fileFormat + " files");
    }
    Map<String, String> options =
        new HashMap<>(Map.of("inferSchema", "true", "mergeSchema", "true"));
    if (getCommonValue(files, "read_options") instanceof Map<?, ?> auditedOptions) {
      auditedOptions.forEach((key, value) -> options.put(key.toString(), value.toString()));
    }
    options.putAll(readerOptions);
    // Spark descends only into partition directories, unless recursiveFileLookup is true.
    boolean isPartitioned = files.stream().anyMatch(file -> file.hasValue("partition_path"));
    options.putIfAbsent("recursiveFileLookup", String.valueOf(!isPartitioned));
    return spark
        .read()
        .format(fileFormat.toString())
        .options(options)
        .load(paths.toArray(String[]::new));
  }

  private static Object getCommonValue(List<ResultRow> files, String columnName) {
    Set<Object> values =
        files.stream()
            .map(file -> Objects.requireNonNullElse(file.values().get(columnName), ""))
            .collect(toSet());
    if (values.size() > 1) {
      throw new IllegalArgumentException(
          "Cannot read the files as one table, because they differ in "
              + columnName
              + ": "
              + values);
    }
    return values.iterator().next();
  }
}
