package io.arrowproof.cli.local;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;

/** The Spark settings of a command, for an audit that does not start Spark. */
public final class LocalSettings {
  private static final String HADOOP_PREFIX = "spark.hadoop.";
  private static final String CATALOG_PREFIX = "spark.sql.catalog.";

  private final Map<String, String> settings = new HashMap<>();

  /**
   * Like {@code SparkConf}, this includes system properties, which is how spark-submit passes
   * settings.
   */
  public LocalSettings(Map<String, String> commandLineSettings) {
    for (String key : System.getProperties().stringPropertyNames()) {
      if (key.startsWith("spark.")) {
        settings.put(key, System.getProperty(key));
      }
    }
    settings.putAll(commandLineSettings);
    settings.remove("spark.ui.showConsoleProgress");
  }

  /** Whether a setting, such as {@code spark.master}, takes effect only in Spark. */
  public boolean requiresSpark() {
    return settings.keySet().stream()
        .anyMatch(key -> !key.startsWith(HADOOP_PREFIX) && !key.startsWith(CATALOG_PREFIX));
  }

  /**
   * Whether Iceberg loads {@code catalogName} as Spark would. A Hive catalog needs Spark's client.
   */
  public boolean isIcebergCatalog(String catalogName) {
    Map<String, String> options = getCatalogOptions(catalogName);
    String catalogType = options.getOrDefault("catalog-impl", options.getOrDefault("type", "hive"));
    return "org.apache.iceberg.spark.SparkCatalog"
            .equals(settings.get(CATALOG_PREFIX + catalogName))
        && !catalogType.toLowerCase(Locale.ROOT).contains("hive")
        // Spark substitutes variables.
        && options.values().stream().noneMatch(value -> value.contains("${"));
  }

  /** The keys are case-insensitive, as in Spark. */
  public Map<String, String> getCatalogOptions(String catalogName) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(getSettingsWithPrefix(CATALOG_PREFIX + catalogName + "."));
    return options;
  }

  public Configuration createCatalogHadoopConf(String catalogName) {
    Configuration hadoopConf = createHadoopConf();
    getSettingsWithPrefix(CATALOG_PREFIX + catalogName + ".hadoop.").forEach(hadoopConf::set);
    return hadoopConf;
  }

  boolean hasDefaultHadoopConf() {
    return getSettingsWithPrefix(HADOOP_PREFIX).isEmpty()
        && LocalSettings.class.getResource("/core-site.xml") == null;
  }

  Configuration createHadoopConf() {
    Configuration hadoopConf = new Configuration();
    getSettingsWithPrefix(HADOOP_PREFIX).forEach(hadoopConf::set);
    return hadoopConf;
  }

  /** Returns the settings whose key starts with {@code prefix}, without it. */
  private Map<String, String> getSettingsWithPrefix(String prefix) {
    Map<String, String> subset = new HashMap<>();
    settings.forEach((key, value) -> {
      if (key.startsWith(prefix)) {
        subset.put(key.substring(prefix.length()), value);
      }
    });
    return subset;
  }
}
