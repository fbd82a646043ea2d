package io.arrowproof.sql.rows;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.DecimalRange;
import io.arrowproof.engine.checks.RangeConstraint;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.ValueConstraint;
import io.arrowproof.engine.checks.VariantValidator;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the validator of a Spark type from the engine's {@link CheckTable}. The result is empty
 * if no code applies to the type or its children.
 */
record RowValidatorCompiler(Level level, Ignored ignored)
    implements SparkTypeVisitor<Optional<CatalystValueValidator>> {

  /** Returns the validator of {@code column}, or null if no code applies to it. */
  @Nullable FieldValidator compileColumn(ColumnPath path, StructField column) {
    return compileField(path, column.nullable(), visitType(path, column.dataType()));
  }

  @Override
  public Optional<CatalystValueValidator> visitStruct(
      ColumnPath path, StructType type, List<Optional<CatalystValueValidator>> fieldResults) {
    SortedMap<Integer, FieldValidator> validators = new TreeMap<>();
    for (int i = 0; i < type.size(); i++) {
      StructField field = type.fields()[i];
      FieldValidator validator =
          compileField(path.child(field.name()), field.nullable(), fieldResults.get(i));
      if (validator != null) {
        validators.put(i, validator);
      }
    }
    return validators.isEmpty()
        ? Optional.empty()
        : Optional.of(new CatalystStructValidator(type.size(), validators));
  }

  @Override
  public Optional<CatalystValueValidator> visitArray(
      ColumnPath path, ArrayType type, Optional<CatalystValueValidator> elementResult) {
    return Optional.ofNullable(
            compileField(path.child("element"), type.containsNull(), elementResult))
        .map(CatalystArrayValidator::new);
  }

  @Override
  public Optional<CatalystValueValidator> visitMap(
      ColumnPath path,
      MapType type,
      Optional<CatalystValueValidator> keyResult,
      Optional<CatalystValueValidator> valueResult) {
    ColumnPath keyPath = path.child("key");
    FieldValidator keyValidator = compileField(keyPath, Code.NULL_MAP_KEY, keyResult);
    FieldValidator valueValidator =
        compileField(path.child("value"), type.valueContainsNull(), valueResult);
    MapKeyComparator keyComparator =
        isEnabled(Code.DUPLICATE_MAP_KEY, keyPath) ? new MapKeyComparator(type.keyType()) : null;
    return keyValidator == null && valueValidator == null && keyComparator == null
        ? Optional.empty()
        : Optional.of(
            new CatalystMapValidator(keyPath, keyValidator, valueValidator, keyComparator));
  }

  @Override
  public Optional<CatalystValueValidator> visitLeaf(ColumnPath path, DataType type) {
    // A variant also has structural errors, which cannot be ignored.
    return CheckTable.getConstraints(SparkTypes.toColumnType(type), level).stream()
        .filter(constraint -> SparkTypes.isVariant(type) || isEnabled(constraint.code(), path))
        .findFirst()
        .map(constraint -> compileConstraint(path, type, constraint));
  }

  /** Only strings have several constraints, and one validator applies all of them. */
  private CatalystValueValidator compileConstraint(
      ColumnPath path, DataType type, ValueConstraint constraint) {
    if (constraint instanceof StringConstraint) {
      return new CatalystStringValidator(path, getStringConstraints(path));
    }
    if (constraint instanceof ValueConstraint.VariantEncoding) {
      VariantValidator validator = new VariantValidator(getStringConstraints(path));
      return new CatalystVariantValidator(path, validator, ignored);
    }
    if (constraint instanceof DecimalRange range) {
      return new CatalystDecimalValidator(path, range, ((DecimalType) type).scale());
    }
    return new CatalystRangeValidator(path, (RangeConstraint) constraint);
  }

  private List<StringConstraint> getStringConstraints(ColumnPath path) {
    return CheckTable.getStringConstraints(level).stream()
        .filter(constraint -> isEnabled(constraint.code(), path))
        .toList();
  }

  private @Nullable FieldValidator compileField(
      ColumnPath path, boolean nullable, Optional<CatalystValueValidator> valueValidator) {
    return compileField(path, nullable ? null : Code.NULL_IN_REQUIRED, valueValidator);
  }

  private @Nullable FieldValidator compileField(
      ColumnPath path, @Nullable Code nullCode, Optional<CatalystValueValidator> valueValidator) {
    Code enabledNullCode = nullCode != null && isEnabled(nullCode, path) ? nullCode : null;
    return enabledNullCode == null && valueValidator.isEmpty()
        ? null
        : new FieldValidator(path, enabledNullCode, valueValidator.orElse(null));
  }

  private boolean isEnabled(Code code, ColumnPath path) {
    return CheckTable.isEnabled(code, level) && !ignored.isIgnored(code, path);
  }
}
