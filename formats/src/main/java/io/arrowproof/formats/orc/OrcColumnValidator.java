package io.arrowproof.formats.orc;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.DuplicateKeyValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Validates one column and its descendants across all stripes. */
final class OrcColumnValidator {
  private final TypeDescription type;
  private final ColumnValueValidator validator;
  private final NullabilityValidator nullValidator;
  private final OrcStatisticsValidator statisticsValidator;
  private final OrcBloomFilterValidator bloomFilterValidator;
  private final List<OrcColumnValidator> children = new ArrayList<>();
  private final @Nullable DuplicateKeyValidator duplicateKeyValidator;
  private final @Nullable VariantColumnValidator variantValidator;

  /** Set if the column is a field of a variant. */
  private @Nullable VariantFieldBuffer variantField;

  private long nullCount;
  private long valueCount;

  OrcColumnValidator(
      FileAuditContext context,
      OrcFooter footer,
      SchemaField column,
      ColumnPath path,
      TypeDescription type,
      NestingContext nesting) {
    this.type = type;
    this.validator =
        new ColumnValueValidator(
            context, column, path, PrimitiveDecoders.getRepresentation(column.type()));
    this.nullValidator = new NullabilityValidator(context, column, path, nesting);
    this.statisticsValidator =
        new OrcStatisticsValidator(context, footer, path, type, nesting, validator);
    this.bloomFilterValidator = new OrcBloomFilterValidator(context, footer, path, type, nesting);
    footer.getCalendar(type, context.getTable()).addPredicate(context, column, validator);
    this.variantValidator = VariantColumnValidator.ofUnshredded(context, column, path);
    Kind kind = column.type().kind();
    this.duplicateKeyValidator =
        kind == Kind.MAP ? DuplicateKeyValidator.of(context, path.child("key")) : null;
    for (SchemaField child : column.children()) {
      int index = children.size();
      children.add(
          new OrcColumnValidator(
              context,
              footer,
              child,
              path.child(child.name()),
              type.getChildren().get(index),
              nesting.getChildContext(kind, index)));
    }
  }

  /** Sets the statistics with which readers prune the stripe or its row groups. */
  void startStripe(StripeReader stripe, List<OrcProto.ColumnStatistics> statistics) {
    statisticsValidator.startStripe(stripe, statistics);
    bloomFilterValidator.startStripe(stripe);
    for (OrcColumnValidator child : children) {
      child.startStripe(stripe, statistics);
    }
  }

  void startRowGroup(long rowGroupIndex) {
    statisticsValidator.startRowGroup(rowGroupIndex);
    bloomFilterValidator.startRowGroup(rowGroupIndex);
    children.forEach(child -> child.startRowGroup(rowGroupIndex));
  }

  /** Returns a decoder of the stripe's slots, including nulls. */
  OrcColumnDecoder createDecoder(StripeReader stripe, PrimitiveDecoders primitiveDecoders) {
    validateEncoding(stripe.getEncoding(type).getKind());
    List<OrcColumnDecoder> childDecoders =
        children.stream().map(child -> child.createDecoder(stripe, primitiveDecoders)).toList();
    OrcColumnDecoder valueDecoder =
        switch (type.getCategory()) {
          case STRUCT -> addVariantValidation(NestedDecoders.createStructDecoder(childDecoders));
          case LIST, MAP ->
              NestedDecoders.createCollectionDecoder(
                  stripe.openUnsignedDecoder(type, OrcProto.Stream.Kind.LENGTH),
                  childDecoders,
                  duplicateKeyValidator);
          case UNION ->
              NestedDecoders.createUnionDecoder(
                  new ByteRleDecoder(stripe.openStream(type, OrcProto.Stream.Kind.DATA)),
                  childDecoders);
          default ->
              primitiveDecoders.createDecoder(
                  stripe, type, new ValueSink(validator, bloomFilterValidator, this::addValues));
        };
    if (!stripe.hasStream(type, OrcProto.Stream.Kind.PRESENT)) {
      return (slotCount, rowMapping, digests) -> {
        addCounts(slotCount, slotCount);
        valueDecoder.readValues(slotCount, rowMapping, digests);
      };
    }
    ByteRleDecoder presentDecoder =
        new ByteRleDecoder(stripe.openStream(type, OrcProto.Stream.Kind.PRESENT));
    long[] presentBits = new long[OrcColumnDecoder.BATCH_SIZE];
    return (slotCount, rowMapping, digests) -> {
      presentDecoder.readBits(presentBits, slotCount);
      SelectionVector nonNullSlots = new SelectionVector(presentBits, slotCount, 1);
      addCounts(slotCount, nonNullSlots.getSelectedCount());
      reportNulls(presentBits, slotCount, rowMapping);
      Arrays.fill(digests, KeyHashes.NULL_HASH);
      nonNullSlots.readSelectedValues(valueDecoder, rowMapping, digests);
    };
  }

  /** Returns {@code structDecoder}, extended to validate each struct if the column is a variant. */
  private OrcColumnDecoder addVariantValidation(OrcColumnDecoder structDecoder) {
    VariantColumnValidator columnVariantValidator = variantValidator;
    if (columnVariantValidator == null) {
      return structDecoder;
    }
    int metadataIndex = type.getFieldNames().indexOf(VariantColumnValidator.METADATA_FIELD_NAME);
    VariantFieldBuffer metadata = new VariantFieldBuffer();
    VariantFieldBuffer value = new VariantFieldBuffer();
    children.get(metadataIndex).variantField = metadata;
    children.get(1 - metadataIndex).variantField = value;
    return (structCount, rowMapping, digests) -> {
      metadata.startBatch();
      value.startBatch();
      structDecoder.readValues(structCount, rowMapping, digests);
      for (int slot = 0; slot < structCount; slot++) {
        columnVariantValidator.validateVariant(
            rowMapping.applyAsLong(slot), metadata.pollValue(slot), value.pollValue(slot));
      }
    };
  }

  private void addValues(ValueBatch values) {
    statisticsValidator.addValues(values);
    if (variantField != null) {
      variantField.addValues(values);
    }
  }

  private void validateEncoding(ColumnEncoding.Kind encoding) {
    boolean isValid =
        switch (type.getCategory()) {
          case STRING, VARCHAR, CHAR -> true;
          case BOOLEAN, BYTE, FLOAT, DOUBLE, STRUCT, UNION ->
              encoding == ColumnEncoding.Kind.DIRECT;
          default ->
              encoding == ColumnEncoding.Kind.DIRECT || encoding == ColumnEncoding.Kind.DIRECT_V2;
        };
    if (!isValid) {
      throw FormatErrors.createPageError(
          "encoding " + encoding + " is invalid for type " + type.getCategory().getName());
    }
  }

  private void addCounts(int slotCount, int presentCount) {
    nullCount += slotCount - presentCount;
    valueCount += presentCount;
    statisticsValidator.validateCounts(slotCount - presentCount, presentCount);
  }

  private void reportNulls(long[] presentBits, int slotCount, IntToLongFunction rowMapping) {
    boolean needsNulls = nullValidator.forbidsNulls() || variantField != null;
    for (int slot = 0; needsNulls && slot < slotCount; slot++) {
      if (presentBits[slot] == 0) {
        nullValidator.addNull(rowMapping.applyAsLong(slot));
        if (variantField != null) {
          variantField.addNull(slot);
        }
      }
    }
  }

  /** Ends a column after all stripes were decoded. */
  void finishFile(long fileRowCount) {
    nullValidator.validateDecodedCounts(nullCount, valueCount, fileRowCount);
    statisticsValidator.finishFile(nullCount, valueCount);
    children.forEach(child -> child.finishFile(fileRowCount));
  }
}
