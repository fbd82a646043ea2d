package io.arrowproof.sql.audit;

import io.arrowproof.formats.listing.TargetTable;
import io.arrowproof.formats.schema.SchemaField;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Tests partition values with Spark's {@code try_cast} to the column types of {@code schema}. */
record PartitionValueCast(StructType schema) implements TargetTable.PartitionValueTest {
  @Override
  public boolean isConvertible(SchemaField column, String value) {
    DataType type = schema.apply(column.name()).dataType();
    if (!Cast.canTryCast(DataTypes.StringType, type)) {
      return false;
    }
    Literal text = Literal.create(value, DataTypes.StringType);
    return new Cast(text, type, Option.apply("UTC"), EvalMode.TRY()).eval(null) != null;
  }
}
