package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.checks.ColumnType;
import org.jspecify.annotations.Nullable;

/** The names that mark an Arrow struct as a variant, and the types that its children must have. */
public final class VariantFields {
  /** The key of the field metadata that contains an extension type's name. */
  public static final String EXTENSION_NAME_KEY = "ARROW:extension:name";

  /** The name of Arrow's canonical extension type. */
  public static final String EXTENSION_NAME = "arrow.parquet.variant";

  /** Spark instead sets this metadata key to {@code true} on the {@link #METADATA} child. */
  public static final String SPARK_MARKER_KEY = "variant";

  public static final String METADATA = "metadata";
  static final String VALUE = "value";
  static final String TYPED_VALUE = "typed_value";

  private VariantFields() {}

  /** Returns why {@code variant} is not a valid storage type, or null if it is. */
  public static @Nullable String findTypeError(ArrowField variant) {
    int metadataIndex = variant.indexOfChild(METADATA);
    if (metadataIndex < 0 || !isBinary(getDecodedField(variant.children().get(metadataIndex)))) {
      return "a variant with a binary field named metadata";
    }
    return findValueGroupError(variant);
  }

  /** A value group is a struct with a {@code value} field, a {@code typed_value} field or both. */
  private static @Nullable String findValueGroupError(ArrowField group) {
    int valueIndex = group.indexOfChild(VALUE);
    int typedIndex = group.indexOfChild(TYPED_VALUE);
    if (group.getLayout() != Layout.STRUCT || (valueIndex < 0 && typedIndex < 0)) {
      return "a variant struct with a field named value or typed_value";
    }
    if (valueIndex >= 0 && !isBinary(getDecodedField(group.children().get(valueIndex)))) {
      return "a variant whose value field is binary";
    }
    if (typedIndex >= 0 && hasValueGroups(group.children().get(typedIndex))) {
      for (ArrowField member : group.children().get(typedIndex).children()) {
        String error = findValueGroupError(member);
        if (error != null) {
          return error;
        }
      }
    }
    return null;
  }

  /** Whether {@code typedValue} is a shredded object or array, whose children are value groups. */
  static boolean hasValueGroups(ArrowField typedValue) {
    Layout layout = typedValue.getLayout();
    return layout == Layout.STRUCT || layout == Layout.LIST || layout == Layout.LIST_VIEW;
  }

  private static ArrowField getDecodedField(ArrowField field) {
    return field.getLayout() == Layout.RUN_END && field.children().size() == 2
        ? field.children().get(1)
        : field;
  }

  /** The value type of a dictionary is not known here. */
  private static boolean isBinary(ArrowField field) {
    return field.isDictionaryEncoded() || field.type().getKind() == ColumnType.Kind.BINARY;
  }
}
