package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.GatedProcedure;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.quarantine.StagedFileRetainingTable;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** One CALL of a {@link GatedProcedure}. Iceberg executes it and reports invalid arguments. */
final class GatedProcedureCall {
  static final String TABLE_PARAMETER = "table";
  static final String SOURCE_TABLE_PARAMETER = "source_table";

  private final SparkSession spark;
  private final GatedProcedure procedure;
  private final TableCatalog catalog;
  private final ProcedureArguments arguments;

  GatedProcedureCall(
      GatedProcedure procedure, Object icebergProcedure, ProcedureArguments arguments) {
    arguments.requireDeclaredParameter(TABLE_PARAMETER);
    this.spark = arguments.spark();
    this.procedure = procedure;
    this.catalog = IcebergInternals.getProcedureCatalog(icebergProcedure);
    this.arguments = arguments;
  }

  /**
   * Runs the call.
   *
   * @param procedureInvoker builds Iceberg's procedure on a catalog and calls it with the arguments
   * @param countResultFactory creates a single-row result from a column name and a count
   */
  <R> R runProcedure(
      BiFunction<TableCatalog, InternalRow, R> procedureInvoker,
      BiFunction<String, Long, R> countResultFactory) {
    Optional<R> result =
        switch (procedure) {
          case MIGRATE ->
              TableMigration.of(procedure, arguments)
                  .map(migration ->
                      countResultFactory.apply("migrated_files_count", migration.migrateTable()));
          case SNAPSHOT ->
              TableMigration.of(procedure, arguments)
                  .map(migration ->
                      countResultFactory.apply("imported_files_count", migration.snapshotTable()));
          default -> runOnExistingTable(procedureInvoker);
        };
    return result.orElseGet(() -> procedureInvoker.apply(catalog, arguments.row()));
  }

  /** Empty if the call needs no interception, or if Iceberg will reject its name. */
  private <R> Optional<R> runOnExistingTable(
      BiFunction<TableCatalog, InternalRow, R> procedureInvoker) {
    CatalogAndIdentifier target =
        arguments
            .resolveTable(TABLE_PARAMETER, catalog)
            .filter(resolvedName -> resolvedName.catalog().equals(catalog))
            .orElse(null);
    BaseTable table =
        target == null ? null : AuditingTables.loadBaseTable(catalog, target.identifier());
    if (target == null || table == null) {
      return Optional.empty();
    }
    CommitFileValidator validator = CommitFileValidator.forProcedure(spark, target, procedure);
    table.refresh();
    // The procedure rejects a name that resolves to another catalog object than the proxy. An
    // unqualified name resolves to the proxy.
    InternalRow renamedArguments = arguments.replaceString(TABLE_PARAMETER, "audited");
    if (procedure == GatedProcedure.REMOVE_ORPHAN_FILES) {
      return StagedFileRetainingTable.of(table)
          .map(view -> AuditingTables.createSingleTableCatalog(catalog, view))
          .map(viewCatalog -> procedureInvoker.apply(viewCatalog, renamedArguments));
    }
    if (validator.resolvePolicy(table.properties()).isEmpty()) {
      return Optional.empty();
    }
    boolean isImport = procedure.isImport();
    BaseTable auditingTable =
        isImport
            ? new AuditingImportTable(validator, table, null)
            : AuditingTables.wrapForPublishing(validator, table);
    R result;
    try {
      result =
          procedureInvoker.apply(
              AuditingTables.createSingleTableCatalog(catalog, auditingTable), renamedArguments);
    } catch (Exception e) {
      if (isImport) {
        arguments
            .resolveTable(
                SOURCE_TABLE_PARAMETER, spark.sessionState().catalogManager().v2SessionCatalog())
            .ifPresent(source ->
                ImportFailureDiagnoser.forSource(source)
                    .throwIfFileIsUnreadable(e, validator, auditingTable));
      }
      throw e;
    }
    // The procedure refreshed only the cached plans of the placeholder name.
    if (!spark.sharedState().cacheManager().isEmpty()) {
      spark.catalog().refreshTable(validator.tableName().toString());
    }
    return Optional.of(result);
  }
}
