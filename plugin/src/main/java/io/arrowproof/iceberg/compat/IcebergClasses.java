package io.arrowproof.iceberg.compat;

import java.util.function.Predicate;
import org.apache.spark.sql.connector.catalog.Table;

/**
 * Identifies Iceberg's objects by class name. This class does not link to Iceberg, so it is safe to
 * use when Iceberg is absent or not visible to the plugin's class loader.
 */
public final class IcebergClasses {
  /** The logical plan of CALL: Iceberg's class on Spark 3.5, and Spark's on Spark 4. */
  public static final String CALL_COMMAND = "org.apache.spark.sql.catalyst.plans.logical.Call";

  /** The physical plan of CREATE BRANCH and REPLACE BRANCH. */
  public static final String BRANCH_COMMAND =
      "org.apache.spark.sql.execution.datasources.v2.CreateOrReplaceBranchExec";

  /** The write option that marks a compaction before Spark 4.1. */
  public static final String REWRITE_OPTION = "rewritten-file-scan-task-set-id";

  /** The target table of a compaction on Spark 4.1. */
  public static final String REWRITE_TABLE = "org.apache.iceberg.spark.source.SparkRewriteTable";

  static final String SPARK_PACKAGE = "org.apache.iceberg.spark.";
  static final String SPARK_TABLE = SPARK_PACKAGE + "source.SparkTable";

  private IcebergClasses() {}

  /** Whether {@code table} is an instance of one of Iceberg's Spark table classes. */
  public static boolean isIcebergTable(Table table) {
    return isIcebergConnectorObject(table);
  }

  /** Whether a table, scan or write is an instance of a class of Iceberg's Spark connector. */
  public static boolean isIcebergConnectorObject(Object connectorObject) {
    return hasClassName(connectorObject, name -> name.startsWith(SPARK_PACKAGE + "source."));
  }

  /** Like {@code instanceof}, without loading the class. Interfaces are not matched. */
  public static boolean isInstance(Object object, String className) {
    return hasClassName(object, className::equals);
  }

  /**
   * Must be called before any class that links to Iceberg is loaded.
   *
   * @param icebergObject an instance of one of Iceberg's classes
   * @param tableName used in the error message
   * @throws IllegalStateException if that Iceberg is unsupported or in another class loader
   */
  public static void requireLinkedIceberg(Object icebergObject, String tableName) {
    String errorPrefix = "Arrowproof cannot check Iceberg table " + tableName + ": ";
    try {
      Class<?> linkedClass =
          Class.forName(SPARK_TABLE, false, IcebergClasses.class.getClassLoader());
      ClassLoader icebergLoader = icebergObject.getClass().getClassLoader();
      if (linkedClass != Class.forName(SPARK_TABLE, false, icebergLoader)) {
        throw new ClassNotFoundException(SPARK_TABLE + " is loaded by two class loaders");
      }
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          errorPrefix
              + "the Iceberg classes that Spark uses are not visible to Arrowproof's class loader."
              + " Put both jars in --jars or --packages, or both in Spark's jars directory or"
              + " extraClassPath",
          e);
    }
    IcebergSupport.getIncompatibility()
        .ifPresent(reason -> {
          throw new IllegalStateException(
              errorPrefix + reason + ". Use Iceberg " + IcebergSupport.SUPPORTED_RELEASES);
        });
  }

  private static boolean hasClassName(Object object, Predicate<String> namePredicate) {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      if (namePredicate.test(type.getName())) {
        return true;
      }
    }
    return false;
  }
}
