package io.arrowproof.iceberg.compat;

import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.spark.ScanTaskSetManager;
import org.apache.iceberg.spark.SparkReadOptions;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * Reads explicit scan tasks with Iceberg's Spark readers, as a compaction does. The files need not
 * be committed. The Datasets are valid until this object is closed.
 */
public final class ScanTaskReader implements AutoCloseable {
  private static final long MIN_SPLIT_SIZE = 8L << 20;
  private static final long MAX_SPLIT_SIZE = 128L << 20;
  private static final int RELATION_OPTIONS_INDEX = 4;

  private final SparkSession spark;
  private final Table table;
  private final List<String> taskSetIds = new ArrayList<>();

  public ScanTaskReader(SparkSession spark, Table table) {
    this.spark = spark;
    this.table = table;
  }

  /** Returns the live rows of {@code tasks}, with the columns of the table. */
  public Dataset<Row> readTasks(List<FileScanTask> tasks) {
    StructType schema = SparkSchemaUtil.convert(table.schema());
    if (tasks.isEmpty()) {
      return spark.createDataFrame(List.<Row>of(), schema);
    }
    String taskSetId = UUID.randomUUID().toString();
    ScanTaskSetManager.get().stageTasks(table, taskSetId, tasks);
    taskSetIds.add(taskSetId);

    long bytesPerCore =
        tasks.stream().mapToLong(FileScanTask::length).sum()
            / spark.sparkContext().defaultParallelism();
    long splitSize = Math.min(Math.max(bytesPerCore, MIN_SPLIT_SIZE), MAX_SPLIT_SIZE);
    Map<String, String> options =
        Map.of(
            "scan-task-set-id", taskSetId, SparkReadOptions.SPLIT_SIZE, Long.toString(splitSize));
    DataSourceV2Relation relation =
        CaseClasses.replaceArgument(
            DataSourceV2Relation.create(
                createSparkTable(taskSetId), Option.empty(), Option.empty()),
            RELATION_OPTIONS_INDEX,
            new CaseInsensitiveStringMap(options));
    // A format version 3 table also has row lineage columns.
    List<NamedExpression> columns = ScalaInterop.toList(relation.output());
    return Datasets.ofPlan(
        spark, new Project(ScalaInterop.toSeq(columns.subList(0, schema.size())), relation));
  }

  /** The Spark 4.1 connector has a table class for a task set, and earlier ones a read option. */
  private org.apache.spark.sql.connector.catalog.Table createSparkTable(String taskSetId) {
    try {
      return DynConstructors.builder()
          .loader(SparkTable.class.getClassLoader())
          .impl(IcebergClasses.REWRITE_TABLE, Table.class, String.class)
          .<org.apache.spark.sql.connector.catalog.Table>buildChecked()
          .newInstance(table, taskSetId);
    } catch (NoSuchMethodException e) {
      return IcebergInternals.createSparkTable(table);
    }
  }

  @Override
  public void close() {
    taskSetIds.forEach(taskSetId -> ScanTaskSetManager.get().removeTasks(table, taskSetId));
  }
}
