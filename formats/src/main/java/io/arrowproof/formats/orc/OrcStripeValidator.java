package io.arrowproof.formats.orc;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.StripeInformation;
import org.apache.orc.TypeDescription;

/** Decodes every value, stripe by stripe, and within a stripe one top-level column at a time. */
final class OrcStripeValidator {
  private static final long[] NO_DIGESTS = {};

  private final FileAuditContext context;
  private final OrcTailReader tailReader;
  private final OrcFooter footer;
  private final List<SchemaField> columns;
  private final List<TypeDescription> types;
  private final List<OrcColumnValidator> validators = new ArrayList<>();
  private final PrimitiveDecoders primitiveDecoders;
  private final BitSet skippedColumns = new BitSet();
  private boolean isComplete = true;

  OrcStripeValidator(
      FileAuditContext context,
      OrcTailReader tailReader,
      OrcFooter footer,
      List<SchemaField> columns) {
    this.context = context;
    this.tailReader = tailReader;
    this.footer = footer;
    this.columns = columns;
    this.types = OrcSchema.getTopLevelTypes(footer.schema());
    this.primitiveDecoders = new PrimitiveDecoders(tailReader.getVersion());
    for (SchemaField column : columns) {
      validators.add(
          new OrcColumnValidator(
              context,
              footer,
              column,
              ColumnPath.of(column.name()),
              types.get(validators.size()),
              NestingContext.ROW));
    }
  }

  void validateStripes() throws IOException {
    List<StripeInformation> stripes = footer.proto().getStripesList();
    List<OrcProto.StripeStatistics> statistics = tailReader.readStripeStatistics();
    StripeReader stripe = new StripeReader(context.getInput(), tailReader.getDecompressor());
    long nextRowIndex = 0;
    for (int i = 0; i < stripes.size(); i++) {
      List<OrcProto.ColumnStatistics> columnStatistics =
          statistics.size() == stripes.size() ? statistics.get(i).getColStatsList() : List.of();
      readStripe(stripe, stripes.get(i), columnStatistics, nextRowIndex);
      nextRowIndex += stripes.get(i).getNumberOfRows();
    }
    for (int i = 0; isComplete && i < validators.size(); i++) {
      if (!skippedColumns.get(i)) {
        validators.get(i).finishFile(nextRowIndex);
      }
    }
  }

  /** The file footer stores the row count of a stripe, so a corrupt stripe can be skipped. */
  private void readStripe(
      StripeReader stripe,
      StripeInformation stripeInformation,
      List<OrcProto.ColumnStatistics> statistics,
      long firstRow)
      throws IOException {
    long rowCount = stripeInformation.getNumberOfRows();
    String location = "stripe at offset " + stripeInformation.getOffset();
    try {
      stripe.loadStripe(stripeInformation);
    } catch (InvalidDataException e) {
      context.addUndecodableRows(null, FormatErrors.addLocation(e, location), firstRow, rowCount);
      isComplete = false;
      return;
    }
    for (int i = 0; i < validators.size(); i++) {
      try {
        if (hasStreams(stripe, types.get(i))) {
          validators.get(i).startStripe(stripe, statistics);
          readColumn(stripe, validators.get(i), firstRow, rowCount);
        } else {
          skippedColumns.set(i);
        }
      } catch (InvalidDataException e) {
        context.addUndecodableRows(
            ColumnPath.of(columns.get(i).name()),
            FormatErrors.addLocation(e, location),
            firstRow,
            rowCount);
        isComplete = false;
      }
    }
  }

  private void readColumn(
      StripeReader stripe, OrcColumnValidator column, long firstRow, long rowCount) {
    OrcColumnDecoder decoder = column.createDecoder(stripe, primitiveDecoders);
    int declaredStride = footer.proto().getRowIndexStride();
    long stride = declaredStride > 0 ? declaredStride : rowCount;
    for (long readRowCount = 0; readRowCount < rowCount; ) {
      if (readRowCount % stride == 0) {
        column.startRowGroup(readRowCount / stride);
      }
      long batchFirstRow = firstRow + readRowCount;
      int batchSize =
          (int)
              Math.min(
                  OrcColumnDecoder.BATCH_SIZE,
                  Math.min(rowCount - readRowCount, stride - readRowCount % stride));
      decoder.readValues(batchSize, slot -> batchFirstRow + slot, NO_DIGESTS);
      readRowCount += batchSize;
    }
  }

  /**
   * A struct without fields or nulls has no streams, so its row count is not bounded by its size.
   */
  private static boolean hasStreams(StripeReader stripe, TypeDescription type) {
    return type.getCategory() != TypeDescription.Category.STRUCT
        || stripe.hasStream(type, OrcProto.Stream.Kind.PRESENT)
        || type.getChildren().stream().anyMatch(child -> hasStreams(stripe, child));
  }
}
