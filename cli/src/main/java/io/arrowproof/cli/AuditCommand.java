package io.arrowproof.cli;

import io.arrowproof.cli.iceberg.LocalTableAudit;
import io.arrowproof.cli.local.LocalPathAudit;
import io.arrowproof.cli.local.LocalSettings;
import io.arrowproof.cli.report.ResultRow;
import io.arrowproof.cli.report.Results;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditRow;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.FileExclusions;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReaderOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Audits as {@code validate_arrow} does, and starts Spark only if the arguments need it. */
@Command(
    name = "audit",
    description = "Checks stored files or a table, and reports the findings of each file.",
    sortOptions = false,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:All files are valid.",
      "1:A file is invalid.",
      "2:A usage error, or no file is invalid but one could not be checked."
    })
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
final class AuditCommand implements Callable<Integer> {
  /** A catalog, a namespace and a table. Only Spark's parser handles quoted names. */
  private static final Pattern UNQUOTED_QUALIFIED_NAME = Pattern.compile("\\w+(\\.\\w+){2,}");

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  @Parameters(paramLabel = "PATH", description = "A file, a directory tree or a glob.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--level", description = "none, minimal, default, full (the default) or strict.")
  private String level = Level.FULL.toString();

  @Option(
      names = "--table",
      description = "A table to audit; or, with paths, the table that they must load into.")
  private @Nullable String table;

  @Option(names = "--branch", description = "The Iceberg branch or tag to audit.")
  private @Nullable String branch;

  @Option(names = "--snapshot", paramLabel = "ID", description = "The Iceberg snapshot to audit.")
  private @Nullable Long snapshotId;

  @Option(names = "--since-snapshot", paramLabel = "ID", description = "Only files added since.")
  private @Nullable Long sinceSnapshotId;

  @Option(names = "--format", description = "arrow, parquet, orc, avro, csv, json or text.")
  private @Nullable String format;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      description =
          "A Spark reader option for CSV and JSON. Without any, they are inferred per file.")
  private Map<String, String> readerOptions = new LinkedHashMap<>();

  @Option(names = "--exclude", paramLabel = "GLOB", description = "Files to omit, such as *.md5.")
  private List<String> excludeGlobs = new ArrayList<>();

  @Option(names = "--ignore", paramLabel = "CODES", description = "Value codes to accept.")
  private @Nullable String ignoredCodes;

  @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark setting.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public Integer call() throws IOException {
    if (paths.isEmpty() && table == null) {
      throw new ParameterException(
          spec.commandLine(), "Missing argument: expected PATH or --table.");
    }
    Level parsedLevel = Level.parse(level);
    LocalSettings localSettings = new LocalSettings(settings);
    Optional<List<AuditedFile>> localResults =
        localSettings.requiresSpark()
            ? Optional.empty()
            : auditWithoutSpark(parsedLevel, localSettings);
    List<ResultRow> rows =
        localResults.isPresent() ? toRows(localResults.get()) : auditWithSpark(parsedLevel);
    String subject = paths.isEmpty() ? String.valueOf(table) : String.join(", ", paths);
    return reportOptions.writeReports(
        Results.of(Results.Kind.AUDIT, subject, rows, List.of()), spec.commandLine().getOut());
  }

  /** Empty if Spark must run the audit, or report a combination of arguments that is invalid. */
  private Optional<List<AuditedFile>> auditWithoutSpark(
      Level parsedLevel, LocalSettings localSettings) throws IOException {
    if (table == null) {
      boolean hasTableArguments = branch != null || snapshotId != null || sinceSnapshotId != null;
      return hasTableArguments
          ? Optional.empty()
          : Optional.of(auditPaths(parsedLevel, localSettings));
    }
    List<String> nameParts = List.of(table.split("\\.", -1));
    boolean hasPathArguments =
        !paths.isEmpty() || format != null || !readerOptions.isEmpty() || !excludeGlobs.isEmpty();
    if (hasPathArguments
        || (branch != null && snapshotId != null)
        || !UNQUOTED_QUALIFIED_NAME.matcher(table).matches()
        || !localSettings.isIcebergCatalog(nameParts.get(0))) {
      return Optional.empty();
    }
    return new LocalTableAudit(parsedLevel, ignoredCodes, branch, snapshotId, sinceSnapshotId)
        .auditTable(nameParts, localSettings);
  }

  private List<AuditedFile> auditPaths(Level parsedLevel, LocalSettings localSettings)
      throws IOException {
    AuditOptions options =
        AuditOptions.at(parsedLevel)
            .withFormat(format == null ? null : Format.parseFormat(format))
            .withReaderOptions(
                readerOptions.isEmpty() ? null : ReaderOptions.parseOptions(readerOptions))
            .withIgnored(ignoredCodes == null ? Ignored.NOTHING : Ignored.parse(ignoredCodes));
    return LocalPathAudit.auditPaths(
        paths, new FileExclusions(excludeGlobs), options, localSettings);
  }

  private static List<ResultRow> toRows(List<AuditedFile> results) {
    return results.stream()
        .flatMap(file -> AuditRow.createRows(file).stream())
        .map(ResultRow::new)
        .toList();
  }

  private List<ResultRow> auditWithSpark(Level parsedLevel) throws IOException {
    TableFunctionCall call =
        new TableFunctionCall("validate_arrow")
            .addArgument("level", parsedLevel.toString())
            .addArgument("path", paths)
            .addArgument(paths.isEmpty() ? "table_name" : "like_table", table)
            .addArgument("branch", branch)
            .addArgument("snapshot", snapshotId)
            .addArgument("since_snapshot", sinceSnapshotId)
            .addArgument("format", format)
            .addArgument("options", readerOptions)
            .addArgument("exclude", excludeGlobs)
            .addArgument("ignore", ignoredCodes);
    try (SparkSession spark = EmbeddedSpark.startSession(settings)) {
      return call.collectRows(spark);
    }
  }
}
