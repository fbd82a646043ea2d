package io.arrowproof.iceberg.audit;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.sql.audit.JavaSerialization;
import io.arrowproof.tables.iceberg.AuditPlan;
import io.arrowproof.tables.iceberg.ManifestTask;
import io.arrowproof.tables.iceberg.MetadataRecord;
import io.arrowproof.tables.iceberg.RecordGroup;
import io.arrowproof.tables.iceberg.TableContext;
import io.arrowproof.tables.iceberg.TableFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Runs an {@link AuditPlan} on the executors. Each manifest is read once, and a shuffle groups the
 * entries that must be compared, so the driver stores nothing per file.
 */
final class DistributedPlan implements Serializable {
  /** The target manifest bytes per task. {@code MIN_TASK_BYTES} is the lower bound. */
  private static final long MAX_TASK_BYTES = 8 << 20;

  private static final long MIN_TASK_BYTES = 32 << 10;

  /** The approximate size of an entry in a manifest. */
  private static final long RECORD_BYTES = 128;

  private final TableContext tableContext;
  private final AuditOptions options;
  private final boolean hasDeletes;
  private final long lastRemovalSequenceNumber;
  private final int groupCount;
  private final transient JavaPairRDD<Integer, byte[]> groups;

  DistributedPlan(
      JavaSparkContext spark, TableContext tableContext, AuditOptions options, AuditPlan plan) {
    this.tableContext = tableContext;
    this.options = options;
    this.hasDeletes = plan.hasDeletes();
    this.lastRemovalSequenceNumber = plan.lastRemovalSequenceNumber();
    long totalBytes = plan.records().size() * RECORD_BYTES;
    for (ManifestTask task : plan.tasks()) {
      // Opening a manifest has a fixed cost, and a corrupt manifest_length can be any number.
      totalBytes += Math.max(MIN_TASK_BYTES, Math.min(task.getLength(), 16 * MAX_TASK_BYTES));
    }
    long parallelism = Math.min(spark.defaultParallelism(), totalBytes / MIN_TASK_BYTES);
    this.groupCount = (int) Math.max(1, Math.max(parallelism, totalBytes / MAX_TASK_BYTES));

    List<byte[]> taskLists = new ArrayList<>();
    int manifestCount = plan.tasks().size();
    int taskCount = Math.max(1, Math.min(groupCount, manifestCount));
    for (long taskIndex = 0; taskIndex < taskCount; taskIndex++) {
      int fromIndex = (int) (taskIndex * manifestCount / taskCount);
      int toIndex = (int) ((taskIndex + 1) * manifestCount / taskCount);
      taskLists.add(
          JavaSerialization.serializeValue(List.copyOf(plan.tasks().subList(fromIndex, toIndex))));
    }
    JavaPairRDD<Integer, byte[]> blocks =
        spark.parallelize(taskLists, taskCount).flatMapToPair(this::readManifests);
    if (!plan.records().isEmpty()) {
      List<Tuple2<Integer, byte[]>> driverBlocks = partitionRecords(plan.records());
      blocks = blocks.union(spark.parallelizePairs(driverBlocks, driverBlocks.size()));
    }
    this.groups = blocks.partitionBy(new HashPartitioner(groupCount));
  }

  JavaRDD<TableFile> listFiles() {
    return groups.mapPartitions(blocks -> createGroup(blocks).listFiles().iterator());
  }

  /** A result for each manifest or manifest list that has a finding. */
  JavaRDD<AuditedFile> validateMetadata() {
    JavaPairRDD<Integer, byte[]> completeGroups = groups;
    if (hasDeletes) {
      // The union of RDDs that have equal partitioners concatenates their partitions pairwise.
      completeGroups =
          groups.union(
              groups
                  .mapPartitionsToPair(blocks ->
                      partitionRecords(createGroup(blocks).readDeleteTargets()).iterator())
                  .partitionBy(new HashPartitioner(groupCount)));
    }
    return completeGroups.mapPartitions(
        blocks -> createGroup(blocks).validateMetadata().iterator());
  }

  private Iterator<Tuple2<Integer, byte[]>> readManifests(byte[] serializedTasks) {
    List<MetadataRecord> records = new ArrayList<>();
    for (ManifestTask task :
        JavaSerialization.<List<ManifestTask>>deserializeValue(serializedTasks)) {
      records.addAll(task.readRecords(tableContext.getTable(), options.level()));
      // A read that a cancellation interrupted is not a finding about the manifest.
      TaskContext.get().killTaskIfInterrupted();
    }
    return partitionRecords(records).iterator();
  }

  /** One serialized block for each group that receives any of {@code records}. */
  private List<Tuple2<Integer, byte[]>> partitionRecords(List<MetadataRecord> records) {
    return RecordGroup.partitionRecords(records, groupCount).entrySet().stream()
        .map(group ->
            new Tuple2<>(group.getKey(), JavaSerialization.serializeValue(group.getValue())))
        .toList();
  }

  private RecordGroup createGroup(Iterator<Tuple2<Integer, byte[]>> blocks) {
    List<MetadataRecord> records = new ArrayList<>();
    blocks.forEachRemaining(block ->
        records.addAll(JavaSerialization.<List<MetadataRecord>>deserializeValue(block._2())));
    return new RecordGroup(tableContext, options, lastRemovalSequenceNumber, records);
  }
}
