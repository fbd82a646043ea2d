package io.arrowproof.write;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.write.WriteRowValidator.Disposition;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The row counts and findings of a task or a write. Its size is independent of the row count. */
@DefaultSerializer(JavaSerializer.class) // Spark's Kryo cannot serialize records.
public final class WriteValidationResult implements Serializable {
  private final FindingCollector findings = new FindingCollector();
  private final FindingCollector rejectingFindings = new FindingCollector();
  private long rowCount;
  private long copiedRowCount;
  private long invalidRowCount;
  private long quarantinedRowCount;

  void countRow(RowOrigin origin) {
    rowCount++;
    if (origin == RowOrigin.COPIED) {
      copiedRowCount++;
    }
  }

  void countInvalidRow(Disposition disposition) {
    invalidRowCount++;
    if (disposition == Disposition.QUARANTINE) {
      quarantinedRowCount++;
    }
  }

  void addFinding(Finding finding, Disposition disposition) {
    findings.add(finding);
    if (disposition == Disposition.REJECT) {
      rejectingFindings.add(finding);
    }
  }

  WriteValidationResult mergeResult(WriteValidationResult addend) {
    rowCount += addend.rowCount;
    copiedRowCount += addend.copiedRowCount;
    invalidRowCount += addend.invalidRowCount;
    quarantinedRowCount += addend.quarantinedRowCount;
    findings.addAll(addend.findings.toList(), 0);
    rejectingFindings.addAll(addend.rejectingFindings.toList(), 0);
    return this;
  }

  public long getRowCount() {
    return rowCount;
  }

  public long getInvalidRowCount() {
    return invalidRowCount;
  }

  long getNewRowCount() {
    return rowCount - copiedRowCount;
  }

  long getQuarantinedRowCount() {
    return quarantinedRowCount;
  }

  /** Returns the number of rows to which the row check {@code check} applies. */
  long getRowCount(CheckConstraint check) {
    return check.isForNewRows() ? getNewRowCount() : rowCount;
  }

  long getFailedRowCount(CheckConstraint check) {
    return findings.toList().stream()
        .filter(finding -> check.name().equals(finding.checkName()))
        .mapToLong(finding -> Objects.requireNonNull(finding.badRows()))
        .sum();
  }

  /** Returns the findings of built-in codes, followed by those of checks. */
  List<Finding> getFindings() {
    return findings.toList().stream()
        .sorted(Comparator.comparing(Finding::checkName, Comparator.nullsFirst(String::compareTo)))
        .toList();
  }

  /** Whether a row with the same violation as {@code finding} fails the write. */
  boolean isRejecting(Finding finding) {
    return rejectingFindings.toList().stream()
        .anyMatch(rejectingFinding -> isSameViolation(finding, rejectingFinding));
  }

  static boolean isSameViolation(Finding left, Finding right) {
    return left.code() == right.code()
        && Objects.equals(left.path(), right.path())
        && Objects.equals(left.checkName(), right.checkName());
  }
}
