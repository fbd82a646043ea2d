package io.arrowproof.sql.audit;

import org.apache.spark.util.Utils;

/**
 * Serializes values before Spark transfers them. Spark would use the session's serializer, and Kryo
 * cannot serialize Java records.
 */
public final class JavaSerialization {
  private JavaSerialization() {}

  public static byte[] serializeValue(Object value) {
    return Utils.serialize(value);
  }

  /** Deserializes the output of {@link #serializeValue}. The caller must know its type. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public static <T> T deserializeValue(byte[] bytes) {
    return Utils.deserialize(bytes, Utils.getContextOrSparkClassLoader());
  }
}
