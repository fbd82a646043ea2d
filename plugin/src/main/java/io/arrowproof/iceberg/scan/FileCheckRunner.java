package io.arrowproof.iceberg.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Finding;
import io.arrowproof.iceberg.audit.SparkRuntimeRowReader;
import io.arrowproof.sql.audit.JavaSerialization;
import io.arrowproof.tables.iceberg.TableContext;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.spark.source.SerializableTableWithSize;
import org.apache.iceberg.util.SerializableSupplier;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Runs {@link FileCheck}s: on the driver within its limits, otherwise as a Spark job. */
final class FileCheckRunner {
  private static final int MAX_DRIVER_FILE_COUNT = 64;
  private static final long MAX_DRIVER_BYTES = 16 << 20;
  private static final int MAX_FILES_PER_TASK = 256;

  /** Digests of verified entries. Iceberg's files are immutable, so a result remains valid. */
  private static final Set<UUID> VERIFIED_KEYS =
      Collections.newSetFromMap(Collections.synchronizedMap(new LRUMap<>(200_000, 16)));

  /** The findings of one data file, delete file or metadata file. */
  record Failure(String location, List<Finding> findings) implements Serializable {}

  private record TaskResult(List<UUID> verifiedKeys, @Nullable Failure failure)
      implements Serializable {}

  private FileCheckRunner() {}

  static Optional<Failure> findFailure(SparkSession spark, Table table, List<FileCheck> checks) {
    List<FileCheck> pendingChecks =
        checks.stream().filter(check -> !VERIFIED_KEYS.contains(toCacheKey(table, check))).toList();
    long scannedBytes =
        pendingChecks.stream()
            .filter(DeletedFileCheck.class::isInstance)
            .mapToLong(check -> check.file().fileSizeInBytes())
            .sum();
    List<TaskResult> results =
        pendingChecks.size() <= MAX_DRIVER_FILE_COUNT && scannedBytes <= MAX_DRIVER_BYTES
            ? runOnDriver(table, pendingChecks)
            : runOnExecutors(spark, table, pendingChecks);
    results.forEach(result -> VERIFIED_KEYS.addAll(result.verifiedKeys()));
    return results.stream()
        .map(TaskResult::failure)
        .filter(Objects::nonNull)
        .min(Comparator.comparing(Failure::location));
  }

  private static List<TaskResult> runOnDriver(Table table, List<FileCheck> checks) {
    List<TaskResult> results = Collections.synchronizedList(new ArrayList<>());
    TableContext context = createContext(table, () -> table);
    Tasks.foreach(checks)
        .executeWith(checks.size() > 1 ? ThreadPools.getWorkerPool() : null)
        .run(check -> results.add(runChecks(context, List.of(check))));
    return results;
  }

  private static List<TaskResult> runOnExecutors(
      SparkSession spark, Table table, List<FileCheck> checks) {
    JavaSparkContext sparkContext = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Broadcast<Table> tableBroadcast =
        sparkContext.broadcast(SerializableTableWithSize.copyOf(table));
    int filesPerTask =
        Math.min(MAX_FILES_PER_TASK, 1 + checks.size() / (4 * sparkContext.defaultParallelism()));
    List<byte[]> tasks =
        ListUtils.partition(checks, filesPerTask).stream()
            .map(taskChecks -> JavaSerialization.serializeValue(List.copyOf(taskChecks)))
            .toList();
    TableContext context = createContext(table, tableBroadcast::value);
    return sparkContext
        .parallelize(new ArrayList<>(tasks), tasks.size())
        .map(task ->
            JavaSerialization.serializeValue(
                runChecks(context, JavaSerialization.deserializeValue(task))))
        .collect()
        .stream()
        .map(JavaSerialization::<TaskResult>deserializeValue)
        .toList();
  }

  private static TableContext createContext(Table table, SerializableSupplier<Table> supplier) {
    return new TableContext(table, supplier, table.schema(), new SparkRuntimeRowReader());
  }

  private static TaskResult runChecks(TableContext context, List<FileCheck> checks) {
    Table table = context.getTable();
    FileInspector inspector = new FileInspector(context);
    List<UUID> verifiedKeys = new ArrayList<>();
    for (FileCheck check : checks) {
      FileCheck.Result result = check.verifyEntry(inspector);
      if (!result.findings().isEmpty()) {
        return new TaskResult(
            verifiedKeys, new Failure(check.file().location(), result.findings()));
      }
      if (result.isCacheable()) {
        verifiedKeys.add(toCacheKey(table, check));
      }
    }
    return new TaskResult(verifiedKeys, null);
  }

  private static UUID toCacheKey(Table table, FileCheck check) {
    ContentFile<?> file = check.file();
    int metadataHash =
        Objects.hash(
            table.properties().get(TableProperties.DEFAULT_NAME_MAPPING),
            IntStream.range(0, file.partition().size())
                .mapToObj(index -> file.partition().get(index, Object.class))
                .toList(),
            file instanceof DeleteFile deleteFile ? deleteFile.contentOffset() : null,
            file.splitOffsets(),
            file.equalityFieldIds(),
            file.valueCounts(),
            file.nullValueCounts(),
            file.nanValueCounts(),
            file.lowerBounds(),
            file.upperBounds());
    String key =
        List.of(
                table.location(),
                table.schema().schemaId(),
                file.location(),
                file.fileSizeInBytes(),
                file.recordCount(),
                metadataHash,
                check.getCacheScope())
            .toString();
    return UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
  }
}
