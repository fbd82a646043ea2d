package io.arrowproof;

import io.arrowproof.config.SessionSettings;
import io.arrowproof.config.Settings;
import io.arrowproof.exchange.ExchangeGuard;
import io.arrowproof.iceberg.IcebergTableFormat;
import io.arrowproof.iceberg.IcebergWriteExtensions;
import io.arrowproof.iceberg.audit.AuditExtensions;
import io.arrowproof.iceberg.procedures.ProcedureGate;
import io.arrowproof.iceberg.scan.ScanGuard;
import io.arrowproof.results.HistoryFunction;
import io.arrowproof.sql.checks.CheckFunctions;
import io.arrowproof.sql.functions.SqlFunctions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.internal.SQLConf;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Registers each integration with a Spark session. {@link ArrowproofPlugin} adds it to every
 * session.
 */
public final class ArrowproofExtensions
    extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!ExchangeGuard.isEnabled()) {
      throw new IllegalStateException(
          "Arrowproof's extension is named in spark.sql.extensions, but its plugin is not running,"
              + " so Arrow batches would not be validated. Set spark.plugins="
              + ArrowproofPlugin.class.getName()
              + " before the SparkContext starts; it adds the extension itself.");
    }
    SessionSettings.registerCheckRule(extensions);
    StatusFunction.registerFunction(extensions);
    ReportFunction.registerFunction(extensions);
    HistoryFunction.registerFunction(extensions);
    ExchangeGuard.registerRules(extensions);
    SqlFunctions.registerFunctions(extensions, () -> Settings.IGNORE.getValue(SQLConf.get()));
    CheckFunctions.registerFunctions(
        extensions, new GatedCheckEnvironment(new IcebergTableFormat()));
    IcebergWriteExtensions.registerExtensions(extensions);
    ProcedureGate.registerRules(extensions);
    ScanGuard.registerRules(extensions);
    AuditExtensions.registerExtensions(extensions);
    return BoxedUnit.UNIT;
  }
}
