package io.arrowproof.exchange;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Finds declared fields that a batch has at another index, where Spark would not read them. */
final class FieldOrder {
  private FieldOrder() {}

  /**
   * Maps the index of each reordered field in {@code declaredNames} to its index in {@code
   * actualNames}. One name at another index is insufficient, because the declared schema may rename
   * the columns: another declared name must replace it, or all declared names must be present.
   */
  static SortedMap<Integer, Integer> findReorderedFields(
      List<String> declaredNames, List<String> actualNames) {
    if (hasGeneratedNames(actualNames)) {
      return new TreeMap<>();
    }
    List<String> lowerCaseNames = toLowerCase(declaredNames);
    boolean differOnlyInCase = Set.copyOf(lowerCaseNames).size() < Set.copyOf(declaredNames).size();
    return differOnlyInCase
        ? compareNames(declaredNames, actualNames)
        : compareNames(lowerCaseNames, toLowerCase(actualNames));
  }

  private static SortedMap<Integer, Integer> compareNames(
      List<String> declaredNames, List<String> actualNames) {
    Map<String, Integer> actualIndices = new HashMap<>();
    for (int i = 0; i < actualNames.size(); i++) {
      actualIndices.putIfAbsent(actualNames.get(i), i);
    }
    Set<String> declaredNameSet = Set.copyOf(declaredNames);
    boolean hasAllNames = actualIndices.keySet().containsAll(declaredNameSet);
    SortedMap<Integer, Integer> reorderedIndices = new TreeMap<>();
    for (int i = 0; i < Math.min(declaredNames.size(), actualNames.size()); i++) {
      Integer actualIndex = actualIndices.get(declaredNames.get(i));
      if (actualIndex != null
          && !actualNames.get(i).equals(declaredNames.get(i))
          && (hasAllNames || declaredNameSet.contains(actualNames.get(i)))) {
        reorderedIndices.put(i, actualIndex);
      }
    }
    return reorderedIndices;
  }

  /** PySpark names columns _0, _1 and so on, whereas Spark names a tuple's fields _1, _2. */
  private static boolean hasGeneratedNames(List<String> names) {
    return IntStream.range(0, names.size()).allMatch(i -> names.get(i).equals("_" + i));
  }

  private static List<String> toLowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }
}
