package io.arrowproof.sql.audit;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.FileAuditor;
import io.arrowproof.formats.listing.SplitPlanner;
import io.arrowproof.formats.listing.SplitPlanner.FileSplit;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/**
 * Audits files on the executors. Small files are packed into tasks; large ones are split and their
 * reports merged. The driver receives no result unless the caller collects it.
 */
public final class DistributedAudit<F extends Serializable> implements Serializable {
  /** The number of audit tasks per merge task. Merging reports has a low cost. */
  private static final int AUDIT_TASKS_PER_MERGE_TASK = 32;

  private record SplitResult<F extends Serializable>(FileSplit<F> split, AuditedFile result)
      implements Serializable {}

  /** The totals of a set of files that split planning needs. */
  private record FileSetSize(long weight, long maxSplittableLength) implements Serializable {
    static final FileSetSize EMPTY = new FileSetSize(0, 0);

    FileSetSize mergeSize(FileSetSize other) {
      return new FileSetSize(
          weight + other.weight, Math.max(maxSplittableLength, other.maxSplittableLength));
    }
  }

  private final FileAuditor<F> auditor;
  private final AuditOptions options;

  public DistributedAudit(FileAuditor<F> auditor, AuditOptions options) {
    this.auditor = auditor;
    this.options = options;
  }

  /** Returns one result per file that the driver listed. Starts no job. */
  public JavaRDD<AuditedFile> auditFiles(SparkSession spark, List<F> files) {
    FileSetSize fileSetSize = measureFiles(files.iterator());
    SplitPlanner planner = createPlanner(spark, fileSetSize);
    List<FileSplit<F>> splits = splitFiles(planner, files.iterator(), 0);
    List<byte[]> tasks = serializeSplits(splits).map(Tuple2::_2).toList();
    JavaRDD<byte[]> taskPayloads =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(tasks, Math.max(1, tasks.size()));
    return auditSplits(taskPayloads, planner, splits.size() > files.size());
  }

  /**
   * Returns one result per file that the executors list, which must be in a deterministic order.
   * Starts a job to sum their sizes; the driver stores nothing per file.
   */
  public JavaRDD<AuditedFile> auditFiles(SparkSession spark, JavaRDD<F> files) {
    List<byte[]> partitionSizes =
        files
            .mapPartitions(partitionFiles ->
                List.of(JavaSerialization.serializeValue(measureFiles(partitionFiles))).iterator())
            .collect();
    long[] weightOffsets = new long[partitionSizes.size()];
    FileSetSize fileSetSize = FileSetSize.EMPTY;
    for (int index = 0; index < weightOffsets.length; index++) {
      weightOffsets[index] = fileSetSize.weight();
      fileSetSize =
          fileSetSize.mergeSize(JavaSerialization.deserializeValue(partitionSizes.get(index)));
    }
    SplitPlanner planner = createPlanner(spark, fileSetSize);
    JavaRDD<byte[]> taskPayloads =
        files
            .mapPartitionsWithIndex(
                (index, partitionFiles) ->
                    serializeSplits(splitFiles(planner, partitionFiles, weightOffsets[index]))
                        .iterator(),
                false)
            .mapToPair(taskPayload -> taskPayload)
            .partitionBy(new HashPartitioner(planner.taskCount()))
            .values();
    return auditSplits(
        taskPayloads, planner, planner.shouldSplit(fileSetSize.maxSplittableLength()));
  }

  private FileSetSize measureFiles(Iterator<F> files) {
    FileSetSize fileSetSize = FileSetSize.EMPTY;
    while (files.hasNext()) {
      F file = files.next();
      long length = auditor.getLength(file);
      long weight = SplitPlanner.computeWeight(options.level(), length);
      fileSetSize =
          fileSetSize.mergeSize(new FileSetSize(weight, auditor.isSplittable(file) ? length : 0));
    }
    return fileSetSize;
  }

  private SplitPlanner createPlanner(SparkSession spark, FileSetSize fileSetSize) {
    return SplitPlanner.of(
        options.level(),
        fileSetSize.weight(),
        spark.sparkContext().defaultParallelism(),
        spark.sessionState().conf().filesMaxPartitionBytes());
  }

  private List<FileSplit<F>> splitFiles(
      SplitPlanner planner, Iterator<F> files, long firstWeightOffset) {
    List<FileSplit<F>> splits = new ArrayList<>();
    long weightOffset = firstWeightOffset;
    while (files.hasNext()) {
      F file = files.next();
      splits.addAll(planner.splitFile(auditor, file, weightOffset));
      weightOffset += SplitPlanner.computeWeight(options.level(), auditor.getLength(file));
    }
    return splits;
  }

  /** Returns the serialized {@code splits}, grouped by task index. */
  private Stream<Tuple2<Integer, byte[]>> serializeSplits(List<FileSplit<F>> splits) {
    return splits.stream()
        .collect(groupingBy(FileSplit::taskIndex, TreeMap::new, toList()))
        .entrySet()
        .stream()
        .map(
            task -> new Tuple2<>(task.getKey(), JavaSerialization.serializeValue(task.getValue())));
  }

  private JavaRDD<AuditedFile> auditSplits(
      JavaRDD<byte[]> taskPayloads, SplitPlanner planner, boolean hasSplitFiles) {
    JavaRDD<SplitResult<F>> splitResults =
        taskPayloads
            .flatMap(taskPayload ->
                JavaSerialization.<List<FileSplit<F>>>deserializeValue(taskPayload).iterator())
            .map(this::auditSplit);
    if (!hasSplitFiles) {
      return splitResults.map(SplitResult::result);
    }
    return splitResults
        .mapToPair(splitResult ->
            new Tuple2<>(
                splitResult.split().weightOffset(), JavaSerialization.serializeValue(splitResult)))
        .groupByKey(1 + planner.taskCount() / AUDIT_TASKS_PER_MERGE_TASK)
        .values()
        .map(this::mergeResults);
  }

  private SplitResult<F> auditSplit(FileSplit<F> split) {
    AuditedFile result = split.auditSplit(auditor, options);
    // A read interrupted by task cancellation must not be reported as an I/O error.
    TaskContext.get().killTaskIfInterrupted();
    return new SplitResult<>(split, result);
  }

  private AuditedFile mergeResults(Iterable<byte[]> serializedResults) {
    List<SplitResult<F>> splitResults =
        StreamSupport.stream(serializedResults.spliterator(), false)
            .map(JavaSerialization::<SplitResult<F>>deserializeValue)
            .sorted(comparingLong(splitResult -> splitResult.split().start()))
            .toList();
    AuditedFile result =
        splitResults.stream()
            .map(SplitResult::result)
            .reduce((mergedResult, nextResult) -> mergedResult.mergeReport(nextResult.report()))
            .orElseThrow();
    if (splitResults.size() > 1) {
      result = auditor.completeResult(splitResults.get(0).split().file(), result, options);
      TaskContext.get().killTaskIfInterrupted();
    }
    return result;
  }
}
