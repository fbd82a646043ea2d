package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.checks.FindingCollector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Runs the validators of {@code level} in dependency order, and converts violations to findings.
 */
public record ArrayValidator(Level level, Ignored ignored) {

  /** Returns the findings for invalid types. If there are any, the arrays must not be validated. */
  public List<Finding> validateTypes(List<ArrowField> fields) {
    List<Finding> findings = new ArrayList<>(0);
    if (level.includes(Level.MINIMAL)) {
      for (ArrowField field : fields) {
        ArrayViolation violation = ArrowTypeValidator.validateType(field);
        if (violation != null) {
          findings.add(violation.toFinding(field.path()));
        }
      }
    }
    return findings;
  }

  /** Validates {@code arrays}, whose types must be valid. */
  public Report validateBatch(long rowCount, List<ArrowArray> arrays) {
    if (rowCount < 0 && level.includes(Level.MINIMAL)) {
      String message = "expected a batch of 0 or more rows but found " + rowCount;
      return new Report(0, 0, List.of(Finding.of(Code.NEGATIVE_LENGTH, message)));
    }
    List<Finding> reportedFindings = new ArrayList<>(0);
    List<IndexRangeSet> invalidRows = new ArrayList<>(0);
    for (ArrowArray array : arrays) {
      for (ArrayViolation violation : findViolations(array, rowCount)) {
        Finding finding = violation.toFinding(array.field().path());
        if (!ignored.isIgnored(finding.code(), finding.path())) {
          reportedFindings.add(finding);
          if (violation.slots() != null) {
            invalidRows.add(violation.slots());
          }
        }
      }
    }
    if (reportedFindings.isEmpty()) {
      return new Report(Math.max(0, rowCount), 0, List.of());
    }
    // Merge the findings of columns with the same name.
    FindingCollector findings = new FindingCollector();
    findings.addAll(reportedFindings, 0);
    return new Report(
        rowCount, IndexRangeSet.computeUnion(invalidRows).countIndices(), findings.toList());
  }

  /**
   * Validates {@code values}, whose type must be valid, and appends them to {@code dictionary}.
   *
   * @return the dictionary's findings, with the path of its column and no rows
   */
  public List<Finding> appendToDictionary(
      DictionaryState dictionary, long rowCount, ArrowArray values) {
    dictionary.appendBatch(values.length(), findViolations(values, rowCount));
    ChildToParentMapping emptyMapping = new ChildToParentMapping.StrideMapping(values, 0);
    return ignored.filter(
        dictionary.getViolations().stream()
            .map(violation -> violation.mapToParent(ColumnPath.ROOT, emptyMapping))
            .filter(ArrayViolation::isReportable)
            .map(violation -> violation.toFinding(values.field().path()))
            .toList());
  }

  private List<ArrayViolation> findViolations(ArrowArray array, long rowCount) {
    if (!level.includes(Level.MINIMAL)) {
      return List.of();
    }
    ArrayViolation layoutViolation = LayoutValidator.validateLayout(array);
    if (layoutViolation != null) {
      return List.of(layoutViolation);
    }
    if (array.length() != rowCount) {
      String message =
          "expected " + rowCount + " rows, as in the batch, but found " + array.length();
      return List.of(ArrayViolation.of(Code.COLUMN_LENGTH, message));
    }
    if (!level.includes(Level.DEFAULT)) {
      return List.of();
    }
    List<ArrayViolation> violations = new ArrayContentValidator(level).validateContents(array);
    return violations.size() < 2 ? violations : removeRedundantNullViolations(violations);
  }

  /** Removes {@code hidden_null_in_required} for each path that has {@code null_in_required}. */
  private static List<ArrayViolation> removeRedundantNullViolations(
      List<ArrayViolation> violations) {
    Set<ColumnPath> referencedPaths =
        violations.stream()
            .filter(violation -> violation.code() == Code.NULL_IN_REQUIRED)
            .map(ArrayViolation::path)
            .collect(Collectors.toSet());
    return violations.stream()
        .filter(violation ->
            violation.code() != Code.HIDDEN_NULL_IN_REQUIRED
                || !referencedPaths.contains(violation.path()))
        .toList();
  }
}
