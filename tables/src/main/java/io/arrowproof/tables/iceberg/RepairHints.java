package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/**
 * Hints for findings in a committed snapshot. A rewrite stores the rows that readers return, so it
 * is suggested only where an unfiltered scan is known to return the correct rows.
 *
 * @param hasEqualityDeletes whether the snapshot has any; wrong metrics make readers skip them
 */
record RepairHints(boolean hasEqualityDeletes) implements Serializable {
  private static final String NO_REWRITE_HINT =
      "Do not rewrite, compact or delete from the table, which makes misread rows permanent. ";

  private static final String RESTORE_HINT =
      NO_REWRITE_HINT
          + "Restore the file from a backup, or tag the current snapshot, roll back to one that"
          + " audits as valid and repeat the later writes.";

  static final String REWRITE_MANIFESTS_HINT =
      "Recompute the summaries with table.rewriteManifests().clusterBy(file -> 0).commit() in"
          + " Iceberg's Java API; it changes no data file.";

  private static final String REPLACE_ENTRY_HINT =
      NO_REWRITE_HINT
          + "If no delete file applies to this file, replace its manifest entry with a correct one"
          + " through table.newRewrite(). Otherwise tag the current snapshot, roll back to one that"
          + " audits as valid and repeat the later writes.";

  private static final String CORRECT_SCHEMA_HINT =
      NO_REWRITE_HINT
          + "Correct the table's schema or its schema.name-mapping.default property to match the"
          + " file.";

  private static final String REWRITE_DATA_FILES_HINT =
      "Recompute the metrics with rewrite_data_files, with the option 'rewrite-all' and no filter,"
          + " once the table has no finding of another code.";

  /** A missing total counts as positive. */
  static RepairHints forSnapshot(Snapshot snapshot) {
    Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
    return new RepairHints(!"0".equals(summary.get(SnapshotSummary.TOTAL_EQ_DELETES_PROP)));
  }

  /** For a manifest or manifest list, whose removal would lose the files that it names. */
  static List<Finding> addMetadataHints(List<Finding> findings) {
    return replaceHints(findings, code -> RESTORE_HINT);
  }

  /** For a data file or delete file. */
  List<Finding> addHints(ContentFile<?> file, List<Finding> findings) {
    if (file.content() != FileContent.DATA) {
      return replaceHints(findings, code -> RESTORE_HINT);
    }
    // Another structural finding can cause a statistics mismatch, so the mismatch uses its hint.
    String statisticsHint =
        findings.stream()
            .filter(finding ->
                finding.code().kind() == Code.Kind.STRUCTURE
                    && finding.code() != Code.STATISTICS_MISMATCH)
            .map(finding ->
                Objects.requireNonNullElse(finding.customHint(), getDataFileHint(finding.code())))
            .findFirst()
            .orElse(hasEqualityDeletes ? REPLACE_ENTRY_HINT : REWRITE_DATA_FILES_HINT);
    return replaceHints(
        findings,
        code -> code == Code.STATISTICS_MISMATCH ? statisticsHint : getDataFileHint(code));
  }

  private static String getDataFileHint(Code code) {
    return switch (code) {
      case MANIFEST_MISMATCH -> REPLACE_ENTRY_HINT;
      case SCHEMA_MISMATCH -> CORRECT_SCHEMA_HINT;
      default -> RESTORE_HINT;
    };
  }

  private static List<Finding> replaceHints(
      List<Finding> findings, Function<Code, String> getHint) {
    return findings.stream()
        .map(finding ->
            finding.code().kind() == Code.Kind.STRUCTURE && finding.customHint() == null
                ? finding.withHint(getHint.apply(finding.code()))
                : finding)
        .toList();
  }
}
