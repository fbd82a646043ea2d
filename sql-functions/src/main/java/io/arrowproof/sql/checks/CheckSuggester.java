package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.compat.DeferredJob;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Suggests checks from a profile of the rows. It omits bounds that new rows may violate, such as
 * observed extremes, and evaluates each candidate, so that every suggestion passes.
 */
final class CheckSuggester {
  static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "suggest_checks",
          """
          suggest_checks(table_name => ...) - Profiles a table or view, and returns checks that its \
          rows pass: check_name, definition, reason.\
          """,
          """
          > SELECT * FROM suggest_checks(table_name => 'lake.db.orders');
          """);

  private static final StructType SCHEMA =
      StructType.fromDDL("check_name STRING, definition STRING, reason STRING");

  /** The minimum sample size from which a constraint is inferred. */
  private static final int MIN_VALUE_COUNT = 20;

  private static final int MAX_ACCEPTED_VALUE_COUNT = 20;
  private static final int MAX_ACCEPTED_VALUE_LENGTH = 40;

  /** If no value is rarer than this, a value that has not occurred yet is unlikely. */
  private static final int MIN_VALUE_FREQUENCY = 5;

  private static final int MAX_FRESH_AGE_DAYS = 7;
  private static final Pattern KEY_NAME_PATTERN =
      Pattern.compile(
          "(.*[_ .-])?(?i:id|key|pk|uuid|guid|sku|code|no|number)|.*\\p{Ll}(Id|ID|Key)");
  private static final Pattern UNIQUE_NAME_PATTERN = Pattern.compile("(?i).*(uuid|guid)");
  private static final Pattern DATE_PATTERN =
      Pattern.compile("\\d{4}-?\\d\\d.*|\\d\\d?/\\d\\d?/\\d+|(19|20)\\d\\d");

  private record Suggestion(String name, String definition, String reason) {}

  private final SparkSession spark;
  private final ResolvedInput input;
  private final Map<String, Suggestion> candidates = new LinkedHashMap<>();

  private CheckSuggester(SparkSession spark, ResolvedInput input) {
    this.spark = spark;
    this.input = input;
  }

  static LogicalPlan planSuggestions(SparkSession spark, CheckArguments arguments) {
    arguments.requireArgument(
        arguments.getChecks() == null
            && arguments.getChecksOf() == null
            && arguments.getContract() == null,
        "takes only table_name");
    ResolvedInput input = ResolvedInput.loadInput(spark, arguments.getTableName());
    return new DeferredJob(
            "suggest_checks " + input.getName(),
            SCHEMA,
            session ->
                session
                    .createDataFrame(new CheckSuggester(session, input).suggestChecks(), SCHEMA)
                    .coalesce(1)
                    .queryExecution()
                    .toRdd()
                    .toJavaRDD())
        .toPlan();
  }

  private List<Row> suggestChecks() {
    List<ColumnProfile> profiles =
        ColumnProfile.computeProfiles(input.rows()).stream()
            .filter(profile -> profile.nonNullCount() > 0)
            .toList();
    Set<ColumnProfile> primaryKey = addKeys(profiles);
    Set<ColumnProfile> enumerations = addAcceptedValues(profiles);
    for (ColumnProfile profile : profiles) {
      if (profile.nonNullCount() == profile.rowCount() && !primaryKey.contains(profile)) {
        addCandidate(
            profile,
            "not_null",
            profile.target().sql() + " IS NOT NULL",
            "none of " + profile.rowCount() + " rows is null");
      }
      if (profile.nonNullCount() >= MIN_VALUE_COUNT && !enumerations.contains(profile)) {
        addRange(profile);
        addLength(profile);
      }
    }
    addFreshness(profiles);
    return selectPassingSuggestions(List.copyOf(candidates.values())).stream()
        .map(suggestion ->
            RowFactory.create(suggestion.name(), suggestion.definition(), suggestion.reason()))
        .toList();
  }

  /** Adds the best unique identifier as the primary key, and returns its column if there is one. */
  private Set<ColumnProfile> addKeys(List<ColumnProfile> profiles) {
    Map<Suggestion, ColumnProfile> keys = new LinkedHashMap<>();
    profiles.stream()
        .filter(CheckSuggester::isKeyCandidate)
        .sorted(Comparator.comparing(profile -> !profile.target().sql().equalsIgnoreCase("id")))
        .forEach(profile ->
            keys.put(
                new Suggestion("key" + keys.size(), "UNIQUE (" + profile.target().sql() + ")", ""),
                profile));
    Set<ColumnProfile> primaryKey = new HashSet<>();
    for (Suggestion key : selectPassingSuggestions(List.copyOf(keys.keySet()))) {
      ColumnProfile profile = Objects.requireNonNull(keys.get(key));
      String reason =
          "all "
              + profile.nonNullCount()
              + " values are distinct, and the name suggests an identifier";
      if (primaryKey.isEmpty() && profile.nonNullCount() == profile.rowCount()) {
        primaryKey.add(profile);
        addCandidate(
            profile, "primary_key", "PRIMARY KEY (" + profile.target().sql() + ")", reason);
      } else if (UNIQUE_NAME_PATTERN.matcher(profile.target().getName()).matches()) {
        addCandidate(profile, "unique", key.definition(), reason);
      }
    }
    return primaryKey;
  }

  private static boolean isKeyCandidate(ColumnProfile profile) {
    ColumnProfile.Target target = profile.target();
    boolean hasKeyName =
        KEY_NAME_PATTERN.matcher(target.getName()).matches()
            || UNIQUE_NAME_PATTERN.matcher(target.getName()).matches();
    return hasKeyName
        && (target.isIntegral() || target.type() instanceof StringType)
        && (profile.nonNullCount() >= MIN_VALUE_COUNT || target.sql().equalsIgnoreCase("id"))
        && profile.distinctCount() >= profile.nonNullCount() / 2;
  }

  /** Adds the value lists of categorical strings, in one scan, and returns their columns. */
  private Set<ColumnProfile> addAcceptedValues(List<ColumnProfile> profiles) {
    List<ColumnProfile> categoricalProfiles =
        profiles.stream()
            .filter(profile ->
                profile.maxLength() != null
                    && profile.maxLength() <= MAX_ACCEPTED_VALUE_LENGTH
                    && profile.distinctCount() <= 2 * MAX_ACCEPTED_VALUE_COUNT
                    && profile.nonNullCount() >= MIN_VALUE_COUNT
                    && !profile.target().getName().matches("(?i)(.*_)?id"))
            .toList();
    Set<ColumnProfile> enumerations = new HashSet<>();
    if (categoricalProfiles.isEmpty()) {
      return enumerations;
    }
    // Binary values are grouped exactly, whatever the collations of the columns.
    String values =
        categoricalProfiles.stream()
            .map(profile -> "binary(" + profile.target().sql() + ")")
            .collect(Collectors.joining(", "));
    Map<Integer, List<Row>> frequencies =
        input
            .rows()
            .selectExpr("posexplode(array(" + values + ")) AS (position, value)")
            .where("value IS NOT NULL")
            .groupBy("position", "value")
            .count()
            .selectExpr("position", "string(value)", "count")
            .collectAsList()
            .stream()
            .collect(
                Collectors.groupingBy(row -> row.getInt(0), TreeMap::new, Collectors.toList()));
    frequencies.forEach((position, rows) -> {
      ColumnProfile profile = categoricalProfiles.get(position);
      long minFrequency = rows.stream().mapToLong(row -> row.getLong(2)).min().orElse(0);
      if (rows.size() >= 2
          && rows.size() <= MAX_ACCEPTED_VALUE_COUNT
          && minFrequency >= MIN_VALUE_FREQUENCY
          && rows.stream().noneMatch(row -> DATE_PATTERN.matcher(row.getString(1)).matches())) {
        String literals =
            rows.stream()
                .map(row -> SqlText.toStringLiteral(row.getString(1)))
                .sorted()
                .collect(Collectors.joining(", "));
        addCandidate(
            profile,
            "values",
            profile.target().sql() + " IN (" + literals + ")",
            "the column has "
                + rows.size()
                + " distinct values, each in at least "
                + minFrequency
                + " rows");
        enumerations.add(profile);
      }
    });
    return enumerations;
  }

  /** Suggests only the bounds 0, 1 and 100, because new rows exceed an observed extreme. */
  private void addRange(ColumnProfile profile) {
    ColumnProfile.Target target = profile.target();
    if (!(target.type() instanceof NumericType)
        || profile.min() == null
        || profile.max() == null
        || profile.min() < 0
        || KEY_NAME_PATTERN.matcher(target.getName()).matches()) {
      return;
    }
    boolean isPercentage =
        target.getName().matches("(?i).*(percent(age)?|pct)")
            && profile.max() > 1
            && profile.max() <= 100;
    boolean isFraction =
        !target.isIntegral()
            && profile.max() > 0.5
            && profile.max() <= 1
            && profile.distinctCount() >= MIN_VALUE_COUNT / 2;
    if (isPercentage || isFraction) {
      int upperBound = isPercentage ? 100 : 1;
      addCandidate(
          profile,
          "range",
          target.sql() + " BETWEEN 0 AND " + upperBound,
          "all " + profile.nonNullCount() + " values are from 0 to " + upperBound);
    } else {
      addCandidate(
          profile,
          "non_negative",
          target.sql() + " >= 0",
          "none of " + profile.nonNullCount() + " values is negative");
    }
  }

  private void addLength(ColumnProfile profile) {
    Integer length = profile.minLength();
    if (length != null
        && length.equals(profile.maxLength())
        && profile.distinctCount() > 1
        && profile.unpaddedNumberCount() < profile.nonNullCount()) {
      addCandidate(
          profile,
          "length",
          "length(" + profile.target().sql() + ") = " + length,
          "all " + profile.nonNullCount() + " values have " + length + " characters");
    }
  }

  /**
   * Uses the most recent column. The check warns, so that a stale table still accepts a backfill.
   */
  private void addFreshness(List<ColumnProfile> profiles) {
    ColumnProfile newestProfile = null;
    double newestAgeDays = MAX_FRESH_AGE_DAYS + 1;
    for (ColumnProfile profile : profiles) {
      // An age below -1 day indicates a scheduled date, not an ingestion time.
      Double age = profile.target().isTemporal() ? profile.min() : null;
      if (age != null && age >= -1 && age < newestAgeDays) {
        newestProfile = profile;
        newestAgeDays = age;
      }
    }
    if (newestProfile != null) {
      long ageDays = Math.max(0, (long) newestAgeDays);
      addCandidate(
          newestProfile,
          "fresh",
          "ASSERT max(%s) >= current_date() - INTERVAL %d DAYS ON VIOLATION WARN"
              .formatted(newestProfile.target().sql(), 2 * ageDays + 2),
          "the newest value is at most " + (ageDays + 1) + " days old");
    }
  }

  private void addCandidate(
      ColumnProfile profile, String suffix, String definition, String reason) {
    String baseName =
        String.join("_", profile.target().names()).replaceAll("[^\\p{L}\\p{N}_]", "_")
            + "_"
            + suffix;
    String name = baseName;
    for (int ordinal = 2; candidates.containsKey(name); ordinal++) {
      name = baseName + "_" + ordinal;
    }
    candidates.put(name, new Suggestion(name, definition, reason));
  }

  private List<Suggestion> selectPassingSuggestions(List<Suggestion> suggestions) {
    List<CheckConstraint> checks =
        suggestions.stream()
            .map(suggestion ->
                new CheckDefinition(suggestion.name(), suggestion.definition(), null)
                    .parseConstraint(input.getName().toString(), spark.sessionState().conf()))
            .toList();
    List<CheckResult> results =
        new CheckValidator(CheckContext.forQuery(input.getName()))
            .validateChecks(input.rows(), checks);
    return IntStream.range(0, results.size())
        .filter(index -> results.get(index).status() == CheckResult.Status.PASSED)
        .mapToObj(suggestions::get)
        .toList();
  }
}
