package io.arrowproof.iceberg.procedures;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The arguments of a CALL, by parameter name. A parameter that the running Iceberg release does not
 * declare is treated like a null argument.
 *
 * @param parameterNames the name of each field of {@code row}
 */
record ProcedureArguments(SparkSession spark, List<String> parameterNames, InternalRow row) {
  Optional<String> getString(String parameterName) {
    return findIndex(parameterName).map(row::getString);
  }

  Optional<Integer> getInteger(String parameterName) {
    return findIndex(parameterName).map(row::getInt);
  }

  boolean isTrue(String parameterName) {
    return findIndex(parameterName).map(row::getBoolean).orElse(false);
  }

  /** Empty if the argument is null or is not a valid identifier. */
  Optional<CatalogAndIdentifier> resolveTable(String parameterName, CatalogPlugin defaultCatalog) {
    String identifier = getString(parameterName).orElse(null);
    if (identifier == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(Spark3Util.catalogAndIdentifier(spark, identifier, defaultCatalog));
    } catch (ParseException e) {
      return Optional.empty();
    }
  }

  Map<String, String> getProperties(String parameterName) {
    Map<String, String> properties = new HashMap<>();
    MapData mapData = findIndex(parameterName).map(row::getMap).orElse(null);
    for (int index = 0; mapData != null && index < mapData.numElements(); index++) {
      String key = mapData.keyArray().getUTF8String(index).toString();
      if (mapData.valueArray().isNullAt(index)) {
        throw new IllegalArgumentException("Cannot set property " + key + " to null");
      }
      properties.put(key, mapData.valueArray().getUTF8String(index).toString());
    }
    return properties;
  }

  /**
   * Returns a copy of {@link #row} in which the argument {@code parameterName} is {@code value}.
   */
  InternalRow replaceString(String parameterName, String value) {
    InternalRow copy = row.copy();
    copy.update(parameterNames.indexOf(parameterName), UTF8String.fromString(value));
    return copy;
  }

  /** Throws if the procedure does not declare {@code parameterName}. */
  void requireDeclaredParameter(String parameterName) {
    if (!parameterNames.contains(parameterName)) {
      throw new IllegalStateException(
          "Arrowproof cannot gate this procedure: its parameters %s do not include %s"
              .formatted(parameterNames, parameterName));
    }
  }

  /** Throws if an argument outside {@code supportedNames} is set, since it would be ignored. */
  void requireSupportedArguments(Set<String> supportedNames) {
    for (String parameterName : parameterNames) {
      if (!supportedNames.contains(parameterName) && findIndex(parameterName).isPresent()) {
        throw new IllegalArgumentException(
            "Arrowproof does not support the argument " + parameterName + " of this procedure");
      }
    }
  }

  /** Empty if the parameter is not declared or its argument is null. */
  private Optional<Integer> findIndex(String parameterName) {
    int index = parameterNames.indexOf(parameterName);
    return index < 0 || row.isNullAt(index) ? Optional.empty() : Optional.of(index);
  }
}
