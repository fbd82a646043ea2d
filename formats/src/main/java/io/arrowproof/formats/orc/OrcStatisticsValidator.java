package io.arrowproof.formats.orc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.ExactBoundsValidator;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.util.List;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnStatistics;
import org.apache.orc.TypeDescription;

/** Validates the file, stripe and row index statistics of one column that readers rely on. */
final class OrcStatisticsValidator {
  private static final ColumnStatistics NO_STATISTICS = ColumnStatistics.getDefaultInstance();

  private static final String STRIPE_SOURCE_NAME = "the stripe";
  private static final String ROW_INDEX_SOURCE_NAME = "the row index";

  private final FileAuditContext context;
  private final ColumnPath path;
  private final TypeDescription type;
  private final ColumnValueValidator validator;

  /** Predicate pushdown does not apply inside lists and maps. */
  private final boolean supportsPushdown;

  private ColumnStatistics stripeStatistics = NO_STATISTICS;
  private ColumnStatistics rowGroupStatistics = NO_STATISTICS;
  private List<OrcProto.RowIndexEntry> rowIndexEntries = List.of();
  private final OrcFooter footer;
  private final OrcBoundsParser boundsParser;
  private final ExactBoundsValidator exactBoundsValidator;
  private long trueCount;

  OrcStatisticsValidator(
      FileAuditContext context,
      OrcFooter footer,
      ColumnPath path,
      TypeDescription type,
      NestingContext nesting,
      ColumnValueValidator validator) {
    this.context = context;
    this.path = path;
    this.type = type;
    this.validator = validator;
    this.supportsPushdown = nesting == NestingContext.ROW;
    this.footer = footer;
    this.boundsParser = new OrcBoundsParser(type, footer.writerVersion());
    LiteralRange fileBounds = boundsParser.parseBounds(footer.getFileStatistics(type));
    validator.setFileBounds(fileBounds, "the file statistics");
    // Spark computes MIN and MAX of these types from the file statistics.
    this.exactBoundsValidator =
        switch (type.getCategory()) {
          case BYTE, SHORT, INT, LONG, DATE ->
              new ExactBoundsValidator(fileBounds, ValueRepresentation.LONG);
          case FLOAT, DOUBLE -> new ExactBoundsValidator(fileBounds, ValueRepresentation.DOUBLE);
          default -> new ExactBoundsValidator(LiteralRange.NONE, ValueRepresentation.LONG);
        };
  }

  /** {@code columnStatistics} is indexed by column id, and empty if the file has none. */
  void startStripe(StripeReader stripe, List<ColumnStatistics> columnStatistics) {
    stripeStatistics = footer.selectStatistics(columnStatistics, type);
    rowIndexEntries =
        supportsPushdown && footer.areStatisticsUsable()
            ? stripe.readRowIndex(type).getEntryList()
            : List.of();
    validator.startGroup(boundsParser.parseBounds(stripeStatistics), STRIPE_SOURCE_NAME);
  }

  void startRowGroup(long rowGroupIndex) {
    rowGroupStatistics =
        rowGroupIndex < rowIndexEntries.size()
            ? rowIndexEntries.get((int) rowGroupIndex).getStatistics()
            : NO_STATISTICS;
    validator.startPage(boundsParser.parseBounds(rowGroupStatistics), ROW_INDEX_SOURCE_NAME);
  }

  /** Pruning only tests whether a range has no nulls or no values. */
  void validateCounts(int nullCount, int valueCount) {
    if (supportsPushdown) {
      validateCounts(stripeStatistics, STRIPE_SOURCE_NAME, nullCount, valueCount);
      validateCounts(rowGroupStatistics, ROW_INDEX_SOURCE_NAME, nullCount, valueCount);
    }
  }

  private void validateCounts(
      ColumnStatistics statistics, String sourceName, int nullCount, int valueCount) {
    if (nullCount > 0 && statistics.hasHasNull() && !statistics.getHasNull()) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          path,
          sourceName + " declares hasNull=false, but the column contains nulls");
    }
    if (valueCount > 0 && statistics.hasNumberOfValues() && statistics.getNumberOfValues() == 0) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          path,
          sourceName + " declares numberOfValues=0, but the column contains non-null values");
    }
  }

  void addValues(ValueBatch values) {
    exactBoundsValidator.addValues(values);
    for (int i = 0;
        type.getCategory() == TypeDescription.Category.BOOLEAN && i < values.valueCount;
        i++) {
      trueCount += values.longs[i];
    }
  }

  /**
   * Validates the file statistics after all stripes. Spark computes COUNT, MIN and MAX from them,
   * and Iceberg's import copies them to the manifest.
   */
  void finishFile(long nullCount, long valueCount) {
    if (!supportsPushdown) {
      return;
    }
    ColumnStatistics statistics = footer.getFileStatistics(type);
    OrcProto.BucketStatistics booleanStatistics = statistics.getBucketStatistics();
    if (statistics.hasNumberOfValues() && statistics.getNumberOfValues() != valueCount) {
      reportFileMismatch(
          "numberOfValues="
              + statistics.getNumberOfValues()
              + ", but the column has "
              + valueCount
              + " non-null values");
    } else if (nullCount > 0 && statistics.hasHasNull() && !statistics.getHasNull()) {
      reportFileMismatch("hasNull=false, but the column has " + nullCount + " nulls");
    } else if (!validator.hasOutOfBoundsRows() && valueCount > 0) {
      if (booleanStatistics.getCountCount() > 0 && booleanStatistics.getCount(0) != trueCount) {
        reportFileMismatch("a count of true values that differs from the column's");
      }
      exactBoundsValidator
          .findMissingBound()
          .ifPresent(bound -> reportFileMismatch("a " + bound + " that no value equals"));
    }
  }

  private void reportFileMismatch(String declaration) {
    context.addFinding(
        Code.STATISTICS_MISMATCH, path, "the file statistics declare " + declaration);
  }
}
