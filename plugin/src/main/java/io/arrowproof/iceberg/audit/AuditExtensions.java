package io.arrowproof.iceberg.audit;

import io.arrowproof.config.Settings;
import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.audit.AuditFunction;
import io.arrowproof.sql.audit.AuditableTable;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.internal.SQLConf;

/** Registers the audit. No Iceberg class is loaded until an Iceberg table is audited. */
public final class AuditExtensions {
  private AuditExtensions() {}

  /** Adds the table function {@code validate_arrow}. */
  public static void registerExtensions(SparkSessionExtensions extensions) {
    AuditFunction.registerFunction(
        extensions,
        properties -> Settings.IGNORE.getValue(SQLConf.get(), properties),
        new IcebergProvider());
  }

  private static final class IcebergProvider implements AuditableTable.Provider {
    @Override
    public Optional<AuditableTable> findAuditableTable(Table table) {
      if (!IcebergClasses.isIcebergTable(table)) {
        return Optional.empty();
      }
      IcebergClasses.requireLinkedIceberg(table, table.name());
      return AuditableIcebergTable.of(table);
    }

    @Override
    public Optional<Table> loadUnanalyzableTable(
        SparkSession spark, String tableName, UnsupportedOperationException failure) {
      boolean isThrownByIceberg =
          Arrays.stream(failure.getStackTrace())
              .anyMatch(
                  frame -> frame.getClassName().equals("org.apache.iceberg.spark.SparkSchemaUtil"));
      return isThrownByIceberg
          ? AuditableIcebergTable.loadFromCatalog(spark, tableName)
          : Optional.empty();
    }
  }
}
