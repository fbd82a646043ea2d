package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createFooterError;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.NullabilityValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.List;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;

/** Validates an ORC file's footer and, from level {@code full}, its stripes. */
public final class OrcFileValidator implements FormatValidator {
  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    try (OrcTailReader tailReader = new OrcTailReader(context)) {
      OrcFooter footer = tailReader.readFooter();
      OrcProto.Footer proto = footer.proto();
      context.setWriter(OrcUtils.getSoftwareVersion(proto.getWriter(), proto.getSoftwareVersion()));
      List<SchemaField> columns = OrcSchema.convertSchema(footer.schema(), context.getTable());
      context.setSchema(columns);
      if (context.getTable().isReadByIceberg()) {
        OrcIcebergCompatibility.validateColumns(
            context, ColumnPath.ROOT, OrcSchema.getTopLevelTypes(footer.schema()), columns);
      }
      validateStripeLayout(context, proto);
      if (proto.hasEncryption()) {
        throw FormatErrors.of(Code.UNSUPPORTED, "the file has encrypted columns");
      }
      if (context.includesLevel(Level.DEFAULT)) {
        validateRootStatistics(context, footer);
      }
      if (context.includesLevel(Level.FULL)) {
        new OrcStripeValidator(context, tailReader, footer, columns).validateStripes();
      } else if (context.includesLevel(Level.DEFAULT)) {
        validateDeclaredNullCounts(context, footer, columns);
      }
    }
  }

  /** Spark computes COUNT(*) from the value count of the root struct. */
  private static void validateRootStatistics(FileAuditContext context, OrcFooter footer) {
    OrcProto.ColumnStatistics rootStatistics = footer.getFileStatistics(footer.schema());
    long rowCount = footer.proto().getNumberOfRows();
    if (rootStatistics.hasNumberOfValues()
        && !rootStatistics.getHasNull()
        && rootStatistics.getNumberOfValues() != rowCount) {
      context.addFinding(
          Finding.of(
              Code.STATISTICS_MISMATCH,
              "the file statistics declare numberOfValues="
                  + rootStatistics.getNumberOfValues()
                  + " for the root, but the footer declares numberOfRows "
                  + rowCount));
    }
  }

  private static void validateStripeLayout(FileAuditContext context, OrcProto.Footer footer) {
    long previousEndOffset = OrcFile.MAGIC.length();
    long rowCount = 0;
    for (OrcProto.StripeInformation stripe : footer.getStripesList()) {
      long offset = stripe.getOffset();
      long combinedLengthBits =
          stripe.getIndexLength() | stripe.getDataLength() | stripe.getFooterLength();
      if (offset < previousEndOffset
          || (combinedLengthBits | stripe.getNumberOfRows()) >>> 60 != 0
          || StripeReader.getTotalLength(stripe) > context.getLength() - offset) {
        throw createFooterError(
            "the stripe at offset "
                + offset
                + " overlaps the preceding data, which ends at offset "
                + previousEndOffset
                + ", or is out of range for a file of "
                + context.getLength()
                + " bytes");
      }
      previousEndOffset = offset + StripeReader.getTotalLength(stripe);
      rowCount += stripe.getNumberOfRows();
    }
    context.setRowCount(footer.getNumberOfRows());
    // A split reads the stripes that start in it.
    footer.getStripesList().stream()
        .filter(stripe -> stripe.getNumberOfRows() > 0)
        .findFirst()
        .ifPresent(stripe -> context.setFirstBlockOffset(stripe.getOffset()));
    if (rowCount != footer.getNumberOfRows() && context.includesLevel(Level.DEFAULT)) {
      context.addFinding(
          Code.ROW_COUNT_MISMATCH,
          null,
          "the stripes declare "
              + rowCount
              + " rows, but the footer declares numberOfRows "
              + footer.getNumberOfRows());
    }
  }

  /** Validates the footer's null counts of top-level columns against the table and the manifest. */
  private static void validateDeclaredNullCounts(
      FileAuditContext context, OrcFooter footer, List<SchemaField> columns) {
    List<OrcProto.ColumnStatistics> statistics = footer.proto().getStatisticsList();
    List<TypeDescription> types = OrcSchema.getTopLevelTypes(footer.schema());
    for (int i = 0; i < columns.size(); i++) {
      int columnId = types.get(i).getId();
      if (columnId < statistics.size()
          && statistics.get(columnId).hasNumberOfValues()
          && columns.get(i).children().isEmpty()) {
        OrcProto.ColumnStatistics columnStatistics = statistics.get(columnId);
        boolean declaresNoNulls = columnStatistics.hasHasNull() && !columnStatistics.getHasNull();
        long nullCount =
            declaresNoNulls
                ? 0
                : footer.proto().getNumberOfRows() - columnStatistics.getNumberOfValues();
        NullabilityValidator validator =
            new NullabilityValidator(
                context, columns.get(i), ColumnPath.of(columns.get(i).name()), NestingContext.ROW);
        validator.addDeclaredNulls(nullCount);
        validator.validateNullCount(nullCount, nullCount);
      }
    }
  }
}
