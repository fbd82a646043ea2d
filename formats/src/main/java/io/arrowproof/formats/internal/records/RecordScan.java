package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.schema.ReaderOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The results of one pass over text with one dialect. Rows are lines, counted from 0. */
public final class RecordScan {
  private static final int MAX_SUGGESTION_COUNT = 12;

  /** Paths come from the file, so violations above this limit are merged without a path. */
  private static final int MAX_FINDING_COUNT = 10_000;

  /** A line that cannot be parsed can contain an invalid value in each field. */
  private static final long UNPARSED_LINE_WEIGHT = 1 << 15;

  private record Key(Code code, @Nullable ColumnPath path) {}

  private static final class LineCounter {
    final Finding firstFinding;
    long lastLineIndex = -1;
    long lineCount;

    LineCounter(Finding firstFinding) {
      this.firstFinding = firstFinding;
    }
  }

  private final Dialect dialect;
  private final Level level;
  private final Map<Key, LineCounter> counters = new LinkedHashMap<>();
  private final List<Finding> fileFindings = new ArrayList<>();
  private final Set<ReaderOptions> suggestions = new LinkedHashSet<>();
  private long errorScore;
  private boolean hasAmbiguousComma;
  private long prefixByteCount;
  private long prefixLineCount;
  private @Nullable Long lineCount;
  private boolean isIncomplete;

  RecordScan(Dialect dialect, Level level) {
    this.dialect = dialect;
    this.level = level;
  }

  public Dialect getDialect() {
    return dialect;
  }

  public ReaderOptions getOptions() {
    return dialect.options();
  }

  public Level getLevel() {
    return level;
  }

  public boolean isInferring() {
    return dialect.isInferred();
  }

  /** Records a violation in the record at {@code lineIndex}, which must not decrease. */
  public void addViolation(
      Code code, @Nullable ColumnPath path, long lineIndex, Supplier<String> message) {
    errorScore += code.kind() == Code.Kind.STRUCTURE ? UNPARSED_LINE_WEIGHT : 1;
    Key key = new Key(code, path);
    if (counters.size() >= MAX_FINDING_COUNT && !counters.containsKey(key)) {
      key = new Key(code, null);
    }
    LineCounter counter =
        counters.computeIfAbsent(
            key,
            newKey ->
                new LineCounter(
                    new Finding(
                        code,
                        newKey.path(),
                        lineIndex,
                        null,
                        message.get() + " in line " + (lineIndex + 1))));
    if (counter.lastLineIndex != lineIndex) {
      counter.lastLineIndex = lineIndex;
      counter.lineCount++;
    }
  }

  /** Records a finding about the file, such as its header. */
  public void addFinding(Finding finding) {
    errorScore++;
    fileFindings.add(finding);
  }

  /** Adds unparsed lines to the error score, so that inference does not prefer skipping them. */
  public void addSkippedLines(long skippedLineCount) {
    errorScore += skippedLineCount * UNPARSED_LINE_WEIGHT;
  }

  /** Suggests {@code options} for a violation. Inference uses them if the error score decreases. */
  public void suggestOptions(ReaderOptions options) {
    if (isInferring() && suggestions.size() < MAX_SUGGESTION_COUNT) {
      suggestions.add(options);
    }
  }

  /** Records the text that a scan of any later range must read first, such as a CSV header. */
  public void setPrefix(long byteCount, long newPrefixLineCount) {
    prefixByteCount = byteCount;
    prefixLineCount = newPrefixLineCount;
  }

  /** Records that this is a sample, which stopped before the end of the text. */
  public void markIncomplete() {
    isIncomplete = true;
  }

  public boolean hasMalformedRecord() {
    return counters.containsKey(new Key(Code.MALFORMED_RECORD, null));
  }

  void recordAmbiguousComma() {
    hasAmbiguousComma = true;
  }

  /** Sets the line count of a scan that also found no violation of a string constraint. */
  void setValidLineCount(long validLineCount) {
    lineCount = validLineCount;
  }

  @Nullable Long getValidLineCount() {
    return lineCount;
  }

  boolean isIncomplete() {
    return isIncomplete;
  }

  /** Returns a weighted count of the violations, which is 0 only if there are none. */
  long getErrorScore() {
    return errorScore;
  }

  boolean hasAmbiguousComma() {
    return hasAmbiguousComma;
  }

  Set<ReaderOptions> getSuggestions() {
    return suggestions;
  }

  long getPrefixByteCount() {
    return prefixByteCount;
  }

  long getPrefixLineCount() {
    return prefixLineCount;
  }

  List<Finding> getFindings() {
    List<Finding> findings = new ArrayList<>(fileFindings);
    for (LineCounter counter : counters.values()) {
      Finding finding = counter.firstFinding;
      findings.add(finding.withRows(finding.firstRow(), counter.lineCount));
    }
    return findings;
  }
}
