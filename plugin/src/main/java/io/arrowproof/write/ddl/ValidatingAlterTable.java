package io.arrowproof.write.ddl;

import io.arrowproof.config.Setting;
import io.arrowproof.config.Settings;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.CheckValidator;
import io.arrowproof.sql.checks.InvalidCheckException;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.WritePolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.datasources.v2.AlterTableExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** An {@code ALTER TABLE} that validates Arrowproof's properties and the table's checks. */
final class ValidatingAlterTable {
  private static final Logger LOG = LoggerFactory.getLogger(ValidatingAlterTable.class);

  private final SparkSession spark;
  private final GatedTableFormat format;
  private final ResolvedTable target;
  private final List<TableChange> changes;
  private final String tableName;
  private final CheckContext context;

  ValidatingAlterTable(
      SparkSession spark,
      GatedTableFormat format,
      ResolvedTable target,
      List<TableChange> changes) {
    this.spark = spark;
    this.format = format;
    this.target = target;
    this.changes = changes;
    // Existing violations are accepted only under an explicit ON VIOLATION WARN.
    this.context =
        CheckContext.forTable(TableName.of(target.catalog(), target.identifier()), OnFailure.FAIL);
    this.tableName = context.tableName().toString();
  }

  static boolean needsValidation(TableChange change) {
    return change instanceof TableChange.SetProperty
        || change instanceof TableChange.RemoveProperty
        || removesColumnName(change);
  }

  private static boolean removesColumnName(TableChange change) {
    return change instanceof TableChange.DeleteColumn || change instanceof TableChange.RenameColumn;
  }

  @Override
  public String toString() {
    return tableName;
  }

  void executeCommand() {
    Table table = reloadTable();
    Map<String, String> assignedProperties = new HashMap<>();
    List<String> removedKeys = new ArrayList<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty property) {
        assignedProperties.put(property.property(), property.value());
      } else if (change instanceof TableChange.RemoveProperty property) {
        removedKeys.add(property.property());
      } else if (removesColumnName(change)) {
        requireUnreferencedColumn(table, (TableChange.ColumnChange) change);
      }
    }
    PropertyUpdate update =
        AnalysisErrors.parseOrThrow(
            () -> validateProperties(table, assignedProperties, removedKeys));
    List<CheckConstraint> changedChecks =
        parseChecks(update.getChangedChecks()).stream()
            .filter(ValidatingAlterTable::appliesToExistingRows)
            .toList();
    Long validatedSnapshotId = format.getSnapshotId(table);
    if (validatedSnapshotId != null) {
      validateExistingRows(changedChecks);
    }
    applyChanges(Stream.concat(changes.stream(), update.getSettingsChanges().stream()).toList());
    // Later commits enforce the new checks, but a commit may have occurred during the scan.
    if (!changedChecks.isEmpty()
        && !Objects.equals(validatedSnapshotId, format.getSnapshotId(reloadTable()))) {
      try {
        validateExistingRows(changedChecks);
      } catch (Exception e) {
        applyChanges(update.getRollbackChanges());
        throw e;
      }
    }
  }

  private void applyChanges(List<TableChange> tableChanges) {
    List<TableChange> remainingChanges = format.applyDataChanges(spark, target, tableChanges);
    new AlterTableExec(target.catalog(), target.identifier(), ScalaInterop.toSeq(remainingChanges))
        .executeCollect();
  }

  /** Validates only what the statement changes, so that invalid properties can be corrected. */
  private PropertyUpdate validateProperties(
      Table table, Map<String, String> assignedProperties, List<String> removedKeys) {
    SQLConf conf = spark.sessionState().conf();
    PropertyUpdate update =
        new PropertyUpdate(table.properties(), assignedProperties, removedKeys, conf);
    if (Stream.of(Settings.WRITE_ON_FAILURE, Settings.QUARANTINE_TABLE)
            .map(Setting::tableKey)
            .anyMatch(update::isChanged)
        || !update.getChangedChecks().isEmpty()) {
      WritePolicy.requireQuarantineTable(update.getUpdatedProperties(), conf);
    }
    new CheckValidator(context)
        .resolveColumns(spark, getSchema(table), parseChecks(update.getAssignedChecks()));
    return update;
  }

  /** Rejects a drop or rename after which a check that now compiles would no longer compile. */
  private void requireUnreferencedColumn(Table table, TableChange.ColumnChange change) {
    for (CheckDefinition check : CheckProperties.getDefinitions(table.properties())) {
      StructType schema = getSchema(table);
      StructType updatedSchema =
          CatalogV2Util.applySchemaChanges(
              schema, ScalaInterop.toSeq(List.of(change)), Option.empty(), "ALTER TABLE");
      if (!isCompilable(check, updatedSchema) && isCompilable(check, schema)) {
        throw AnalysisErrors.throwError(
            SqlText.escapeControlCharacters(
                "Table %s: cannot drop or rename column %s, because check %s references it."
                        .formatted(tableName, ColumnPath.of(change.fieldNames()), check.name())
                    + " Unset %s first"
                        .formatted(CheckProperties.DEFINITION_PREFIX + check.name())));
      }
    }
  }

  private boolean isCompilable(CheckDefinition check, StructType schema) {
    try {
      new CheckValidator(context)
          .resolveColumns(
              spark,
              schema,
              List.of(check.parseConstraint(tableName, spark.sessionState().conf())));
      return true;
    } catch (InvalidCheckException e) {
      return false;
    }
  }

  private List<CheckConstraint> parseChecks(List<CheckDefinition> definitions) {
    return definitions.stream()
        .map(definition -> definition.parseConstraint(tableName, spark.sessionState().conf()))
        .toList();
  }

  private void validateExistingRows(List<CheckConstraint> checks) {
    if (checks.isEmpty()) {
      return;
    }
    spark.catalog().refreshTable(tableName);
    List<CheckResult> results =
        new CheckValidator(context).validateChecks(spark.table(tableName), checks);
    List<Finding> findings = new ArrayList<>();
    List<String> descriptions = new ArrayList<>();
    for (int index = 0; index < checks.size(); index++) {
      CheckResult result = results.get(index);
      Finding finding = checks.get(index).createFinding(result.failedRowCount());
      switch (result.status()) {
        case ERROR ->
            throw new IllegalStateException(
                SqlText.escapeControlCharacters(
                    "Table %s: cannot evaluate check %s on the existing rows: %s. No property was set"
                        .formatted(tableName, result.checkName(), result.message())));
        case WARNED ->
            LOG.warn("Table {} has existing violations: {}", tableName, result.message());
        case FAILED -> {
          findings.add(finding);
          descriptions.add(
              finding
                  + (result.failedRowCount() == null
                      ? "."
                      : ". Existing rows that violate it: " + result.failedRowCount() + "."));
        }
        default -> {}
      }
    }
    if (!findings.isEmpty()) {
      throw new SparkInvalidDataException(
          findings,
          "%s No property of %s was set. Correct the rows first; validate_rows lists them."
              .formatted(String.join(" ", descriptions), tableName));
    }
  }

  private static boolean appliesToExistingRows(CheckConstraint check) {
    return !check.isForNewRows()
        && !(check.body() instanceof CheckBody.Assertion assertion && assertion.isPerWrite());
  }

  private static StructType getSchema(Table table) {
    return CatalogV2Util.v2ColumnsToStructType(table.columns());
  }

  /** Bypasses the catalog's cache, which may be stale after a concurrent commit. */
  private Table reloadTable() {
    target.catalog().invalidateTable(target.identifier());
    try {
      return target.catalog().loadTable(target.identifier());
    } catch (NoSuchTableException e) {
      return ExceptionUtils.rethrow(e);
    }
  }
}
