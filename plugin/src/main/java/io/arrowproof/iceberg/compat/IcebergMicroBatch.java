package io.arrowproof.iceberg.compat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.arrowproof.sql.compat.ScalaInterop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.streaming.Offset;
import scala.Some;

/**
 * The part of an Iceberg table that one micro-batch of a stream reads.
 *
 * @param columnNames the top-level columns that it reads
 */
public record IcebergMicroBatch(
    Table table, Set<String> columnNames, FileOffset startOffset, FileOffset endOffset) {
  private static final ObjectMapper OBJECT_MAPPER = new ObjectMapper();

  /** The position after {@code fileCount} of a snapshot's added files. The initial id is -1. */
  public record FileOffset(long snapshotId, long fileCount) {}

  /**
   * Inspects the leaves by their arguments, because their class differs between Spark 3.5 and 4.
   */
  public static List<IcebergMicroBatch> listMicroBatches(LogicalPlan plan) {
    List<IcebergMicroBatch> batches = new ArrayList<>();
    for (LogicalPlan leaf : ScalaInterop.toList(plan.collectLeaves())) {
      Table table = null;
      List<Offset> offsets = new ArrayList<>();
      for (Object argument : ScalaInterop.toList(leaf.productIterator().toList())) {
        if (argument != null && ReflectedField.STREAM_TABLE.isFieldOf(argument)) {
          table = IcebergInternals.readField(argument, ReflectedField.STREAM_TABLE);
        } else if (argument instanceof Some<?> option && option.get() instanceof Offset offset) {
          offsets.add(offset);
        }
      }
      if (table != null && offsets.size() == 2) {
        Set<String> columnNames = Set.copyOf(List.of(leaf.schema().fieldNames()));
        batches.add(
            new IcebergMicroBatch(
                table, columnNames, parseOffset(offsets.get(0)), parseOffset(offsets.get(1))));
      }
    }
    return batches;
  }

  /** Iceberg's offset class is private, but its JSON is the stable format of checkpoints. */
  private static FileOffset parseOffset(Offset offset) {
    try {
      JsonNode json = OBJECT_MAPPER.readTree(offset.json());
      return new FileOffset(
          json.required("snapshot_id").asLong(), json.required("position").asLong());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
