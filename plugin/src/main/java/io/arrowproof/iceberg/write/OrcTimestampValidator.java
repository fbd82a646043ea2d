package io.arrowproof.iceberg.write;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.write.InvalidFile;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Finds timestamps in the last 999 milliseconds before the epoch. ORC's writer truncates their
 * seconds to 0, so the file stores the value of one second later, and no audit can detect that.
 */
final class OrcTimestampValidator {
  private static final long MIN_SHIFTED_MICROS = -999_000;

  /** Records a finding if the non-null value at an ordinal contains such a timestamp. */
  private interface Visitor {
    void visitValue(SpecializedGetters values, int ordinal);
  }

  private final Ignored ignored;
  private final @Nullable Visitor[] columnVisitors;
  private @Nullable ColumnPath invalidPath;

  OrcTimestampValidator(StructType rowType, Ignored ignored) {
    this.ignored = ignored;
    this.columnVisitors = createFieldVisitors(rowType, ColumnPath.ROOT);
  }

  void observeRow(InternalRow row) {
    visitFields(columnVisitors, row);
  }

  /** The format is a write option, so only the written files show it. */
  @Nullable InvalidFile findInvalidFile(List<ContentFile<?>> files) {
    for (ContentFile<?> file : files) {
      if (invalidPath != null
          && file.content() == FileContent.DATA
          && file.format() == FileFormat.ORC) {
        Finding finding =
            Finding.inColumn(
                    Code.TIMESTAMP_RANGE,
                    invalidPath,
                    "a timestamp is in the last 999 milliseconds before 1970, which ORC stores one second late")
                .withHint("Correct the value, or set write.format.default to parquet.");
        return new InvalidFile(file.location(), List.of(finding));
      }
    }
    return null;
  }

  /** Returns null if {@code type} contains no timestamp to validate. */
  private @Nullable Visitor createVisitor(DataType type, ColumnPath path) {
    if ((type instanceof TimestampType || type instanceof TimestampNTZType)
        && !ignored.isIgnored(Code.TIMESTAMP_RANGE, path)) {
      return (values, ordinal) -> {
        long micros = values.getLong(ordinal);
        if (micros < 0 && micros >= MIN_SHIFTED_MICROS) {
          invalidPath = path;
        }
      };
    }
    if (type instanceof StructType struct) {
      @Nullable Visitor[] fields = createFieldVisitors(struct, path);
      return fields.length == 0
          ? null
          : (values, ordinal) -> visitFields(fields, values.getStruct(ordinal, struct.size()));
    }
    if (type instanceof ArrayType array) {
      Visitor element = createVisitor(array.elementType(), path.child("element"));
      return element == null
          ? null
          : (values, ordinal) -> visitElements(element, values.getArray(ordinal));
    }
    if (type instanceof MapType map) {
      Visitor key = createVisitor(map.keyType(), path.child("key"));
      Visitor value = createVisitor(map.valueType(), path.child("value"));
      return key == null && value == null
          ? null
          : (values, ordinal) -> {
            visitElements(key, values.getMap(ordinal).keyArray());
            visitElements(value, values.getMap(ordinal).valueArray());
          };
    }
    return null;
  }

  /** The array ends at the last field that has a visitor. */
  private @Nullable Visitor[] createFieldVisitors(StructType struct, ColumnPath path) {
    List<@Nullable Visitor> visitors = new ArrayList<>();
    int length = 0;
    for (StructField field : struct.fields()) {
      Visitor visitor = createVisitor(field.dataType(), path.child(field.name()));
      visitors.add(visitor);
      length = visitor == null ? length : visitors.size();
    }
    return visitors.subList(0, length).toArray(new Visitor[0]);
  }

  private static void visitFields(@Nullable Visitor[] visitors, InternalRow row) {
    for (int ordinal = 0; ordinal < visitors.length; ordinal++) {
      Visitor visitor = visitors[ordinal];
      if (visitor != null && !row.isNullAt(ordinal)) {
        visitor.visitValue(row, ordinal);
      }
    }
  }

  private static void visitElements(@Nullable Visitor visitor, ArrayData elements) {
    for (int index = 0; visitor != null && index < elements.numElements(); index++) {
      if (!elements.isNullAt(index)) {
        visitor.visitValue(elements, index);
      }
    }
  }
}
