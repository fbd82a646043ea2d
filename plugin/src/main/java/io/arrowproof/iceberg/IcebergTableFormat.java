package io.arrowproof.iceberg;

import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.iceberg.procedures.ProcedureGate;
import io.arrowproof.iceberg.write.BaselineHistory;
import io.arrowproof.sql.checks.Baselines;
import io.arrowproof.write.ddl.GatedTableFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.jspecify.annotations.Nullable;

/** The Iceberg table format. This class links to no Iceberg class. */
public final class IcebergTableFormat implements GatedTableFormat {
  @Override
  public boolean isGated(Table table) {
    return IcebergClasses.isIcebergTable(table);
  }

  /**
   * {@code SparkSessionCatalog} delegates other providers to Spark; {@code SparkCatalog} does not.
   */
  @Override
  public boolean createsGatedTable(CatalogPlugin catalog, @Nullable String provider) {
    List<String> classNames =
        Stream.<Class<?>>iterate(catalog.getClass(), Objects::nonNull, Class::getSuperclass)
            .map(Class::getName)
            .toList();
    return provider == null
        ? classNames.stream().anyMatch(name -> name.startsWith("org.apache.iceberg."))
        : provider.equalsIgnoreCase("iceberg")
            || classNames.contains("org.apache.iceberg.spark.SparkCatalog");
  }

  @Override
  public @Nullable Long getSnapshotId(Table table) {
    String snapshotId = table.properties().getOrDefault("current-snapshot-id", "none");
    return snapshotId.equals("none") ? null : Long.valueOf(snapshotId);
  }

  @Override
  public Baselines getBaselines(Table table) {
    IcebergClasses.requireLinkedIceberg(table, table.name());
    return BaselineHistory.loadBaselines(table);
  }

  @Override
  public List<TableChange> applyDataChanges(
      SparkSession spark, ResolvedTable target, List<TableChange> changes) {
    return ProcedureGate.applySnapshotProperty(spark, target, changes);
  }
}
