package io.arrowproof.config;

import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A session setting, a table property, or a pair of both.
 *
 * @param sessionKey null if only a table can set it
 * @param tableKey null if only a session can set it
 * @param defaultText the default value as text; empty if there is none
 * @param allowedValues describes the valid values
 * @param parser receives the key and its value; throws {@link IllegalArgumentException}
 */
public record Setting<T>(
    @Nullable String sessionKey,
    @Nullable String tableKey,
    String defaultText,
    String allowedValues,
    String description,
    BiFunction<String, String, T> parser) {

  /** Returns the session value, or else the default. */
  public T getValue(SQLConf conf) {
    return getValue(conf, Map.of());
  }

  /** Returns the table property, or else the session value, or else the default. */
  public T getValue(SQLConf conf, Map<String, String> tableProperties) {
    String tableValue = tableKey == null ? null : tableProperties.get(tableKey);
    if (tableKey != null && tableValue != null) {
      return parser.apply(tableKey, tableValue);
    }
    if (sessionKey != null) {
      return parser.apply(sessionKey, conf.getConfString(sessionKey, defaultText));
    }
    return parser.apply("the default", defaultText);
  }

  @SuppressWarnings("ReturnValueIgnored") // The parser throws on an invalid value.
  void requireValidValue(String key, String value) {
    parser.apply(key, value);
  }
}
