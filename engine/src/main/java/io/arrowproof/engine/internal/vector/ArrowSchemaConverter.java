package io.arrowproof.engine.internal.vector;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.Layout;
import io.arrowproof.engine.internal.array.PhysicalType;
import io.arrowproof.engine.internal.array.VariantFields;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;

/** Converts Arrow Java's fields to {@link ArrowField}s. */
final class ArrowSchemaConverter {
  private ArrowSchemaConverter() {}

  static List<ArrowField> convertFields(List<Field> fields) {
    return convertFields(fields, 1);
  }

  private static List<ArrowField> convertFields(List<Field> fields, int depth) {
    ArrowField[] convertedFields = new ArrowField[fields.size()];
    for (int i = 0; i < convertedFields.length; i++) {
      ArrowField.checkDepth(depth);
      Field field = fields.get(i);
      String fieldName = field.getName() == null ? "" : field.getName();
      DictionaryEncoding encoding = field.getDictionary();
      convertedFields[i] =
          encoding == null
              ? ArrowField.of(
                  fieldName,
                  field.isNullable(),
                  isVariant(field) ? PhysicalType.VARIANT : convertType(field.getType()),
                  convertFields(field.getChildren(), depth + 1))
              : ArrowField.ofDictionary(
                  fieldName,
                  field.isNullable(),
                  convertType(encoding.getIndexType()),
                  encoding.getId());
    }
    return List.of(convertedFields);
  }

  private static boolean isVariant(Field field) {
    String extensionName =
        field.getType() instanceof ArrowType.ExtensionType extension
            ? extension.extensionName()
            : field.getMetadata().get(VariantFields.EXTENSION_NAME_KEY);
    return convertType(field.getType()).getLayout() == Layout.STRUCT
        && (VariantFields.EXTENSION_NAME.equals(extensionName)
            || field.getChildren().stream().anyMatch(ArrowSchemaConverter::hasSparkVariantMarker));
  }

  private static boolean hasSparkVariantMarker(Field child) {
    return VariantFields.METADATA.equals(child.getName())
        && "true".equals(child.getMetadata().get(VariantFields.SPARK_MARKER_KEY));
  }

  /** Switches on the type id's name, because Arrow 12 lacks the constants of the newer layouts. */
  static PhysicalType convertType(ArrowType type) {
    if (type instanceof ArrowType.ExtensionType extension) {
      return convertType(extension.storageType());
    }
    return switch (type.getTypeID().name()) {
      case "Null" -> PhysicalType.NULL;
      case "Bool" -> PhysicalType.BOOLEAN;
      case "Binary" -> PhysicalType.BINARY;
      case "LargeBinary" -> PhysicalType.LARGE_BINARY;
      case "BinaryView" -> PhysicalType.BINARY_VIEW;
      case "Utf8" -> PhysicalType.STRING;
      case "LargeUtf8" -> PhysicalType.LARGE_STRING;
      case "Utf8View" -> PhysicalType.STRING_VIEW;
      case "List" -> PhysicalType.LIST;
      case "LargeList" -> PhysicalType.LARGE_LIST;
      case "ListView" -> PhysicalType.LIST_VIEW;
      case "LargeListView" -> PhysicalType.LARGE_LIST_VIEW;
      case "Map" -> PhysicalType.MAP;
      case "Struct" -> PhysicalType.STRUCT;
      case "RunEndEncoded" -> PhysicalType.RUN_END;
      default -> convertParameterizedType(type);
    };
  }

  private static PhysicalType convertParameterizedType(ArrowType type) {
    if (type instanceof ArrowType.Int integer) {
      int bitWidth = integer.getBitWidth();
      return integer.getIsSigned()
          ? PhysicalType.ofSignedInteger(bitWidth)
          : PhysicalType.ofUnsignedInteger(bitWidth);
    } else if (type instanceof ArrowType.FloatingPoint floatingPoint) {
      return PhysicalType.ofFloatingPoint(floatingPoint.getPrecision().getFlatbufID());
    } else if (type instanceof ArrowType.Decimal decimal) {
      return PhysicalType.ofDecimal(
          decimal.getBitWidth(), decimal.getPrecision(), decimal.getScale());
    } else if (type instanceof ArrowType.Date date) {
      return PhysicalType.ofDate(date.getUnit().getFlatbufID());
    } else if (type instanceof ArrowType.Time time) {
      return PhysicalType.ofTime(time.getUnit().getFlatbufID(), time.getBitWidth());
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      return PhysicalType.ofTimestamp(timestamp.getUnit().getFlatbufID(), timestamp.getTimezone());
    } else if (type instanceof ArrowType.Duration duration) {
      return PhysicalType.ofDuration(duration.getUnit().getFlatbufID());
    } else if (type instanceof ArrowType.Interval interval) {
      return PhysicalType.ofInterval(interval.getUnit().getFlatbufID());
    } else if (type instanceof ArrowType.FixedSizeBinary binary) {
      return PhysicalType.ofFixedSizeBinary(binary.getByteWidth());
    } else if (type instanceof ArrowType.FixedSizeList list) {
      return PhysicalType.ofFixedSizeList(list.getListSize());
    } else if (type instanceof ArrowType.Union union) {
      int[] typeIds = union.getTypeIds() == null ? new int[0] : union.getTypeIds();
      return PhysicalType.ofUnion(
          union.getMode().getFlatbufID(), Arrays.stream(typeIds).boxed().toList());
    }
    throw new InvalidDataException(
        Code.UNSUPPORTED, "expected a known Arrow type but found " + type.getTypeID());
  }
}
