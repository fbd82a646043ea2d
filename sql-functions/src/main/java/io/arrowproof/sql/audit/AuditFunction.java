package io.arrowproof.sql.audit;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.TargetTable;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.sql.audit.AuditArguments.ArgumentName;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.DeferredJob;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.functions.FunctionDescriptors;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The table function {@code validate_arrow}, which audits stored files. */
public final class AuditFunction {
  private final Function<Map<String, String>, Ignored> defaultIgnored;
  private final AuditableTable.Provider provider;

  private AuditFunction(
      Function<Map<String, String>, Ignored> defaultIgnored, AuditableTable.Provider provider) {
    this.defaultIgnored = defaultIgnored;
    this.provider = provider;
  }

  /**
   * Registers the function in a session.
   *
   * @param defaultIgnored returns the ignore list for a call without an {@code ignore} argument,
   *     from the properties of the named table, if any; called on the driver during analysis
   * @param provider identifies the tables that are not file-source tables
   */
  public static void registerFunction(
      SparkSessionExtensions extensions,
      Function<Map<String, String>, Ignored> defaultIgnored,
      AuditableTable.Provider provider) {
    AuditFunction function = new AuditFunction(defaultIgnored, provider);
    FunctionDescriptors.VALIDATE_ARROW.injectTableFunction(
        extensions, arguments -> AnalysisErrors.parseOrThrow(() -> function.createPlan(arguments)));
    DeferredJob.registerStrategy(extensions);
  }

  /** Spark 4 reads only a few charsets by default, and its error describes how to enable others. */
  private static void checkCharset(ReaderOptions readerOptions) {
    CSVOptions unused =
        new CSVOptions(
            ScalaInterop.toMap(Map.of("encoding", readerOptions.get(ReaderOption.ENCODING))),
            true,
            "UTC");
  }

  private LogicalPlan createPlan(List<Expression> expressions) {
    AuditArguments arguments = new AuditArguments(expressions);
    AuditOptions options = AuditOptions.at(Level.parse(arguments.getText(ArgumentName.LEVEL)));
    if (arguments.hasArgument(ArgumentName.FORMAT)) {
      options = options.withFormat(Format.parseFormat(arguments.getText(ArgumentName.FORMAT)));
    }
    ReaderOptions readerOptions = arguments.getReaderOptions();
    if (readerOptions != null) {
      checkCharset(readerOptions);
      options = options.withReaderOptions(readerOptions);
    }
    ArgumentName tableArgument =
        arguments.hasArgument(ArgumentName.PATH)
            ? ArgumentName.LIKE_TABLE
            : ArgumentName.TABLE_NAME;
    AuditSource source;
    Map<String, String> properties = Map.of();
    if (arguments.hasArgument(tableArgument)) {
      String tableName = arguments.getText(tableArgument);
      ResolvedAuditTable table =
          tableArgument == ArgumentName.TABLE_NAME
              ? ResolvedAuditTable.resolveSource(SparkSession.active(), tableName, provider)
              : new ResolvedAuditTable(SparkSession.active(), tableName, provider);
      properties = table.getProperties();
      source =
          arguments.hasArgument(ArgumentName.PATH)
              ? table.getLoadSource(arguments.getPaths(), arguments.getExclusions())
              : table.getAuditSource(arguments.getVersion());
    } else {
      source = new PathSource(arguments.getPaths(), arguments.getExclusions(), TargetTable.NONE);
    }
    Ignored ignored =
        arguments.hasArgument(ArgumentName.IGNORE)
            ? Ignored.parse(arguments.getText(ArgumentName.IGNORE))
            : defaultIgnored.apply(properties);
    AuditOptions auditOptions = options.withIgnored(ignored);
    return new DeferredJob(
            "validate_arrow " + arguments,
            AuditRows.SCHEMA,
            spark -> source.auditFiles(spark, auditOptions).flatMap(AuditRows::toRows))
        .toPlan();
  }
}
