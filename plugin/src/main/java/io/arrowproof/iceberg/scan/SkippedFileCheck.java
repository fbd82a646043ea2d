package io.arrowproof.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.tables.iceberg.Manifests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the metrics by which a filter excludes a file. It reads the footer, and the values only
 * if the footer's statistics do not exclude the file too.
 */
record SkippedFileCheck(DataFile file, ScanFilter filter) implements FileCheck {
  @Override
  public String getCacheScope() {
    return "skipped "
        + new TreeSet<>(filter.getReferencedIds())
        + new TreeSet<>(filter.getComparedIds());
  }

  @Override
  public Result verifyEntry(FileInspector inspector) {
    Metrics manifestMetrics =
        selectUsedMetrics(
            new Metrics(
                file.recordCount(),
                null,
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                file.lowerBounds(),
                file.upperBounds()));
    Metrics footerMetrics =
        inspector.readFooterMetrics(file).map(this::selectUsedMetrics).orElse(null);
    if (footerMetrics != null && matchesFooterMetrics(manifestMetrics, footerMetrics)) {
      return Result.VERIFIED;
    }
    Table table = inspector.getTable();
    if (footerMetrics != null && !filter.mightMatchMetrics(copyEntry(table, footerMetrics))) {
      return Result.PASSED;
    }
    List<Finding> findings =
        inspector.auditFile(copyEntry(table, manifestMetrics), Level.FULL).findings().stream()
            .filter(FileInspector::isSilentError)
            .filter(finding -> inspector.affectsFields(finding, filter.getReferencedIds()))
            .toList();
    if (findings.isEmpty()) {
      return Result.VERIFIED;
    }
    Set<Integer> invalidIds =
        findings.stream()
            .flatMap(finding -> inspector.findFieldId(finding.path()).stream())
            .collect(toSet());
    boolean isExcludedByValidMetrics =
        findings.stream().allMatch(finding -> finding.path() != null)
            && !filter.mightMatchWithoutMetrics(file, invalidIds);
    return isExcludedByValidMetrics ? Result.PASSED : Result.of(findings);
  }

  /**
   * Footers have no NaN count, which excludes a file only from a test for NaN or if all are NaN.
   */
  private static boolean matchesFooterMetrics(Metrics manifest, Metrics footer) {
    return manifest.recordCount().equals(footer.recordCount())
        && manifest.nanValueCounts().isEmpty()
        && manifest.valueCounts().equals(footer.valueCounts())
        && manifest.nullValueCounts().equals(footer.nullValueCounts())
        && manifest.lowerBounds().equals(footer.lowerBounds())
        && manifest.upperBounds().equals(footer.upperBounds());
  }

  private Metrics selectUsedMetrics(Metrics metrics) {
    return new Metrics(
        metrics.recordCount(),
        null,
        selectFields(metrics.valueCounts(), filter.getReferencedIds()),
        selectFields(metrics.nullValueCounts(), filter.getReferencedIds()),
        selectFields(metrics.nanValueCounts(), filter.getReferencedIds()),
        selectFields(metrics.lowerBounds(), filter.getComparedIds()),
        selectFields(metrics.upperBounds(), filter.getComparedIds()));
  }

  private DataFile copyEntry(Table table, Metrics metrics) {
    return DataFiles.builder(Manifests.getSpec(table, file))
        .copy(file)
        .withMetrics(metrics)
        .build();
  }

  private static <T> Map<Integer, T> selectFields(
      @Nullable Map<Integer, T> metric, Set<Integer> fieldIds) {
    Map<Integer, T> selectedValues = new HashMap<>(metric == null ? Map.of() : metric);
    selectedValues.keySet().retainAll(fieldIds);
    return selectedValues;
  }
}
