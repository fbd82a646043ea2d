package io.arrowproof.formats.orc;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;

/** Converts an ORC schema to fields, applying the type attributes of Iceberg and Spark. */
final class OrcSchema {
  private OrcSchema() {}

  /** Returns the top-level column types. The root type need not be a struct. */
  static List<TypeDescription> getTopLevelTypes(TypeDescription root) {
    return root.getCategory() == Category.STRUCT ? root.getChildren() : List.of(root);
  }

  static List<SchemaField> convertSchema(TypeDescription root, TableSchema table) {
    FileLimits.checkLimit(root.getMaximumId(), FileLimits.MAX_COLUMN_COUNT, "fields in a schema");
    if (root.getCategory() != Category.STRUCT) {
      return List.of(convertColumn("value", root, 1));
    }
    List<SchemaField> columns = convertChildren(root, 1);
    // Old Hive versions stored names only in the metastore, so readers match these by position.
    if (table.isReadByIceberg()
        || !columns.stream().allMatch(column -> column.name().matches("_col\\d+"))) {
      return columns;
    }
    List<SchemaField> tableColumns = table.columns();
    return IntStream.range(0, columns.size())
        .mapToObj(i ->
            i < tableColumns.size()
                ? columns.get(i).withName(tableColumns.get(i).name())
                : columns.get(i))
        .toList();
  }

  private static List<SchemaField> convertChildren(TypeDescription type, int depth) {
    FileLimits.checkLimit(depth, FileLimits.MAX_DEPTH, "levels of nesting");
    List<SchemaField> columns = new ArrayList<>();
    for (TypeDescription child : type.getChildren()) {
      int index = columns.size();
      String columnName =
          switch (type.getCategory()) {
            case STRUCT -> type.getFieldNames().get(index);
            case LIST -> "element";
            case MAP -> index == 0 ? "key" : "value";
            default -> "member" + index;
          };
      columns.add(convertColumn(columnName, child, depth));
    }
    return columns;
  }

  private static SchemaField convertColumn(String columnName, TypeDescription type, int depth) {
    String fieldIdText = type.getAttributeValue("iceberg.id");
    List<SchemaField> children =
        type.getChildren() == null ? List.of() : convertChildren(type, depth + 1);
    return SchemaField.of(columnName, convertType(type), children)
        .withId(fieldIdText == null ? null : parseFieldId(fieldIdText));
  }

  private static int parseFieldId(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw FormatErrors.createFooterError(
          "the iceberg.id attribute '" + text + "' is not a 32-bit integer");
    }
  }

  private static ColumnType convertType(TypeDescription type) {
    return switch (type.getCategory()) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case BYTE -> ColumnType.ofInteger(8);
      case SHORT -> ColumnType.ofInteger(16);
      case INT -> ColumnType.ofInteger(32);
      case LONG -> convertLongType(type);
      case FLOAT -> ColumnType.ofFloat(32);
      case DOUBLE -> ColumnType.ofFloat(64);
      case DECIMAL -> ColumnType.ofDecimal(type.getPrecision(), type.getScale());
      case STRING, VARCHAR, CHAR -> ColumnType.STRING;
      case BINARY ->
          "UUID".equals(type.getAttributeValue("iceberg.binary-type"))
              ? ColumnType.UUID
              : ColumnType.BINARY;
      case DATE -> ColumnType.DATE;
      case TIMESTAMP -> ColumnType.ofTimestampNtz(MICROSECONDS);
      case TIMESTAMP_INSTANT -> ColumnType.ofTimestamp(MICROSECONDS);
      case STRUCT ->
          "VARIANT".equals(type.getAttributeValue("iceberg.struct-type"))
              ? ColumnType.VARIANT
              : ColumnType.STRUCT;
      case LIST -> ColumnType.LIST;
      case MAP -> ColumnType.MAP;
      default -> ColumnType.OTHER;
    };
  }

  private static ColumnType convertLongType(TypeDescription type) {
    if ("TIME".equals(type.getAttributeValue("iceberg.long-type"))) {
      return ColumnType.ofTime(MICROSECONDS);
    }
    String catalystType = type.getAttributeValue("spark.sql.catalyst.type");
    if ("timestamp_ntz".equals(catalystType)) {
      return ColumnType.ofTimestampNtz(MICROSECONDS);
    }
    return catalystType != null && catalystType.startsWith("time(")
        ? ColumnType.ofTime(NANOSECONDS)
        : ColumnType.ofInteger(64);
  }
}
