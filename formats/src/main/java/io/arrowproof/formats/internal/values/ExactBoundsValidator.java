package io.arrowproof.formats.internal.values;

import io.arrowproof.formats.schema.Literal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Verifies that bounds occur in the values. Readers compute MIN and MAX from exact bounds. */
public final class ExactBoundsValidator {
  private final Map<String, ValueSearch> searches = new LinkedHashMap<>();

  /** Skips a null bound, and a NaN bound, which readers ignore. */
  public ExactBoundsValidator(LiteralRange exactBounds, ValueRepresentation representation) {
    addSearch("minimum", exactBounds.min(), representation);
    addSearch("maximum", exactBounds.max(), representation);
  }

  private void addSearch(
      String boundName, @Nullable Literal bound, ValueRepresentation representation) {
    if (bound != null && !bound.isNaN()) {
      searches.put(boundName, new ValueSearch(bound, representation));
    }
  }

  public void addValues(ValueBatch values) {
    searches.values().forEach(search -> search.searchValues(values));
  }

  /** Every call must pass the same {@code dictionary}. */
  public void addIndices(ValueBatch dictionary, int[] indices, int indexCount) {
    searches.values().forEach(search -> search.searchIndices(dictionary, indices, indexCount));
  }

  /** Returns "minimum" or "maximum" if no added value equals that bound. */
  public Optional<String> findMissingBound() {
    return searches.entrySet().stream()
        .filter(entry -> !entry.getValue().isFound())
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
