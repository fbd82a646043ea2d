package io.arrowproof.cli.compat;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.python.PythonSQLUtils;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** The Spark calls of the command line that differ between versions. */
public final class SparkSessionShim {
  private SparkSessionShim() {}

  /** Calls the classic builder, which {@code SparkSession.builder()} loads by slow reflection. */
  public static SparkSession createSession(SparkConf conf) {
    return org.apache.spark.sql.classic.SparkSession.builder().config(conf).getOrCreate();
  }

  /**
   * Decodes Arrow record batch messages through the method that PySpark's createDataFrame calls.
   */
  public static Dataset<Row> createDataFrame(
      SparkSession spark, List<byte[]> batches, StructType schema) {
    return PythonSQLUtils.toDataFrame(
        CollectionConverters.asScala(batches.iterator()), schema.json(), spark);
  }
}
