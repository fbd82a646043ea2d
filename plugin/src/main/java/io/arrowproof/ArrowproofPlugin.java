package io.arrowproof;

import io.arrowproof.config.SessionSettings;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.exchange.ExchangeGuard;
import io.arrowproof.exchange.compat.SparkArrow;
import io.arrowproof.iceberg.compat.IcebergSupport;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;
import scala.util.Properties;

/** Enables Arrowproof: {@code --conf spark.plugins=io.arrowproof.ArrowproofPlugin}. */
public final class ArrowproofPlugin implements SparkPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(ArrowproofPlugin.class);
  private static final String EXTENSIONS_KEY = "spark.sql.extensions";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        BuildInfo build = BuildInfo.loadFromResource();
        build.requireCompatibleRuntime(spark.version(), Properties.versionNumberString());
        for (Tuple2<String, String> setting : context.conf().getAll()) {
          SessionSettings.requireValidSetting(setting._1(), setting._2());
        }
        SessionSettings.registerConfigEntries();
        addExtension(context.conf());
        SparkArrow.enableSafeConversionByDefault(context.conf());
        ExchangeGuard.enableGuard();
        IcebergSupport.getIncompatibility()
            .ifPresent(reason ->
                LOG.error(
                    "Writes to Iceberg tables will fail: {}. Use Iceberg {}",
                    reason,
                    IcebergSupport.SUPPORTED_RELEASES));
        LOG.info(
            "Arrowproof {} is enabled, with {} kernels", build.version(), Kernels.ACTIVE.getName());
        return Map.of();
      }

      @Override
      public void shutdown() {
        ExchangeGuard.disableGuard();
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> driverConf) {
        ExchangeGuard.enableGuard();
        LOG.info(
            "Arrowproof is enabled on executor {}, with {} kernels",
            context.executorID(),
            Kernels.ACTIVE.getName());
      }

      @Override
      public void shutdown() {
        ExchangeGuard.disableGuard();
      }
    };
  }

  private static void addExtension(SparkConf conf) {
    String extensionClassName = ArrowproofExtensions.class.getName();
    String configuredExtensions = conf.get(EXTENSIONS_KEY, "");
    if (Arrays.stream(configuredExtensions.split(","))
        .map(String::strip)
        .noneMatch(extensionClassName::equals)) {
      conf.set(
          EXTENSIONS_KEY,
          configuredExtensions.isBlank()
              ? extensionClassName
              : configuredExtensions + "," + extensionClassName);
    }
  }
}
