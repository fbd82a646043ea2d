package io.arrowproof.iceberg.audit;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.sql.audit.DistributedAudit;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.tables.iceberg.AuditPlan;
import io.arrowproof.tables.iceberg.TableContext;
import io.arrowproof.tables.iceberg.TableFileAuditor;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.source.SerializableTableWithSize;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Audits an Iceberg table on the executors, through the table's {@code FileIO}. {@link
 * io.arrowproof.sql.audit.AuditSummary} aggregates the results on the driver.
 */
public final class IcebergAudit {
  private final SparkSession spark;
  private final JavaSparkContext sparkContext;
  private final Table table;
  private final Broadcast<Table> tableBroadcast;
  private final Schema schema;
  private final AuditOptions options;
  private final List<CheckDefinition> checks;

  /**
   * Prepares an audit.
   *
   * @param schema the table's current schema or an earlier one
   * @param checks the checks on live rows; evaluated at any level
   */
  public IcebergAudit(
      SparkSession spark,
      Table table,
      Schema schema,
      AuditOptions options,
      List<CheckDefinition> checks) {
    this.spark = spark;
    this.sparkContext = JavaSparkContext.fromSparkContext(spark.sparkContext());
    this.table = table;
    this.tableBroadcast = sparkContext.broadcast(SerializableTableWithSize.copyOf(table));
    this.schema = schema;
    this.options = options;
    this.checks = checks;
  }

  /**
   * Audits the files and metadata that {@code snapshot} has and {@code baseSnapshot} has not,
   * whether or not one is an ancestor of the other. A null snapshot is empty.
   */
  public JavaRDD<AuditedFile> auditSnapshot(
      @Nullable Snapshot baseSnapshot, @Nullable Snapshot snapshot) {
    if (snapshot == null) {
      return sparkContext.emptyRDD();
    }
    AuditPlan plan = AuditPlan.forSnapshot(table, baseSnapshot, snapshot, options.level());
    return runPlan(plan, createContext(), snapshot);
  }

  /** Audits uncommitted manifests and files that an import appends to the current snapshot. */
  public JavaRDD<AuditedFile> auditAppend(
      List<ManifestFile> manifests, List<? extends ContentFile<?>> files) {
    AuditPlan plan = AuditPlan.forAppend(table, manifests, files, options.level());
    return runPlan(plan, createContext().asImport(), null);
  }

  /**
   * Audits files that an import has no manifest entry for, against the schema only.
   *
   * @param files rows of a location and a nullable format name
   */
  public JavaRDD<AuditedFile> auditUnlistedFiles(Dataset<Row> files) {
    TableContext context = createContext().asImport();
    AuditOptions auditOptions = options;
    return files
        .toJavaRDD()
        .map(file -> {
          String location = file.getString(0);
          Format format = file.isNullAt(1) ? null : Format.parseFormat(file.getString(1));
          FileReport report =
              context
                  .createFileAudit()
                  .auditUnlistedFile(location, auditOptions.withFormat(format));
          return new AuditedFile(location, null, report);
        });
  }

  /**
   * Validates the manifests of {@code plan} and the references between entries, but no data file.
   */
  public JavaRDD<AuditedFile> validateMetadata(AuditPlan plan) {
    return new DistributedPlan(sparkContext, createContext(), options, plan).validateMetadata();
  }

  private JavaRDD<AuditedFile> runPlan(
      AuditPlan plan, TableContext context, @Nullable Snapshot snapshot) {
    TableFileAuditor.CheckEvaluator checkEvaluator = null;
    if (!checks.isEmpty()) {
      checkEvaluator =
          new RowCheckAudit(spark, table, checks, plan.hasDeletes() ? snapshot : null)
              ::findViolations;
    }
    DistributedPlan distributedPlan = new DistributedPlan(sparkContext, context, options, plan);
    return new DistributedAudit<>(new TableFileAuditor(context, snapshot, checkEvaluator), options)
        .auditFiles(spark, distributedPlan.listFiles())
        .union(distributedPlan.validateMetadata());
  }

  private TableContext createContext() {
    return new TableContext(table, tableBroadcast::value, schema, new SparkRuntimeRowReader())
        .withReadableEncodings();
  }
}
