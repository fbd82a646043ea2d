package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Validates one column's non-null values against its type, the table's type and all statistics. */
public final class ColumnValueValidator {
  /** Fails for every value, because a file in the null partition must contain only nulls. */
  private record NullPartitionPredicate() implements BatchPredicate {
    @Override
    public Code code() {
      return Code.MANIFEST_MISMATCH;
    }

    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      return from;
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return "the manifest's partition value is null, but the row's value is not";
    }
  }

  private final FileAuditContext context;
  private final ColumnPath path;
  private final ValueRepresentation representation;
  private final List<CountingPredicate> predicates = new ArrayList<>();
  private final InvalidRowCounter outOfBoundsRowCounter;
  private final InvalidRowCounter invalidIndexRowCounter;
  private final InvalidRowCounter groupViolationRowCounter;
  private final NanCounter nanCounter = new NanCounter();
  private @Nullable CountingPredicate groupPredicate;
  private boolean lastBatchMayEqualBound;
  private BoundsPredicate manifestBounds;
  private BoundsPredicate partitionBounds;
  private BoundsPredicate fileBounds;
  private BoundsPredicate groupBounds;
  private BoundsPredicate pageBounds;

  public ColumnValueValidator(
      FileAuditContext context,
      SchemaField column,
      ColumnPath path,
      ValueRepresentation representation) {
    this.context = context;
    this.path = path;
    this.representation = representation;
    this.outOfBoundsRowCounter = context.createRowCounter(Code.STATISTICS_MISMATCH, path);
    this.groupViolationRowCounter = context.createRowCounter(Code.STATISTICS_MISMATCH, path);
    this.invalidIndexRowCounter = context.createRowCounter(Code.DICTIONARY_INDEX, path);
    this.manifestBounds = BoundsPredicate.createUnbounded(Code.STATISTICS_MISMATCH, representation);
    this.partitionBounds = BoundsPredicate.createUnbounded(Code.MANIFEST_MISMATCH, representation);
    TargetColumn target = context.getTargetColumn(column);
    ColumnType tableType = (target == null ? column : target.column()).type();
    ColumnPredicates.of(column.type(), tableType, representation, context.getScope().level())
        .forEach(this::addPredicate);
    if (target != null) {
      ManifestColumnMetrics metrics = target.metrics();
      BoundsConverter converter = new BoundsConverter(tableType, column.type());
      manifestBounds =
          manifestBounds.intersectRange(
              converter.toFileRange(metrics.lowerBound(), metrics.upperBound()), "the manifest");
      Literal partitionValue = metrics.partitionValue();
      if (metrics.partitioned()) {
        partitionBounds =
            partitionBounds.intersectRange(
                converter.toFileRange(partitionValue, partitionValue),
                "the manifest's partition value");
        addPredicate(partitionValue == null ? new NullPartitionPredicate() : partitionBounds);
      }
      if (representation == ValueRepresentation.DOUBLE) {
        addNanValidation(metrics, target.column().id());
      }
    }
    this.fileBounds = manifestBounds;
    this.groupBounds = manifestBounds;
    this.pageBounds = manifestBounds;
  }

  private void addNanValidation(ManifestColumnMetrics metrics, @Nullable Integer fieldId) {
    Long manifestCount = metrics.nanCount();
    if (manifestCount == null) {
      // Iceberg then deletes a file whose upper bound satisfies a filter on a top-level column.
      if (path.getNames().size() == 1
          && metrics.upperBound() instanceof Literal.DoubleLiteral bound
          && !Double.isNaN(bound.number())) {
        addPredicate(
            new NumericPredicates.NotNan(
                Code.MANIFEST_MISMATCH,
                "the manifest has bounds and no nan_value_counts for field id %d, but the value is NaN"
                    .formatted(fieldId)));
      }
    } else if (manifestCount == 0) {
      addPredicate(
          new NumericPredicates.NotNan(
              Code.MANIFEST_MISMATCH,
              "manifest nan_value_counts is 0 for field id %d, but the value is NaN"
                  .formatted(fieldId)));
    } else {
      nanCounter.enableCounting();
      context.addTotalValidator(() -> {
        if (nanCounter.getNanCount() != manifestCount) {
          context.addFinding(
              Code.MANIFEST_MISMATCH,
              path,
              "manifest nan_value_counts is %d for field id %d, but the file has %d NaNs"
                  .formatted(manifestCount, fieldId, nanCounter.getNanCount()));
        }
      });
    }
  }

  /** Adds {@code predicate}, unless its code is ignored or belongs to a higher level. */
  public void addPredicate(BatchPredicate predicate) {
    Code code = predicate.code();
    if (CheckTable.isEnabled(code, context.getScope().level()) && !context.isIgnored(code, path)) {
      predicates.add(new CountingPredicate(predicate, context.createRowCounter(code, path)));
    }
  }

  /** Replaces the range of {@code timestamp_range}. */
  public void setPortableRange(LongRange range, String message) {
    predicates.removeIf(
        countingPredicate -> countingPredicate.predicate().code() == Code.TIMESTAMP_RANGE);
    addPredicate(new NumericPredicates.InRange(Code.TIMESTAMP_RANGE, range, message));
  }

  /** Sets the bounds that {@code source} declares for the entire file. Call it before any group. */
  public void setFileBounds(LiteralRange declaredRange, String source) {
    fileBounds = manifestBounds.intersectRange(declaredRange, source);
    groupBounds = fileBounds;
    pageBounds = fileBounds;
  }

  /** Sets the bounds that a row group or stripe declares for the values that follow. */
  public void startGroup(LiteralRange declaredRange, String source) {
    groupBounds = fileBounds.intersectRange(declaredRange, source);
    pageBounds = groupBounds;
  }

  /** Replaces the additional predicate of the previous row group; null removes it. */
  public void setGroupPredicate(@Nullable BatchPredicate predicate) {
    predicates.remove(groupPredicate);
    groupPredicate =
        predicate == null ? null : new CountingPredicate(predicate, groupViolationRowCounter);
    if (groupPredicate != null) {
      predicates.add(groupPredicate);
    }
  }

  /** Sets the bounds that a page or a row index entry declares, in addition to its group's. */
  public void startPage(LiteralRange declaredRange, String source) {
    pageBounds = groupBounds.intersectRange(declaredRange, source);
  }

  /** Whether a value so far was outside any declared bounds. */
  public boolean hasOutOfBoundsRows() {
    return !outOfBoundsRowCounter.isEmpty();
  }

  /** Starts counting for {@link #getNanCount}. The representation must be DOUBLE. */
  public void enableNanCounting() {
    nanCounter.enableCounting();
  }

  /** Returns the number of NaNs since counting was enabled, including dictionary-encoded ones. */
  public long getNanCount() {
    return nanCounter.getNanCount();
  }

  /**
   * Validates a batch.
   *
   * @param rowLookup maps a value index to its row; called only for invalid values
   */
  public void validateBatch(ValueBatch values, IntToLongFunction rowLookup) {
    for (CountingPredicate predicate : predicates) {
      predicate.validateBatch(values, rowLookup);
    }
    long initialSlowPathCount = pageBounds.getSlowPathCount();
    new CountingPredicate(pageBounds, outOfBoundsRowCounter).validateBatch(values, rowLookup);
    lastBatchMayEqualBound =
        representation != ValueRepresentation.BYTES
            || pageBounds.getSlowPathCount() > initialSlowPathCount;
    nanCounter.addValues(values);
  }

  /** Returns false if every value of the last batch is known to differ from all declared bounds. */
  public boolean mayLastBatchEqualBound() {
    return lastBatchMayEqualBound;
  }

  /** Validates a dictionary's entries once, and returns the validator of the indices into it. */
  public DictionaryValidator createDictionaryValidator(ValueBatch entries) {
    return new DictionaryValidator(
        entries,
        representation,
        predicates,
        () -> pageBounds,
        outOfBoundsRowCounter,
        invalidIndexRowCounter,
        nanCounter);
  }

  /** Writes the digests of a batch of map keys to {@code digests}, from index {@code from}. */
  public void computeDigests(ValueBatch values, long[] digests, int from) {
    for (int i = 0; i < values.valueCount; i++) {
      digests[from + i] = values.computeDigest(representation, i);
    }
  }

  /** Validates the file's statistics against the manifest, at a level that reads no values. */
  public void validateStatistics(Literal min, Literal max) {
    for (BoundsPredicate bounds : List.of(manifestBounds, partitionBounds)) {
      // Writers truncate binary bounds, so those may not be values of the column.
      boolean isViolated =
          representation == ValueRepresentation.BYTES
              ? bounds.isDisjointFrom(min, max)
              : bounds.isDisjointFrom(min, min) || bounds.isDisjointFrom(max, max);
      if (isViolated) {
        String metadataName =
            bounds.code() == Code.MANIFEST_MISMATCH
                ? "partition value"
                : "lower_bounds and upper_bounds";
        context.addFinding(
            bounds.code(),
            path,
            "the file's statistics have a bound outside the manifest's " + metadataName);
      }
    }
  }
}
