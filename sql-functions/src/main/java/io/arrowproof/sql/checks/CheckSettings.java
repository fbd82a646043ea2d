package io.arrowproof.sql.checks;

import java.io.Serializable;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The Spark SQL settings under which a check is parsed, analyzed and evaluated. Every other setting
 * has its default there, so the result does not depend on the session that runs the check.
 */
public final class CheckSettings implements Serializable {
  /** Always stored, because their defaults depend on the Spark release or on the host. */
  private static final List<String> REQUIRED_KEYS =
      qualifyKeys("ansi.enabled session.timeZone legacy.timeParserPolicy");

  /** The other settings that change the value of an expression. Stored only if they are set. */
  private static final List<String> OPTIONAL_KEYS =
      qualifyKeys(
          """
          ansi.doubleQuotedIdentifiers ansi.enforceReservedKeywords binaryOutputStyle caseSensitive
          chunkBase64String.enabled decimalOperations.allowPrecisionLoss
          function.concatBinaryAsString function.eltOutputAsString icu.caseMappings.enabled
          mapKeyDedupPolicy parser.escapedStringLiterals timestampType timeType.enabled
          variant.allowDuplicateKeys legacy.allowHashOnMapType legacy.allowNegativeScaleOfDecimal
          legacy.allowNullComparisonResultInArraySort legacy.allowParameterlessCount
          legacy.allowZeroIndexInFormatString legacy.bangEqualsNot
          legacy.castComplexTypesToString.enabled legacy.charVarcharAsString
          legacy.codingErrorAction legacy.collationAwareHashFunctions
          legacy.consecutiveStringLiterals.enabled legacy.createEmptyCollectionUsingStringType
          legacy.decimal.retainFractionDigitsOnTruncate legacy.disableMapKeyNormalization
          legacy.exponentLiteralAsDecimal.enabled legacy.followThreeValuedLogicInArrayExists
          legacy.fromDayTimeString.enabled legacy.interval.enabled legacy.javaCharsets
          legacy.literal.pickMinimumPrecision legacy.lpadRpadAlwaysReturnString
          legacy.negativeIndexInArrayInsert legacy.percentileDiscCalculation legacy.sizeOfNull
          legacy.statisticalAggregate legacy.truncateForEmptyRegexSplit
          legacy.typeCoercion.datetimeToString.enabled\
          """);

  private final SortedMap<String, String> values;
  private transient @Nullable SQLConf conf;

  private CheckSettings(SortedMap<String, String> values) {
    this.values = values;
  }

  /** Copies the relevant settings of a session or task. */
  public static CheckSettings captureSettings(SQLConf source) {
    SortedMap<String, String> values = new TreeMap<>();
    REQUIRED_KEYS.forEach(key -> values.put(key, source.getConfString(key).strip()));
    OPTIONAL_KEYS.stream()
        .filter(source::contains)
        .forEach(key -> values.put(key, source.getConfString(key).strip()));
    return new CheckSettings(values);
  }

  /**
   * Parses the stored form, {@link #toString()}.
   *
   * @throws IllegalArgumentException if a key is unsupported or missing, or a value is invalid
   */
  static CheckSettings parseSettings(String text) {
    SortedMap<String, String> values = new TreeMap<>();
    for (String entry : text.split(",", -1)) {
      String key = StringUtils.substringBefore(entry, "=").strip();
      if (!REQUIRED_KEYS.contains(key) && !OPTIONAL_KEYS.contains(key)) {
        throw new IllegalArgumentException("'" + key + "' is not a setting that a check stores");
      }
      values.put(key, StringUtils.substringAfter(entry, "=").strip());
    }
    if (!values.keySet().containsAll(REQUIRED_KEYS)) {
      throw new IllegalArgumentException("expected a value for each of " + REQUIRED_KEYS);
    }
    CheckSettings settings = new CheckSettings(values);
    settings.getConf();
    return settings;
  }

  /** Runs {@code action} with {@code SQLConf.get()} returning these settings on this thread. */
  <T> T callWithSettings(Supplier<T> action) {
    return SQLConf.withExistingConf(getConf(), action::get);
  }

  /** Whether {@code SQLConf.get()} already returns these settings on this thread. */
  boolean isActive() {
    return equals(captureSettings(SQLConf.get()));
  }

  private SQLConf getConf() {
    if (conf == null) {
      SQLConf newConf = new SQLConf();
      values.forEach(newConf::setConfString);
      conf = newConf;
    }
    return conf;
  }

  private static List<String> qualifyKeys(String names) {
    return Stream.of(StringUtils.split(names)).map(name -> "spark.sql." + name).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CheckSettings settings && values.equals(settings.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /** The stored form: comma-separated {@code key=value} pairs. */
  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + entry.getValue())
        .collect(Collectors.joining(","));
  }
}
