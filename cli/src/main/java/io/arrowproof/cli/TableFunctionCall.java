package io.arrowproof.cli;

import static java.util.stream.Collectors.joining;

import io.arrowproof.cli.report.JsonLines;
import io.arrowproof.cli.report.ResultRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A call of a SQL table function. User input is bound as parameters, and is never query text. */
final class TableFunctionCall {
  private final StringJoiner query;
  private final Map<String, Object> parameters = new HashMap<>();

  TableFunctionCall(String functionName) {
    query = new StringJoiner(", ", "SELECT * FROM " + functionName + "(", ")");
  }

  /** Adds a named argument, unless {@code value} is null or an empty list or map. */
  TableFunctionCall addArgument(String argumentName, @Nullable Object value) {
    if (value != null && !value.equals(List.of()) && !value.equals(Map.of())) {
      query.add(argumentName + " => " + bindValue(value));
    }
    return this;
  }

  List<ResultRow> collectRows(SparkSession spark) {
    return spark.sql(query.toString(), parameters).collectAsList().stream()
        .map(row -> JsonLines.parseRow(row.json()))
        .toList();
  }

  private String bindValue(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> bindValue(entry.getKey()) + ", " + bindValue(entry.getValue()))
          .collect(joining(", ", "map(", ")"));
    }
    String parameterName = "p" + parameters.size();
    parameters.put(
        parameterName, value instanceof List<?> list ? list.toArray(String[]::new) : value);
    return ":" + parameterName;
  }
}
