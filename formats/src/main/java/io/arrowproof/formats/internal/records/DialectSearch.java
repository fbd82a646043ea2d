package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.records.OptionCandidates.Alternative;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refines inferred options by hill climbing: it tries the options that a scan's violations suggest,
 * and keeps those with the fewest violations. So the reported result is always that of a scan with
 * the reported options.
 */
final class DialectSearch {
  /** Each iteration corrects one option, so this equals the number of suggestible options. */
  private static final int MAX_ITERATIONS = 6;

  private final RecordSource source;

  DialectSearch(RecordSource source) {
    this.source = source;
  }

  /** Returns the best scan of the sample, starting from {@code dialect}. */
  RecordScan searchSample(Dialect dialect) throws IOException {
    return refineOptions(source.scanSample(dialect), null);
  }

  /** Returns the best scan of the entire file, starting from the best scan of its sample. */
  RecordScan searchFile(RecordScan sampleScan) throws IOException {
    return sampleScan.isIncomplete()
        ? refineOptions(source.scanFile(sampleScan.getDialect()), sampleScan)
        : sampleScan;
  }

  /** If {@code sampleScan} is not null, scans the file for options whose score is no higher. */
  private RecordScan refineOptions(RecordScan initialScan, @Nullable RecordScan sampleScan)
      throws IOException {
    RecordScan bestScan = initialScan;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      RecordScan previousScan = bestScan;
      Set<ReaderOptions> suggestions = previousScan.getSuggestions();
      for (ReaderOptions options : suggestions) {
        Dialect dialect = previousScan.getDialect().withOptions(options);
        RecordScan scan = source.scanSample(dialect);
        if (sampleScan != null) {
          if (scan.getErrorScore() > sampleScan.getErrorScore() || bestScan.getErrorScore() == 0) {
            continue;
          }
          scan = source.scanFile(dialect);
        }
        bestScan = scan.getErrorScore() < bestScan.getErrorScore() ? scan : bestScan;
      }
      if (bestScan.getErrorScore() == previousScan.getErrorScore()) {
        break;
      }
    }
    return bestScan;
  }

  /** Returns the options that read {@code scan}'s values differently, and pass the sample too. */
  List<Alternative> findAlternatives(RecordScan scan) throws IOException {
    List<Alternative> candidates =
        new ArrayList<>(OptionCandidates.swapDayAndMonth(scan.getOptions()));
    if (scan.hasAmbiguousComma()) {
      String locale = OptionCandidates.DECIMAL_COMMA_LOCALE;
      candidates.add(
          new Alternative(
              scan.getOptions().withOption(ReaderOption.LOCALE, locale),
              "a comma can separate thousands or decimals: the values match both locale=en-US and "
                  + locale));
    }
    List<Alternative> alternatives = new ArrayList<>();
    for (Alternative candidate : candidates) {
      Dialect dialect = scan.getDialect();
      if (source.scanSample(dialect.withOptions(candidate.options())).getErrorScore()
          <= source.scanSample(dialect).getErrorScore()) {
        alternatives.add(candidate);
      }
    }
    return alternatives;
  }

  /**
   * Returns {@code ambiguous_dialect} if the file does not determine the options of {@code scan}.
   */
  @Nullable Finding findAmbiguity(RecordScan scan) throws IOException {
    for (Alternative alternative : findAlternatives(scan)) {
      Dialect dialect = scan.getDialect().withOptions(alternative.options());
      if (source.scanFile(dialect).getErrorScore() <= scan.getErrorScore()) {
        return Finding.of(Code.AMBIGUOUS_DIALECT, alternative.description());
      }
    }
    return OptionCandidates.hasTwoDigitYear(scan.getOptions())
        ? Finding.of(
            Code.AMBIGUOUS_DIALECT,
            "the century of a two-digit year is unknown; Spark reads it as 2000 to 2099")
        : null;
  }
}
