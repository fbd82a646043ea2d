package io.arrowproof.sql.audit;

import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.arrowproof.formats.listing.AuditRow;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The table function's output: one row per finding, and one per valid file. */
final class AuditRows {
  static final StructType SCHEMA =
      new StructType()
          .add("file", StringType, false)
          .add("format", StringType)
          .add("status", StringType, false)
          .add("row_count", LongType)
          .add("code", StringType)
          .add("column_path", StringType)
          .add("first_row", LongType)
          .add("bad_rows", LongType)
          .add("message", StringType)
          .add("hint", StringType)
          .add("partition_path", StringType)
          .add("writer", StringType)
          .add("check_name", StringType)
          .add("read_options", DataTypes.createMapType(StringType, StringType, false));

  private AuditRows() {}

  static Iterator<InternalRow> toRows(AuditedFile file) {
    return AuditRow.createRows(file).stream().map(AuditRows::toInternalRow).iterator();
  }

  private static @Nullable Object toCatalystValue(@Nullable Object value) {
    return CatalystTypeConverters.convertToCatalyst(
        value instanceof Map<?, ?> map ? ScalaInterop.toMap(map) : value);
  }

  private static InternalRow toInternalRow(Map<String, Object> row) {
    return new GenericInternalRow(
        Stream.of(SCHEMA.fields()).map(field -> toCatalystValue(row.get(field.name()))).toArray());
  }
}
