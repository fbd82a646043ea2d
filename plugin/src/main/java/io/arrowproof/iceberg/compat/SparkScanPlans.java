package io.arrowproof.iceberg.compat;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;

/** Inspects the scans and filters of Spark's optimized plans. Does not link to Iceberg. */
public final class SparkScanPlans {
  private SparkScanPlans() {}

  /** The catalog's table, without the wrapper that Spark adds for DELETE, UPDATE and MERGE. */
  public static Table getTable(DataSourceV2Relation relation) {
    return relation.table() instanceof RowLevelOperationTable wrapper
        ? wrapper.table()
        : relation.table();
  }

  /** The scans of Iceberg tables in {@code plan} and its subqueries. */
  public static List<DataSourceV2ScanRelation> listIcebergScans(LogicalPlan plan) {
    List<DataSourceV2ScanRelation> scans = new ArrayList<>();
    if (plan instanceof DataSourceV2ScanRelation scan
        && IcebergClasses.isIcebergConnectorObject(scan.scan())
        && IcebergClasses.isIcebergTable(getTable(scan.relation()))) {
      scans.add(scan);
    }
    ScalaInterop.toList(plan.subqueries()).forEach(query -> scans.addAll(listIcebergScans(query)));
    ScalaInterop.toList(plan.children()).forEach(child -> scans.addAll(listIcebergScans(child)));
    return scans;
  }

  /** The conjuncts of {@code condition} that Spark can pass to a connector. */
  public static List<Predicate> translateConjuncts(Expression condition) {
    if (condition instanceof And conjunction) {
      List<Predicate> predicates = new ArrayList<>(translateConjuncts(conjunction.left()));
      predicates.addAll(translateConjuncts(conjunction.right()));
      return predicates;
    }
    return ScalaInterop.toList(DataSourceV2Strategy$.MODULE$.translateFilterV2(condition).toList());
  }
}
