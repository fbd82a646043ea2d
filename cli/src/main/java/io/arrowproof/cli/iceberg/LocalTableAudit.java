package io.arrowproof.cli.iceberg;

import io.arrowproof.cli.local.LocalAudit;
import io.arrowproof.cli.local.LocalSettings;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.tables.iceberg.AuditPlan;
import io.arrowproof.tables.iceberg.LocalPlan;
import io.arrowproof.tables.iceberg.RowReader;
import io.arrowproof.tables.iceberg.SnapshotSelection;
import io.arrowproof.tables.iceberg.TableContext;
import io.arrowproof.tables.iceberg.TableFileAuditor;
import io.arrowproof.tables.iceberg.TimeTravelTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * Audits an Iceberg table without Spark. The nullable components are the table function's arguments
 * of the same names.
 */
public record LocalTableAudit(
    Level level,
    @Nullable String ignore,
    @Nullable String branch,
    @Nullable Long snapshot,
    @Nullable Long sinceSnapshot) {
  private static final String IGNORE_PROPERTY = "arrowproof.ignore";

  /** Matches the properties that need Spark, such as checks: all but those that affect no audit. */
  private static final Pattern SPARK_PROPERTY =
      Pattern.compile("(?i:arrowproof\\.)(?!ignore$|write\\.|quarantine\\.).*", Pattern.DOTALL);

  /** All entries are in memory at once, at about 20 times this size. Above it, Spark is used. */
  private static final long MAX_MANIFEST_BYTES = Runtime.getRuntime().maxMemory() / 100;

  /**
   * Returns the same results as the table function; empty if the audit needs Spark.
   *
   * @param nameParts a catalog for which {@link LocalSettings#isIcebergCatalog} is true, a
   *     namespace and a name
   */
  public Optional<List<AuditedFile>> auditTable(List<String> nameParts, LocalSettings settings)
      throws IOException {
    String catalogName = nameParts.get(0);
    Catalog catalog =
        CatalogUtil.buildIcebergCatalog(
            catalogName,
            settings.getCatalogOptions(catalogName),
            settings.createCatalogHadoopConf(catalogName));
    try {
      Table table =
          catalog.loadTable(TableIdentifier.of(nameParts.stream().skip(1).toArray(String[]::new)));
      boolean requiresSpark =
          table instanceof BaseMetadataTable
              || table.properties().keySet().stream().anyMatch(SPARK_PROPERTY.asMatchPredicate());
      return requiresSpark ? Optional.empty() : auditSnapshot(table);
    } catch (NoSuchTableException e) {
      // Spark also resolves names such as db.orders.branch_staged.
      return Optional.empty();
    } finally {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    }
  }

  private Optional<List<AuditedFile>> auditSnapshot(Table currentTable) {
    SnapshotSelection selection =
        SnapshotSelection.of(
            currentTable, currentTable.currentSnapshot(), branch, snapshot, sinceSnapshot);
    Table table = TimeTravelTable.of(currentTable, selection.schema());
    String ignoreText =
        ignore != null ? ignore : table.properties().getOrDefault(IGNORE_PROPERTY, "");
    AuditOptions options = AuditOptions.at(level).withIgnored(Ignored.parse(ignoreText));
    if (selection.snapshot() == null) {
      return Optional.of(List.of());
    }
    AuditPlan auditPlan =
        AuditPlan.forSnapshot(table, selection.baseSnapshot(), selection.snapshot(), level);
    if (auditPlan.getManifestBytes() > MAX_MANIFEST_BYTES) {
      return Optional.empty();
    }
    RowReader rowReader =
        ServiceLoader.load(RowReader.class, LocalTableAudit.class.getClassLoader())
            .findFirst()
            .orElseThrow();
    TableContext context =
        new TableContext(table, () -> table, selection.schema(), rowReader).withReadableEncodings();

    LocalPlan localPlan = new LocalPlan(context, options, auditPlan);
    TableFileAuditor auditor = new TableFileAuditor(context, selection.snapshot(), null);
    List<AuditedFile> results =
        new ArrayList<>(LocalAudit.auditFiles(auditor, localPlan.listFiles(), options));
    results.addAll(localPlan.validateMetadata());
    return Optional.of(results);
  }
}
