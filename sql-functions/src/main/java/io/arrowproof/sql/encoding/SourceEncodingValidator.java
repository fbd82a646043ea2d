package io.arrowproof.sql.encoding;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.sql.compat.FileScans;
import io.arrowproof.sql.compat.FileScans.FileSourceScan;
import io.arrowproof.sql.rows.CatalystRowValidator;
import java.io.Serializable;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a write's text source was read with the wrong charset.
 *
 * <p>Spark's CSV and legacy XML readers replace an invalid sequence with U+FFFD, and its JSON
 * reader returns nulls for the record. Both also occur in valid sources, so tasks only record that
 * they wrote such a value, and the source files are read again only in that case.
 */
public final class SourceEncodingValidator implements Serializable {
  private static final Set<String> DECODING_FORMATS = Set.of("csv", "json", "xml");

  private static final String HINT =
      "Set the reader's encoding option to the file's charset, such as ISO-8859-1 or windows-1252.";

  private static final Ignored ALL_EXCEPT_REPLACEMENT_CHARACTER =
      Ignored.parse(
          Arrays.stream(Code.values())
              .filter(code -> code.kind() == Code.Kind.VALUE && code != Code.REPLACEMENT_CHARACTER)
              .map(Code::toString)
              .collect(joining(",")));

  private final transient SparkSession spark;
  private final transient List<FileSourceScan> scans;
  private final CatalystRowValidator replacementValidator;
  private final Ignored ignored;
  private final boolean observesNulls;

  /** From each task: the first column with U+FFFD, and the root path if a column was null. */
  private final CollectionAccumulator<ColumnPath> candidatePaths;

  // State of one task, which deserializes a separate copy of this object.
  private transient boolean hasObservedReplacement;
  private transient boolean hasObservedNull;

  private SourceEncodingValidator(
      SparkSession spark,
      List<FileSourceScan> scans,
      StructType rowSchema,
      Ignored ignored,
      boolean observesNulls) {
    this.spark = spark;
    this.scans = scans;
    this.replacementValidator =
        CatalystRowValidator.of(rowSchema, Level.STRICT, ALL_EXCEPT_REPLACEMENT_CHARACTER);
    this.ignored = ignored;
    this.observesNulls = observesNulls;
    this.candidatePaths = spark.sparkContext().collectionAccumulator();
  }

  /** Returns the validator for one write of {@code query}, or null if it does not need one. */
  public static @Nullable SourceEncodingValidator forQuery(
      SparkSession spark, LogicalPlan query, StructType rowSchema, Level level, Ignored ignored) {
    if (!CheckTable.isEnabled(Code.INVALID_UTF8, level)
        || ignored.isIgnored(Code.INVALID_UTF8, ColumnPath.ROOT)) {
      return null;
    }
    List<FileSourceScan> scans =
        FileScans.findScans(query).stream()
            .filter(scan -> DECODING_FORMATS.contains(scan.format()))
            .toList();
    if (scans.isEmpty()) {
      return null;
    }
    boolean observesNulls =
        scans.stream()
            .anyMatch(
                scan -> isPermissiveJson(scan) && !usesCorruptRecordColumn(spark, query, scan));
    return new SourceEncodingValidator(spark, scans, rowSchema, ignored, observesNulls);
  }

  /** Call in a task, for each row that it writes. */
  public void observeRow(InternalRow row) {
    if (observesNulls && !hasObservedNull && hasNullColumn(row)) {
      hasObservedNull = true;
      candidatePaths.add(ColumnPath.ROOT);
    }
    if (hasObservedReplacement || replacementValidator.isValid(row)) {
      return;
    }
    for (Finding finding : replacementValidator.collectFindings(row)) {
      ColumnPath path = finding.path();
      if (path != null
          && finding.code() == Code.REPLACEMENT_CHARACTER
          && !ignored.isIgnored(Code.INVALID_UTF8, path)) {
        hasObservedReplacement = true;
        candidatePaths.add(path);
        return;
      }
    }
  }

  /**
   * Call on the driver after all tasks have finished. Returns at most one finding. Runs a job over
   * the source files if a task observed U+FFFD or a null column.
   */
  public List<Finding> validateSources() {
    List<ColumnPath> paths = candidatePaths.value();
    ColumnPath replacementPath =
        paths.stream().filter(path -> !path.isRoot()).findFirst().orElse(null);
    for (FileSourceScan scan : scans) {
      if (replacementPath != null || (!paths.isEmpty() && isPermissiveJson(scan))) {
        List<String> messages = decodeFiles(scan);
        if (!messages.isEmpty()) {
          return List.of(
              Finding.inColumn(Code.INVALID_UTF8, replacementPath, messages.get(0)).withHint(HINT));
        }
      }
    }
    return List.of();
  }

  /**
   * Returns error messages. The job exchanges only strings, because Kryo cannot serialize records.
   */
  private List<String> decodeFiles(FileSourceScan scan) {
    List<String> files = scan.listFiles().stream().map(URI::toString).toList();
    SourceFileDecoder decoder = new SourceFileDecoder(spark, scan);
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    int taskCount = Math.max(1, Math.min(files.size(), context.defaultParallelism()));
    return context
        .parallelize(files, taskCount)
        .mapPartitions(taskFiles -> decoder.findInvalidFile(taskFiles).iterator())
        .collect();
  }

  /** Some InternalRow classes do not implement anyNull. */
  private static boolean hasNullColumn(InternalRow row) {
    for (int i = 0; i < row.numFields(); i++) {
      if (row.isNullAt(i)) {
        return true;
      }
    }
    return false;
  }

  /** The other modes fail on a malformed record, or drop it at the user's request. */
  private static boolean isPermissiveJson(FileSourceScan scan) {
    return scan.format().equals("json")
        && scan.options().getOrDefault("mode", "PERMISSIVE").equalsIgnoreCase("PERMISSIVE");
  }

  /** A query that references the corrupt record column handles malformed records itself. */
  private static boolean usesCorruptRecordColumn(
      SparkSession spark, LogicalPlan query, FileSourceScan scan) {
    String name =
        scan.options()
            .getOrDefault(
                "columnNameOfCorruptRecord",
                spark.sessionState().conf().columnNameOfCorruptRecord());
    return query.exists(node -> node.references().exists(column -> column.name().equals(name)));
  }
}
