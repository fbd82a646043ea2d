package io.arrowproof.cli;

import io.arrowproof.cli.compat.SparkSessionShim;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/**
 * Starts Spark with the plugin enabled: locally, unless spark-submit or a setting names a master.
 */
final class EmbeddedSpark {
  private static final String PLUGINS_KEY = "spark.plugins";
  private static final String PLUGIN_CLASS_NAME = "io.arrowproof.ArrowproofPlugin";

  private EmbeddedSpark() {}

  static SparkSession startSession(Map<String, String> settings) {
    SparkConf conf = new SparkConf();
    settings.forEach(conf::set);
    String plugins = conf.get(PLUGINS_KEY, "");
    if (!plugins.contains(PLUGIN_CLASS_NAME)) {
      conf.set(
          PLUGINS_KEY, plugins.isBlank() ? PLUGIN_CLASS_NAME : plugins + "," + PLUGIN_CLASS_NAME);
    }
    if (!conf.contains("spark.master")) {
      conf.setMaster("local[*]")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false");
    }
    conf.setIfMissing("spark.app.name", "arrowproof");
    return SparkSessionShim.createSession(conf);
  }
}
