package io.arrowproof.sql.audit;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.SparkReadOption;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Converts a Spark schema to the fields that files are validated against. */
final class SparkSchemaConverter implements SparkTypeVisitor<SchemaField> {
  private static final Map<String, SparkReadOption> READ_OPTIONS_BY_KEY =
      Map.of(
          "spark.sql.caseSensitive",
          SparkReadOption.CASE_SENSITIVE,
          "spark.sql.timestampNanosTypes.enabled",
          SparkReadOption.NANOSECOND_TIMESTAMPS,
          "spark.sql.timeType.enabled",
          SparkReadOption.TIME_TYPE);

  /** The parent assigns the name of each child. */
  private static final String UNNAMED = "";

  private SparkSchemaConverter() {}

  /** Returns the session settings that change which file schemas Spark can read. */
  static Set<SparkReadOption> getReadOptions(SparkSession spark) {
    SQLConf conf = spark.sessionState().conf();
    Set<SparkReadOption> options = EnumSet.noneOf(SparkReadOption.class);
    READ_OPTIONS_BY_KEY.forEach((key, option) -> {
      // A Spark version that does not define the key ignores its value.
      if (conf.isModifiable(key) && Boolean.parseBoolean(conf.getConfString(key).strip())) {
        options.add(option);
      }
    });
    return options;
  }

  static List<SchemaField> convertSchema(StructType schema) {
    return new SparkSchemaConverter().visitType(ColumnPath.ROOT, schema).children();
  }

  @Override
  public SchemaField visitStruct(ColumnPath path, StructType type, List<SchemaField> fieldResults) {
    List<SchemaField> children = new ArrayList<>();
    for (StructField field : type.fields()) {
      children.add(
          fieldResults
              .get(children.size())
              .withName(field.name())
              .withRequired(!field.nullable())
              .withSuppliedExternally(field.getCurrentDefaultValue().isDefined()));
    }
    return SchemaField.ofStruct(UNNAMED, children);
  }

  @Override
  public SchemaField visitArray(ColumnPath path, ArrayType type, SchemaField element) {
    return SchemaField.ofList(UNNAMED, element.withRequired(!type.containsNull()));
  }

  @Override
  public SchemaField visitMap(ColumnPath path, MapType type, SchemaField key, SchemaField value) {
    return SchemaField.ofMap(
        UNNAMED, key.withRequired(true), value.withRequired(!type.valueContainsNull()));
  }

  @Override
  public SchemaField visitLeaf(ColumnPath path, DataType type) {
    return SchemaField.of(UNNAMED, SparkTypes.toColumnType(type));
  }
}
