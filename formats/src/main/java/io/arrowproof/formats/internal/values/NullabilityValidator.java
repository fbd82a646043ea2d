package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import org.jspecify.annotations.Nullable;

/** Validates one field's nulls, excluding those of its ancestors, and the manifest's counts. */
public final class NullabilityValidator {
  /** The ancestors of a field, which determine the meaning of its nulls. */
  public enum NestingContext {
    /** Top-level or only in structs, so that each row has at most one value. */
    ROW,
    /** Under a list or map, where writers count nulls differently. */
    COLLECTION,
    MAP_KEY;

    /** Returns the context of child {@code index} of a {@code parentKind} in this context. */
    public NestingContext getChildContext(Kind parentKind, int index) {
      if (parentKind == Kind.MAP && index == 0) {
        return MAP_KEY;
      }
      return this == ROW && parentKind == Kind.STRUCT ? ROW : COLLECTION;
    }
  }

  private final FileAuditContext context;
  private final ColumnPath path;
  private final @Nullable Integer fieldId;
  private final @Nullable Long manifestNullCount;

  /** Set only for a nested primitive; a top-level count is compared with the row count. */
  private final @Nullable Long manifestValueCount;

  private final @Nullable Code code;
  private final @Nullable InvalidRowCounter rowCounter;
  private final String message;

  public NullabilityValidator(
      FileAuditContext context, SchemaField column, ColumnPath path, NestingContext nesting) {
    this.context = context;
    this.path = path;
    TargetColumn target = context.getTargetColumn(column);
    ManifestColumnMetrics metrics = target == null ? ManifestColumnMetrics.NONE : target.metrics();
    this.fieldId = target == null ? null : target.column().id();
    this.manifestNullCount = metrics.nullCount();
    this.manifestValueCount =
        path.getNames().size() > 1 && column.children().isEmpty() ? metrics.valueCount() : null;
    if (nesting == NestingContext.MAP_KEY) {
      code = Code.NULL_MAP_KEY;
      message = "expected a map key but found null";
    } else if (column.required() || (target != null && target.column().required())) {
      code = Code.NULL_IN_REQUIRED;
      message = "expected a value but found null";
    } else if (metrics.partitionValue() != null) {
      code = Code.MANIFEST_MISMATCH;
      message = "expected the manifest's partition value but found null";
    } else if (path.getNames().size() > 1 && manifestNullCount != null && manifestNullCount == 0) {
      // Parquet's null counts do not separate a nested field's nulls from its ancestors'.
      code = Code.MANIFEST_MISMATCH;
      message =
          "manifest null_value_counts is 0 for field id %d, but the value is null"
              .formatted(fieldId);
    } else {
      code = null;
      message = "";
    }
    this.rowCounter = code == null ? null : context.createRowCounter(code, path);
  }

  /** Whether a null in this field is a violation. */
  public boolean forbidsNulls() {
    return code != null;
  }

  /** Whether the manifest has a count for {@link #validateNullCount} to compare. */
  public boolean hasManifestCount() {
    return manifestNullCount != null || manifestValueCount != null;
  }

  /** Records a null whose parent is not null. */
  public void addNull(long rowIndex) {
    if (rowCounter != null) {
      rowCounter.addRow(rowIndex, message);
    }
  }

  /** Records the null count in the file's metadata, at a level that reads no values. */
  public void addDeclaredNulls(long nullCount) {
    if (code != null && nullCount > 0) {
      context.addFinding(new Finding(code, path, null, nullCount, message));
    }
  }

  /** Validates the manifest against the nulls and non-null values decoded from the entire file. */
  public void validateDecodedCounts(long nullCount, long nonNullCount, long fileRowCount) {
    if (nullCount + nonNullCount > 0) {
      validateNullCount(nullCount, Math.max(nullCount, fileRowCount - nonNullCount));
    }
  }

  /**
   * Validates the manifest's null and value counts. Writers differ on whether they count a row in
   * which an ancestor is null, so both conventions are valid.
   *
   * @param directNullCount the file's rows in which the field is null and its parent is not
   * @param totalNullCount the file's rows in which the field or an ancestor is null
   */
  public void validateNullCount(long directNullCount, long totalNullCount) {
    if (manifestNullCount != null
        && (manifestNullCount < directNullCount || manifestNullCount > totalNullCount)) {
      reportMismatch(
          "manifest null_value_counts is %d for field id %d, but the file has %d nulls"
              .formatted(manifestNullCount, fieldId, totalNullCount));
    }
    Long rowCount = context.getRowCount();
    if (manifestValueCount == null || rowCount == null) {
      return;
    }
    long nonNullCount = rowCount - totalNullCount;
    boolean isConsistent =
        manifestNullCount == null
            ? manifestValueCount >= nonNullCount + directNullCount && manifestValueCount <= rowCount
            : manifestValueCount - manifestNullCount == nonNullCount;
    if (!isConsistent) {
      reportMismatch(
          "manifest value_counts is %d for field id %d, but the file has %d non-null values and %d nulls"
              .formatted(manifestValueCount, fieldId, nonNullCount, totalNullCount));
    }
  }

  private void reportMismatch(String mismatchMessage) {
    context.addFinding(Code.MANIFEST_MISMATCH, path, mismatchMessage);
  }
}
