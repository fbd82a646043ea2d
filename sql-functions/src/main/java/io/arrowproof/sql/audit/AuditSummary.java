package io.arrowproof.sql.audit;

import static java.util.Comparator.comparing;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;

/**
 * A bounded-size summary of audit results, for a caller that accepts or rejects a set of files.
 *
 * @param invalidRowCount the sum over all files of the largest row count of any one finding
 * @param nonValidFileCount the number of invalid or unchecked files
 * @param examples for each reported code, the first file by location that has it
 * @param totals one finding per code, column and check, with the row count summed over all files
 */
public record AuditSummary(
    long fileCount,
    long rowCount,
    long invalidRowCount,
    long nonValidFileCount,
    List<AuditedFile> examples,
    List<Finding> totals)
    implements Serializable {
  private static final AuditSummary EMPTY = new AuditSummary(0, 0, 0, 0, List.of(), List.of());

  /** Runs the audit that {@code results} describes, and summarizes it. */
  public static AuditSummary of(JavaRDD<AuditedFile> results) {
    return results.mapPartitions(AuditSummary::summarizePartition).collect().stream()
        .map(JavaSerialization::<AuditSummary>deserializeValue)
        .reduce(EMPTY, AuditSummary::mergeSummary);
  }

  private static Iterator<byte[]> summarizePartition(Iterator<AuditedFile> results) {
    AuditSummary summary = EMPTY;
    while (results.hasNext()) {
      summary = summary.mergeSummary(summarizeFile(results.next()));
    }
    return List.of(JavaSerialization.serializeValue(summary)).iterator();
  }

  private static AuditSummary summarizeFile(AuditedFile file) {
    FileReport report = file.report();
    long rowCount = Objects.requireNonNullElse(report.rowCount(), 0L);
    long invalidRowCount =
        report.findings().stream()
            .mapToLong(finding -> Objects.requireNonNullElse(finding.badRows(), 0L))
            .max()
            .orElse(0);
    List<AuditedFile> nonValidFiles = report.findings().isEmpty() ? List.of() : List.of(file);
    return new AuditSummary(
        1, rowCount, invalidRowCount, nonValidFiles.size(), nonValidFiles, report.findings());
  }

  private AuditSummary mergeSummary(AuditSummary other) {
    Set<Code> coveredCodes = EnumSet.noneOf(Code.class);
    List<AuditedFile> candidates = new ArrayList<>(examples);
    candidates.addAll(other.examples);
    candidates.sort(comparing(AuditedFile::location));
    List<AuditedFile> retainedExamples = new ArrayList<>();
    for (AuditedFile file : candidates) {
      if (coveredCodes.addAll(file.report().findings().stream().map(Finding::code).toList())) {
        retainedExamples.add(file);
      }
    }
    FindingCollector mergedTotals = new FindingCollector();
    mergedTotals.addAll(totals, 0);
    mergedTotals.addAll(other.totals, 0);
    return new AuditSummary(
        fileCount + other.fileCount,
        rowCount + other.rowCount,
        invalidRowCount + other.invalidRowCount,
        nonValidFileCount + other.nonValidFileCount,
        retainedExamples,
        mergedTotals.toList());
  }
}
