package io.arrowproof.tables.iceberg;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;

/** Runs an {@link AuditPlan} on the threads of this JVM, with all manifest entries in memory. */
public final class LocalPlan {
  private final TableContext context;
  private final AuditOptions options;
  private final AuditPlan plan;
  private final List<MetadataRecord> records;

  /** Reads the plan's manifests. */
  public LocalPlan(TableContext context, AuditOptions options, AuditPlan plan) {
    this.context = context;
    this.options = options;
    this.plan = plan;
    this.records = new ArrayList<>(plan.records());
    records.addAll(
        mapInParallel(plan.tasks(), task -> task.readRecords(context.getTable(), options.level())));
  }

  public List<TableFile> listFiles() {
    return mapInParallel(createGroups(records), RecordGroup::listFiles);
  }

  /** A result for each manifest or manifest list that has a finding. */
  public List<AuditedFile> validateMetadata() {
    List<MetadataRecord> allRecords = new ArrayList<>(records);
    allRecords.addAll(mapInParallel(createGroups(records), RecordGroup::readDeleteTargets));
    return mapInParallel(createGroups(allRecords), RecordGroup::validateMetadata);
  }

  private List<RecordGroup> createGroups(List<MetadataRecord> groupRecords) {
    return RecordGroup.partitionRecords(groupRecords, Runtime.getRuntime().availableProcessors())
        .values()
        .stream()
        .map(group -> new RecordGroup(context, options, plan.lastRemovalSequenceNumber(), group))
        .toList();
  }

  /** Uses Iceberg's pool, whose threads, unlike the common pool's, have a FileIO's class loader. */
  private static <T, R> List<R> mapInParallel(List<T> inputs, Function<T, List<R>> function) {
    List<R> results = Collections.synchronizedList(new ArrayList<>());
    Tasks.foreach(inputs)
        .executeWith(ThreadPools.getWorkerPool())
        .stopOnFailure()
        .run(input -> results.addAll(function.apply(input)));
    return results;
  }
}
