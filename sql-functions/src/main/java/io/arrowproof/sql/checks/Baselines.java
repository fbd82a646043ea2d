package io.arrowproof.sql.checks;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The values that {@code baseline} reads: by check name and then by the aggregate's SQL text, the
 * values of the last accepted writes, oldest first. The stored form is that map as JSON.
 */
public record Baselines(Map<String, Map<String, List<Double>>> histories) {
  public static final Baselines EMPTY = new Baselines(Map.of());

  private static final ObjectMapper MAPPER = new ObjectMapper();

  /**
   * Parses the result of {@link #toJson()}.
   *
   * @throws IllegalArgumentException if {@code json} is malformed
   */
  public static Baselines parseJson(String json) {
    try {
      return new Baselines(
          MAPPER.readValue(json, new TypeReference<Map<String, Map<String, List<Double>>>>() {}));
    } catch (JsonProcessingException e) {
      // The cause would quote the values.
      throw new IllegalArgumentException("Cannot parse the stored baselines: malformed JSON");
    }
  }

  public String toJson() {
    return MAPPER.valueToTree(histories).toString();
  }

  public boolean isEmpty() {
    return histories.isEmpty();
  }

  /** Adds the {@code results} of a committed write, and retains only {@code checkNames}. */
  public Baselines appendResults(List<CheckResult> results, Collection<String> checkNames) {
    Map<String, Map<String, List<Double>>> updatedHistories = new TreeMap<>(histories);
    for (CheckResult result : results) {
      if (!result.baselineHistory().isEmpty()) {
        updatedHistories.put(result.checkName(), result.baselineHistory());
      }
    }
    updatedHistories.keySet().retainAll(checkNames);
    return new Baselines(updatedHistories);
  }

  List<Double> getHistory(String checkName, String aggregateSql) {
    return histories.getOrDefault(checkName, Map.of()).getOrDefault(aggregateSql, List.of());
  }
}
