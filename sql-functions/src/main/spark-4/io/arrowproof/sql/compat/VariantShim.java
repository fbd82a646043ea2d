package io.arrowproof.sql.compat;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.unsafe.types.VariantVal;

/** Reads Catalyst's variant values, whose class exists only in Spark 4. */
public final class VariantShim {
  private VariantShim() {}

  public static Object getVariant(SpecializedGetters container, int ordinal) {
    return container.getVariant(ordinal);
  }

  public static byte[] getMetadata(Object variant) {
    return ((VariantVal) variant).getMetadata();
  }

  public static byte[] getValue(Object variant) {
    return ((VariantVal) variant).getValue();
  }
}
