package io.arrowproof.cli.local;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.FileAuditor;
import io.arrowproof.formats.listing.SplitPlanner;
import io.arrowproof.formats.listing.SplitPlanner.FileSplit;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Audits files in this JVM, with a thread per core. */
public final class LocalAudit {
  private static final int THREAD_COUNT = Runtime.getRuntime().availableProcessors();

  /** The default of {@code spark.sql.files.maxPartitionBytes}. */
  private static final long MAX_SPLIT_BYTES = 128 << 20;

  private LocalAudit() {}

  /** Returns one result per file, in the order of {@code files}. */
  public static <F extends Serializable> List<AuditedFile> auditFiles(
      FileAuditor<F> auditor, List<F> files, AuditOptions options) {
    long[] weights =
        files.stream()
            .mapToLong(file -> SplitPlanner.computeWeight(options.level(), auditor.getLength(file)))
            .toArray();
    long totalWeight = Arrays.stream(weights).sum();
    SplitPlanner planner =
        SplitPlanner.of(options.level(), totalWeight, THREAD_COUNT, MAX_SPLIT_BYTES);
    ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT);
    try (ProgressBar progress = new ProgressBar(totalWeight)) {
      List<CompletableFuture<AuditedFile>> results = new ArrayList<>();
      long weightOffset = 0;
      for (int index = 0; index < files.size(); index++) {
        List<FileSplit<F>> splits = planner.splitFile(auditor, files.get(index), weightOffset);
        long splitWeight = weights[index] / splits.size();
        results.add(
            splits.stream()
                .map(split ->
                    CompletableFuture.supplyAsync(
                            () -> split.auditSplit(auditor, options), executor)
                        .whenComplete((result, error) -> progress.addProgress(splitWeight)))
                .reduce(LocalAudit::mergeResults)
                .orElseThrow()
                .thenApply(merged ->
                    splits.size() == 1
                        ? merged
                        : auditor.completeResult(splits.get(0).file(), merged, options)));
        weightOffset += weights[index];
      }
      return results.stream().map(CompletableFuture::join).toList();
    } finally {
      executor.shutdownNow();
    }
  }

  private static CompletableFuture<AuditedFile> mergeResults(
      CompletableFuture<AuditedFile> first, CompletableFuture<AuditedFile> second) {
    return first.thenCombine(second, (merged, next) -> merged.mergeReport(next.report()));
  }
}
