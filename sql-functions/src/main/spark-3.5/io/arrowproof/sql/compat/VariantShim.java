package io.arrowproof.sql.compat;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Spark 3.5 has no variant type, so these methods are never called. */
@SuppressWarnings("DoNotCallSuggester")
public final class VariantShim {
  private VariantShim() {}

  public static Object getVariant(SpecializedGetters container, int ordinal) {
    throw createUnsupportedError();
  }

  public static byte[] getMetadata(Object variant) {
    throw createUnsupportedError();
  }

  public static byte[] getValue(Object variant) {
    throw createUnsupportedError();
  }

  private static UnsupportedOperationException createUnsupportedError() {
    return new UnsupportedOperationException("Spark 3.5 has no variant type");
  }
}
