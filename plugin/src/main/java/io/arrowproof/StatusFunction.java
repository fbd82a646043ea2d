package io.arrowproof;

import io.arrowproof.config.Setting;
import io.arrowproof.config.Settings;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.iceberg.compat.IcebergSupport;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.List;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** {@code arrowproof_status()}: the driver's version, kernels and state of each integration. */
final class StatusFunction {
  private static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "arrowproof_status",
          "_FUNC_() - Returns the version, the active kernels and each integration's state.",
          """
          > SELECT _FUNC_().exchange_guard;
           armed (level full, on failure fail)
          """);

  private static final StructType RESULT_TYPE =
      new StructType()
          .add("version", DataTypes.StringType)
          .add("kernels", DataTypes.StringType)
          .add("exchange_guard", DataTypes.StringType)
          .add("sql_functions", DataTypes.StringType)
          .add("iceberg_gate", DataTypes.StringType);

  private StatusFunction() {}

  static void registerFunction(SparkSessionExtensions extensions) {
    DESCRIPTOR.injectFunction(extensions, StatusFunction::buildExpression);
  }

  private static Expression buildExpression(List<Expression> arguments) {
    if (!arguments.isEmpty()) {
      throw AnalysisErrors.throwError("arrowproof_status() takes no arguments");
    }
    String guardStatus = formatStatus(Settings.EXCHANGE_LEVEL, Settings.EXCHANGE_ON_FAILURE);
    return new StatusExpression(
        Literal.create(
            RowFactory.create(
                BuildInfo.loadFromResource().version(),
                Kernels.ACTIVE.getName(),
                guardStatus,
                "armed",
                getGateStatus()),
            RESULT_TYPE));
  }

  private static String getGateStatus() {
    if (IcebergSupport.isLinked()) {
      return IcebergSupport.getIncompatibility()
          .map(reason -> "unsupported (" + reason + "; writes to Iceberg tables fail)")
          .orElseGet(() -> formatStatus(Settings.WRITE_LEVEL, Settings.WRITE_ON_FAILURE));
    }
    return IcebergSupport.isVisibleToSpark()
        ? "off (Iceberg is not visible to Arrowproof's class loader: add both jars in the same way)"
        : "off (Iceberg is not on the class path)";
  }

  private static String formatStatus(Setting<Level> level, Setting<OnFailure> onFailure) {
    SQLConf conf = SQLConf.get();
    return level.getValue(conf) == Level.NONE
        ? "off (level none)"
        : "armed (level " + level.getValue(conf) + ", on failure " + onFailure.getValue(conf) + ")";
  }
}
