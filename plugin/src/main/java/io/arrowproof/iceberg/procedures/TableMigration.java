package io.arrowproof.iceberg.procedures;

import static io.arrowproof.iceberg.procedures.GatedProcedureCall.SOURCE_TABLE_PARAMETER;
import static io.arrowproof.iceberg.procedures.GatedProcedureCall.TABLE_PARAMETER;
import static java.util.Objects.requireNonNull;

import io.arrowproof.config.ArrowproofProperties;
import io.arrowproof.iceberg.compat.GatedProcedure;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.actions.MigrateTable;
import org.apache.iceberg.actions.SnapshotTable;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.iceberg.spark.SparkTableUtil;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.iceberg.spark.source.StagedSparkTable;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code migrate} or {@code snapshot}. These procedures accept no catalog proxy, so
 * this class runs Iceberg's action directly and wraps the new table in an {@link
 * AuditingImportTable}.
 */
final class TableMigration {
  private static final String PROPERTIES = "properties";
  private static final String LOCATION = "location";
  private static final String DROP_BACKUP = "drop_backup";
  private static final String BACKUP_TABLE_NAME = "backup_table_name";
  private static final String PARALLELISM = "parallelism";
  private static final String IGNORE_MISSING_FILES = "ignore_missing_files";
  private static final Set<String> SUPPORTED_PARAMETERS =
      Set.of(
          TABLE_PARAMETER,
          SOURCE_TABLE_PARAMETER,
          PROPERTIES,
          LOCATION,
          DROP_BACKUP,
          BACKUP_TABLE_NAME,
          PARALLELISM,
          IGNORE_MISSING_FILES);

  private final CommitFileValidator validator;
  private final ProcedureArguments arguments;
  private final V1Table source;
  private final Map<String, String> propertiesArgument;

  /** The source table's properties, overridden by the {@code properties} argument. */
  private final Map<String, String> targetProperties = new HashMap<>();

  private @Nullable AuditingImportTable targetTable;

  private TableMigration(
      CommitFileValidator validator,
      ProcedureArguments arguments,
      V1Table source,
      Map<String, String> propertiesArgument) {
    this.validator = validator;
    this.arguments = arguments;
    this.source = source;
    this.propertiesArgument = propertiesArgument;
    ScalaInterop.toList(source.v1Table().properties())
        .forEach(property -> targetProperties.put(property._1(), property._2()));
    targetProperties.putAll(propertiesArgument);
  }

  /** Empty if validation is disabled for the new table, or if Iceberg will reject the call. */
  static Optional<TableMigration> of(GatedProcedure procedure, ProcedureArguments arguments) {
    boolean isInPlace = procedure == GatedProcedure.MIGRATE;
    String sourceParameter = isInPlace ? TABLE_PARAMETER : SOURCE_TABLE_PARAMETER;
    arguments.requireDeclaredParameter(sourceParameter);
    CatalogPlugin currentCatalog =
        arguments.spark().sessionState().catalogManager().currentCatalog();
    V1Table source =
        arguments
            .resolveTable(sourceParameter, currentCatalog)
            .map(TableMigration::loadSourceTable)
            .orElse(null);
    CatalogAndIdentifier tableName =
        arguments.resolveTable(TABLE_PARAMETER, currentCatalog).orElse(null);
    if (source == null
        || tableName == null
        || arguments.getInteger(PARALLELISM).orElse(1) <= 0
        || (!isInPlace
            && arguments.getString(sourceParameter).equals(arguments.getString(TABLE_PARAMETER)))) {
      return Optional.empty();
    }
    CommitFileValidator validator =
        CommitFileValidator.forProcedure(arguments.spark(), tableName, procedure);
    TableMigration migration =
        new TableMigration(validator, arguments, source, arguments.getProperties(PROPERTIES));
    return AnalysisErrors.parseOrThrow(() -> {
      ArrowproofProperties.requireValidProperties(migration.propertiesArgument);
      return validator.resolvePolicy(migration.targetProperties).map(policy -> migration);
    });
  }

  /** Returns the number of migrated files. */
  long migrateTable() {
    arguments.requireSupportedArguments(SUPPORTED_PARAMETERS);
    MigrateTable action =
        SparkActions.get(validator.spark())
            .migrateTable(arguments.getString(TABLE_PARAMETER).orElseThrow());
    action.tableProperties(propertiesArgument);
    if (arguments.isTrue(DROP_BACKUP)) {
      action.dropBackup();
    }
    arguments.getString(BACKUP_TABLE_NAME).ifPresent(action::backupTableName);
    createExecutor().ifPresent(action::executeWith);
    return executeAction(action, MigrationPreAudit.auditSource(validator, source, targetProperties))
        .migratedDataFilesCount();
  }

  /** Returns the number of imported files. */
  long snapshotTable() {
    arguments.requireSupportedArguments(SUPPORTED_PARAMETERS);
    SnapshotTable action =
        SparkActions.get(validator.spark())
            .snapshotTable(arguments.getString(SOURCE_TABLE_PARAMETER).orElseThrow());
    action
        .as(arguments.getString(TABLE_PARAMETER).orElseThrow())
        .tableProperties(propertiesArgument);
    arguments.getString(LOCATION).ifPresent(action::tableLocation);
    createExecutor().ifPresent(action::executeWith);
    return executeAction(action, null).importedDataFilesCount();
  }

  private Optional<ExecutorService> createExecutor() {
    return arguments.getInteger(PARALLELISM).map(SparkTableUtil::migrationService);
  }

  private <R> R executeAction(Action<?, R> action, @Nullable MigrationPreAudit preAudit) {
    if (arguments.isTrue(IGNORE_MISSING_FILES)) {
      IcebergInternals.ignoreMissingFiles(action);
    }
    InterceptingProxy.Interceptor stageCreateInterceptor =
        (delegateCall, stageArguments) ->
            wrapStagedTable(
                (StagedSparkTable) requireNonNull(delegateCall.invokeDelegate(stageArguments)),
                preAudit);
    IcebergInternals.wrapDestinationCatalog(
        action,
        catalog ->
            InterceptingProxy.createProxy(
                StagingTableCatalog.class, catalog, Map.of("stageCreate", stageCreateInterceptor)));
    try {
      return action.execute();
    } catch (Exception e) {
      if (targetTable != null) {
        ImportFailureDiagnoser.forTable(source.v1Table())
            .throwIfFileIsUnreadable(e, validator, targetTable);
      }
      throw e;
    }
  }

  private StagedSparkTable wrapStagedTable(
      StagedSparkTable stagedTable, @Nullable MigrationPreAudit preAudit) {
    Transaction transaction = IcebergInternals.getTransaction(stagedTable);
    targetTable = new AuditingImportTable(validator, transaction.table(), preAudit);
    return new StagedSparkTable(
        InterceptingProxy.createProxy(
            Transaction.class,
            transaction,
            Map.of("table", (delegateCall, noArguments) -> targetTable)));
  }

  private static @Nullable V1Table loadSourceTable(CatalogAndIdentifier tableName) {
    try {
      return tableName.catalog() instanceof TableCatalog catalog
              && catalog.loadTable(tableName.identifier()) instanceof V1Table table
          ? table
          : null;
    } catch (NoSuchTableException e) {
      return null;
    }
  }
}
