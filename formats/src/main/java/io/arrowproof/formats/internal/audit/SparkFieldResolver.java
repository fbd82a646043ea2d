package io.arrowproof.formats.internal.audit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReadMode;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.SparkReadOption;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Binds fields by name, as Spark's file sources do, and reports unreadable columns. */
final class SparkFieldResolver implements FieldResolver {
  private static final int MAX_DECIMAL_PRECISION = 38;

  private final FileAuditContext context;
  private final Set<SparkReadOption> options;

  /** A load infers the file's schema, which fails on any column, even one the table lacks. */
  private final boolean infersSchema;

  SparkFieldResolver(FileAuditContext context) {
    this.context = context;
    this.options = context.getTable().sparkOptions();
    this.infersSchema = context.getTable().readMode() == ReadMode.LOADED;
  }

  @Override
  public IdentityHashMap<SchemaField, SchemaField> resolveFields(
      ColumnPath parent, List<SchemaField> fileFields, List<SchemaField> tableFields) {
    Map<String, List<SchemaField>> unboundFieldsByName = groupByName(fileFields);
    IdentityHashMap<SchemaField, SchemaField> bindings = new IdentityHashMap<>();
    for (SchemaField tableField : tableFields) {
      List<SchemaField> matches = unboundFieldsByName.remove(normalizeName(tableField));
      if (matches != null) {
        validateUniqueName(parent.child(tableField.name()), matches);
        bindings.put(tableField, matches.get(0));
      }
    }
    if (infersSchema && context.getFormat() != Format.ARROW) {
      validateExtraFields(parent, unboundFieldsByName);
    }
    return bindings;
  }

  @Override
  public void validateField(ColumnPath path, SchemaField fileField, SchemaField tableField) {
    ColumnType type = fileField.type();
    // Spark reads these Avro logical types as integers, which do not cast to the column.
    boolean isReadAsInteger = context.getFormat() == Format.AVRO && isUnsupportedTimestamp(type);
    if (isReadAsInteger || isUnsupportedInParquet(type)) {
      reportUnsupportedType(path, type);
    } else if (type.kind() == Kind.OTHER
        && tableField.type().kind() != Kind.OTHER
        && infersSchema
        && (context.getFormat() == Format.PARQUET || context.getFormat() == Format.ARROW)) {
      reportUnknownType(path);
    }
  }

  private void validateExtraFields(ColumnPath parent, Map<String, List<SchemaField>> fieldsByName) {
    for (List<SchemaField> fields : fieldsByName.values()) {
      SchemaField field = fields.get(0);
      ColumnPath path = parent.child(field.name());
      validateUniqueName(path, fields);
      if (isUnsupportedInParquet(field.type())) {
        reportUnsupportedType(path, field.type());
      } else if (field.type().kind() == Kind.OTHER && context.getFormat() == Format.PARQUET) {
        reportUnknownType(path);
      } else if (field.type().kind() != Kind.VARIANT) {
        validateExtraFields(path, groupByName(field.children()));
      }
    }
  }

  private void validateUniqueName(ColumnPath path, List<SchemaField> fields) {
    if (fields.size() > 1) {
      String duplicateNames =
          fields.stream()
              .limit(2)
              .map(field -> SqlText.quoteName(field.name()))
              .collect(joining(" and "));
      context.addTableFinding(
          Finding.inColumn(
                  Code.SCHEMA_MISMATCH,
                  path,
                  "the file has the columns "
                      + duplicateNames
                      + ", which Spark treats as duplicates")
              .withHint("Write the file again with distinct column names."));
    }
  }

  private boolean isUnsupportedInParquet(ColumnType type) {
    return context.getFormat() == Format.PARQUET
        && switch (type.kind()) {
          case TIMESTAMP, TIMESTAMP_NTZ -> isUnsupportedTimestamp(type);
          case TIME ->
              type.unit() == TimeUnit.MILLISECONDS || !options.contains(SparkReadOption.TIME_TYPE);
          case FLOAT -> type.size() == Short.SIZE;
          case DECIMAL -> type.size() > MAX_DECIMAL_PRECISION;
          // With a declared schema, Spark reads a UUID as binary.
          case UUID -> infersSchema;
          default -> false;
        };
  }

  private boolean isUnsupportedTimestamp(ColumnType type) {
    return type.isTimestamp()
        && type.unit() == TimeUnit.NANOSECONDS
        && !options.contains(SparkReadOption.NANOSECOND_TIMESTAMPS);
  }

  private void reportUnsupportedType(ColumnPath path, ColumnType type) {
    String message =
        "the file's type is %s, which Spark's %s reader does not support"
            .formatted(type, context.getFormat());
    String hint =
        type.isTimestamp()
            ? "Write the column in microseconds, or as an integer if its nanoseconds are needed."
            : "Write the column with a type that Spark reads.";
    context.addTableFinding(Finding.inColumn(Code.SCHEMA_MISMATCH, path, message).withHint(hint));
  }

  private void reportUnknownType(ColumnPath path) {
    context.addTableFinding(
        Finding.inColumn(
                Code.UNSUPPORTED,
                path,
                "the column has an interval, union, geospatial or unrecognized type, which Spark may not load")
            .withHint("Test the load of one file, or write the column with a standard SQL type."));
  }

  private Map<String, List<SchemaField>> groupByName(List<SchemaField> fields) {
    return fields.stream().collect(groupingBy(this::normalizeName, LinkedHashMap::new, toList()));
  }

  private String normalizeName(SchemaField field) {
    return options.contains(SparkReadOption.CASE_SENSITIVE)
        ? field.name()
        : field.name().toLowerCase(Locale.ROOT);
  }
}
