package io.arrowproof.iceberg.compat;

import static io.arrowproof.iceberg.compat.IcebergClasses.SPARK_PACKAGE;
import static io.arrowproof.iceberg.compat.IcebergClasses.SPARK_TABLE;

import io.arrowproof.sql.compat.InterceptingProxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.util.Utils;

/**
 * Verifies once per JVM that the Iceberg runtime has every class, field and method that the plugin
 * accesses by name. A renamed one would otherwise disable a hook silently. This class does not link
 * to Iceberg.
 */
public final class IcebergSupport {
  public static final String SUPPORTED_RELEASES = "1.10 to 1.12";

  private static final int MIN_MINOR_VERSION = 10;
  private static final Pattern VERSION_PATTERN = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\b");
  private static final String CONNECTOR_PACKAGE = "org.apache.spark.sql.connector.";

  /** The methods that are intercepted or invoked by name, by declaring type. */
  private static final Map<String, List<String>> METHOD_NAMES =
      Map.of(
          "org.apache.iceberg.AppendFiles",
          List.of("appendFile", "appendManifest", "commit"),
          "org.apache.iceberg.Snapshot",
          List.of("summary"),
          "org.apache.iceberg.Transaction",
          List.of("table"),
          SPARK_TABLE,
          List.of("table"),
          CONNECTOR_PACKAGE + "catalog.StagingTableCatalog",
          List.of("loadTable", "stageCreate"),
          CONNECTOR_PACKAGE + "write.Write",
          List.of("toBatch"),
          CONNECTOR_PACKAGE + "write.BatchWrite",
          List.of("createBatchWriterFactory", "onDataWriterCommit", "commit", "abort"));

  private static final ClassLoader LOADER = IcebergSupport.class.getClassLoader();
  private static final Optional<String> INCOMPATIBILITY =
      isLinked() ? findIncompatibility(LOADER) : Optional.empty();

  private IcebergSupport() {}

  /** Whether Iceberg's Spark connector is visible to the plugin's class loader. */
  public static boolean isLinked() {
    return isClassPresent(SPARK_TABLE, LOADER);
  }

  /** Whether Iceberg's Spark connector is visible to Spark, if not necessarily to the plugin. */
  public static boolean isVisibleToSpark() {
    return isClassPresent(SPARK_TABLE, Utils.getContextOrSparkClassLoader());
  }

  /** Why the linked Iceberg cannot be gated; empty if it can be, or if none is linked. */
  public static Optional<String> getIncompatibility() {
    return INCOMPATIBILITY;
  }

  static Optional<String> findIncompatibility(ClassLoader loader) {
    String release = "Iceberg";
    try {
      Class<?> buildClass = Class.forName("org.apache.iceberg.IcebergBuild", true, loader);
      String version = (String) buildClass.getMethod("version").invoke(null);
      release += " " + version;
      if (isOlderThanSupported(version)) {
        return Optional.of(release + " is older than 1." + MIN_MINOR_VERSION);
      }
      verifyMembers(loader);
      return Optional.empty();
    } catch (ReflectiveOperationException | LinkageError e) {
      return Optional.of(
          "%s failed verification with %s: %s"
              .formatted(release, e.getClass().getSimpleName(), e.getMessage()));
    }
  }

  /** A vendor build may report no version. In that case only its members are verified. */
  static boolean isOlderThanSupported(String version) {
    Matcher matcher = VERSION_PATTERN.matcher(version);
    if (!matcher.lookingAt()) {
      return false;
    }
    int majorVersion = Integer.parseInt(matcher.group(1));
    return majorVersion < 1
        || (majorVersion == 1 && Integer.parseInt(matcher.group(2)) < MIN_MINOR_VERSION);
  }

  @SuppressWarnings("ReturnValueIgnored") // A lookup throws if the member is missing.
  private static void verifyMembers(ClassLoader loader) throws ReflectiveOperationException {
    for (ReflectedField field : ReflectedField.values()) {
      field.verifyDeclaration(loader);
    }
    for (Map.Entry<String, List<String>> entry : METHOD_NAMES.entrySet()) {
      InterceptingProxy.verifyMethods(
          Class.forName(entry.getKey(), false, loader), entry.getValue());
    }
    for (GatedProcedure procedure : GatedProcedure.values()) {
      Class.forName(procedure.getClassName(), false, loader);
    }
    Class<?> sparkTableClass = Class.forName(SPARK_TABLE, false, loader);
    Class<?> tableClass = Class.forName("org.apache.iceberg.Table", false, loader);
    // The Spark 4.1 connector has a table class for compaction, and earlier ones a write option.
    if (isClassPresent(IcebergClasses.REWRITE_TABLE, loader)) {
      sparkTableClass.getConstructor(tableClass);
    } else {
      sparkTableClass.getConstructor(tableClass, boolean.class);
      verifyRewriteOption(loader);
    }
    // Iceberg's SQL extensions are a separate artifact when the runtime jar is not used.
    if (isClassPresent(SPARK_PACKAGE + "extensions.IcebergSparkSessionExtensions", loader)) {
      Class.forName(IcebergClasses.BRANCH_COMMAND, false, loader);
      Class.forName(IcebergClasses.CALL_COMMAND, false, loader);
    }
  }

  private static void verifyRewriteOption(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> optionsClass = Class.forName(SPARK_PACKAGE + "SparkWriteOptions", true, loader);
    String fieldName = "REWRITTEN_FILE_SCAN_TASK_SET_ID";
    if (!IcebergClasses.REWRITE_OPTION.equals(optionsClass.getField(fieldName).get(null))) {
      throw new NoSuchFieldException(fieldName + " = " + IcebergClasses.REWRITE_OPTION);
    }
  }

  private static boolean isClassPresent(String className, ClassLoader loader) {
    return loader.getResource(className.replace('.', '/') + ".class") != null;
  }
}
