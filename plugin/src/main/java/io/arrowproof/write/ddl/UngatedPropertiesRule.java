package io.arrowproof.write.ddl;

import io.arrowproof.config.ArrowproofProperties;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.runtime.BoxedUnit;

/**
 * Rejects Arrowproof's keys where they would have no effect: in the options of any write, and in
 * the properties of any table, view or namespace that is not gated.
 */
final class UngatedPropertiesRule {
  /** Matched by name, because the package of these nodes differs between Spark releases. */
  private static final String STREAMING_WRITE_PREFIX = "WriteToMicroBatchDataSource";

  private UngatedPropertiesRule() {}

  static void registerRule(SparkSessionExtensions extensions, GatedTableFormat format) {
    extensions.injectCheckRule(spark ->
        plan -> {
          plan.foreach(node -> {
            validateNode(node, format);
            return BoxedUnit.UNIT;
          });
          return BoxedUnit.UNIT;
        });
  }

  private static void validateNode(LogicalPlan node, GatedTableFormat format) {
    if (!(node instanceof Command || node.nodeName().startsWith(STREAMING_WRITE_PREFIX))
        || (node instanceof SetTableProperties alter
            && alter.table() instanceof ResolvedTable table
            && format.isGated(table.table()))) {
      return;
    }
    boolean createsGatedTable =
        CreateTableCommand.matchPlan(node).filter(command -> command.isGated(format)).isPresent();
    for (Object argument : CaseClasses.getArguments(node)) {
      if (argument instanceof TableSpec spec) {
        rejectKeys(spec.options());
        rejectKeys(createsGatedTable ? null : spec.properties());
      } else {
        rejectKeys(argument);
      }
    }
  }

  /** Searches a command's argument for maps of options or properties. */
  private static void rejectKeys(@Nullable Object argument) {
    if (argument instanceof Option<?> option && option.isDefined()) {
      rejectKeys(option.get());
    } else if (argument instanceof CatalogTable table) {
      rejectKeys(table.properties());
      rejectKeys(table.storage().properties());
    } else if (argument instanceof scala.collection.Map<?, ?> map) {
      for (Object key : ScalaInterop.toList(map.keys())) {
        if (key instanceof String propertyKey && ArrowproofProperties.isReservedKey(propertyKey)) {
          throw AnalysisErrors.throwError(
              SqlText.escapeControlCharacters(
                  ("The property or option '%s' would have no effect here. Keys under arrowproof."
                          + " apply only in the TBLPROPERTIES of an Iceberg table, and keys under"
                          + " spark.arrowproof. only in the session. Remove or unset it; to check"
                          + " any other table, use validate_checks")
                      .formatted(propertyKey)));
        }
      }
    }
  }
}
