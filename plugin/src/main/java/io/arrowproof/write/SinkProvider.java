package io.arrowproof.write;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.connector.catalog.Table;

/** Identifies the writes of one table format. It must load when the format's jars are absent. */
public interface SinkProvider {
  /** Whether a {@code Write} or {@code StreamingWrite} belongs to this format. */
  boolean isSupportedWrite(Object connectorWrite);

  /** Whether {@link #openSink} accepts {@code table}. A catalog's wrapper class is unsupported. */
  boolean isSupportedTable(Table table);

  /** Whether {@code append} only rewrites the table's files. */
  boolean isCompaction(Table table, AppendData append);

  /** Returns the destination of {@code target}, or empty if there is nothing to validate. */
  Optional<Sink> openSink(SparkSession spark, WriteTarget target);
}
