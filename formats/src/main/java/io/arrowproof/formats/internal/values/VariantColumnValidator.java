package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.VariantValidator;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.schema.SchemaField;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Validates the variants of one stored column, and counts the invalid rows by code. */
public final class VariantColumnValidator {
  public static final String METADATA_FIELD_NAME = "metadata";
  public static final String VALUE_FIELD_NAME = "value";
  public static final String TYPED_VALUE_FIELD_NAME = "typed_value";

  /** The rows that have one code. The leaves of a shredded variant each revisit the same rows. */
  private record InvalidRows(InvalidRowCounter counter, Map<Long, BitSet> bitmapsByRange) {
    private static final int RANGE_SIZE = 1 << 16;

    void addRow(long rowIndex, String message) {
      BitSet bitmap = bitmapsByRange.computeIfAbsent(rowIndex / RANGE_SIZE, range -> new BitSet());
      int bitIndex = Math.floorMod(rowIndex, RANGE_SIZE);
      if (!bitmap.get(bitIndex)) {
        bitmap.set(bitIndex);
        counter.addRow(rowIndex, message);
      }
    }
  }

  private final FileAuditContext context;
  private final ColumnPath path;
  private final VariantValidator encodingValidator;
  private final Map<Code, InvalidRows> invalidRows = new EnumMap<>(Code.class);

  private VariantColumnValidator(FileAuditContext context, ColumnPath path) {
    this.context = context;
    this.path = path;
    this.encodingValidator =
        new VariantValidator(CheckTable.getStringConstraints(context.getScope().level()));
  }

  /** Returns null unless the file or the table declares a variant and the level validates it. */
  public static @Nullable VariantColumnValidator of(
      FileAuditContext context, SchemaField column, ColumnPath path) {
    TargetColumn target = context.getTargetColumn(column);
    ColumnType type =
        target != null && column.type().equals(ColumnType.STRUCT)
            ? target.column().type()
            : column.type();
    boolean isEnabled =
        type.equals(ColumnType.VARIANT)
            && !CheckTable.getConstraints(type, context.getScope().level()).isEmpty();
    return isEnabled ? new VariantColumnValidator(context, path) : null;
  }

  /**
   * Like {@link #of}, for a format without shredding. Reports any other layout and returns null.
   */
  public static @Nullable VariantColumnValidator ofUnshredded(
      FileAuditContext context, SchemaField column, ColumnPath path) {
    VariantColumnValidator validator = of(context, column, path);
    if (validator == null) {
      return null;
    }
    List<String> binaryNames =
        column.children().stream()
            .filter(child -> child.type().equals(ColumnType.BINARY))
            .map(SchemaField::name)
            .sorted()
            .toList();
    if (column.children().size() == 2
        && binaryNames.equals(List.of(METADATA_FIELD_NAME, VALUE_FIELD_NAME))) {
      return validator;
    }
    if (column.children().stream().anyMatch(child -> child.name().equals(TYPED_VALUE_FIELD_NAME))) {
      context.addFinding(Code.UNSUPPORTED, path, "shredded variants are supported only in Parquet");
    } else {
      validator.reportInvalidLayout(
          "a variant must consist of the binary fields metadata and value");
    }
    return null;
  }

  public VariantValidator getEncodingValidator() {
    return encodingValidator;
  }

  /** Validates a non-null, unshredded variant. An argument is null if that field is null. */
  public void validateVariant(
      long rowIndex, @Nullable ByteBuffer metadata, @Nullable ByteBuffer value) {
    if (metadata == null || value == null) {
      reportInvalidRow(
          rowIndex,
          "the "
              + (metadata == null ? METADATA_FIELD_NAME : VALUE_FIELD_NAME)
              + " of a non-null variant is null");
    } else {
      addFindings(rowIndex, encodingValidator.validateVariant(metadata, value));
    }
  }

  public void addFindings(long rowIndex, List<Finding> findings) {
    for (Finding finding : findings) {
      addRow(finding.code(), rowIndex, finding.message());
    }
  }

  public void reportInvalidRow(long rowIndex, String message) {
    addRow(Code.INVALID_VARIANT, rowIndex, message);
  }

  public void reportInvalidLayout(String message) {
    context.addFinding(Code.INVALID_VARIANT, path, message);
  }

  private void addRow(Code code, long rowIndex, String message) {
    invalidRows.computeIfAbsent(code, this::createInvalidRows).addRow(rowIndex, message);
  }

  private InvalidRows createInvalidRows(Code code) {
    InvalidRowCounter counter = context.createRowCounter(code, path);
    counter.setHint(VariantValidator.getHint(code));
    return new InvalidRows(counter, new HashMap<>());
  }
}
