package io.arrowproof.iceberg;

import java.nio.file.Path;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/** A stream over a directory of Parquet files. All runs share one checkpoint. */
public final class StreamFixture {
  private final Path rootDirectory =
      IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("streams"));
  private final StructType schema;

  private StreamFixture(StructType schema) {
    this.schema = schema;
  }

  public static StreamFixture of(String query) {
    return new StreamFixture(IcebergFixture.executeSql(query).schema()).addBatch(query);
  }

  /** Adds the rows of {@code query} as the next micro-batch. */
  public StreamFixture addBatch(String query) {
    IcebergFixture.executeSql(query)
        .coalesce(1)
        .write()
        .mode("append")
        .parquet(rootDirectory + "/in");
    return this;
  }

  public Dataset<Row> readStream() {
    return IcebergFixture.getSpark().readStream().schema(schema).parquet(rootDirectory + "/in");
  }

  public Path getCheckpointDirectory() {
    return rootDirectory.resolve("checkpoint");
  }

  /** Appends the new batches. The table is passed as a path option, so the plan has no relation. */
  public void appendToTable(String table) {
    runQuery(readStream(), "append", table);
  }

  public void runQuery(Dataset<Row> rows, String outputMode, String table) {
    try {
      rows.writeStream()
          .format("iceberg")
          .outputMode(outputMode)
          .option("checkpointLocation", getCheckpointDirectory().toString())
          .trigger(Trigger.AvailableNow())
          .start(table)
          .awaitTermination();
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }
}
