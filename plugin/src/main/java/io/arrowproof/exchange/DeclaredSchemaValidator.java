package io.arrowproof.exchange;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.BatchValidator;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.Validator;
import io.arrowproof.exchange.compat.DeclaredSchema;
import io.arrowproof.exchange.compat.SparkArrow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** Validates batches of one schema, and reports the violations that would affect a result. */
final class DeclaredSchemaValidator {
  /** Follows the validity buffers of {@code struct<dataCount, stateCount>} and its first field. */
  private static final int DATA_COUNT_BUFFER_INDEX = 2;

  private final Schema batchSchema;
  private final SchemaResolver resolver;
  private final ExchangeSettings settings;
  private final BatchValidator validator;
  private final boolean isPadded;

  DeclaredSchemaValidator(
      Schema batchSchema, DeclaredSchema declaredSchema, ExchangeSettings settings) {
    this.batchSchema = batchSchema;
    this.settings = settings;
    resolver = new SchemaResolver(batchSchema, declaredSchema);
    validator =
        Validator.at(settings.level())
            .ignoring(retainEntriesWithoutPath(settings.ignored()))
            .forSchema(resolver.getSchema());
    isPadded = declaredSchema instanceof DeclaredSchema.RowsWithState;
  }

  /** Entries with a path cannot be passed to the engine, because the resolved names differ. */
  private static Ignored retainEntriesWithoutPath(Ignored ignored) {
    return Ignored.parse(
        Arrays.stream(Code.values())
            .filter(code -> ignored.isIgnored(code, ColumnPath.ROOT))
            .map(Code::toString)
            .collect(joining(",")));
  }

  /** Validates {@code batch}, which the caller continues to own. */
  Report validateBatch(ArrowRecordBatch batch) {
    Report report = validator.validate(batch);
    if (report.isValid() && resolver.getMismatches().isEmpty()) {
      return report;
    }
    List<Finding> findings = new ArrayList<>();
    boolean isStructureValid =
        report.findings().stream().allMatch(DeclaredSchemaValidator::isValueFinding);
    if (isStructureValid && !resolver.getMismatches().isEmpty()) {
      findings.addAll(findTypeMismatches(batch));
    }
    for (Finding finding : report.findings()) {
      FieldPosition position = resolver.getPosition(finding);
      if (position.isRead() || !isValueFinding(finding)) {
        findings.add(finding.withPath(position.userPath()));
      }
    }
    long readRowCount =
        isStructureValid && isPadded
            ? batch.getBuffers().get(DATA_COUNT_BUFFER_INDEX).getInt(0)
            : Long.MAX_VALUE;
    findings.removeIf(finding -> !affectsResult(finding, readRowCount));
    List<Finding> retainedFindings = settings.ignored().filter(findings);
    return new Report(
        report.rowCount(),
        Math.min(countInvalidRows(report, retainedFindings), readRowCount),
        retainedFindings);
  }

  private List<Finding> findTypeMismatches(ArrowRecordBatch batch) {
    // Loading does not copy. BatchRouter skips this allocator and this caller.
    try (BufferAllocator allocator = SparkArrow.createAllocator();
        VectorSchemaRoot loadedRoot = VectorSchemaRoot.create(batchSchema, allocator)) {
      new VectorLoader(loadedRoot).load(batch);
      return resolver.getMismatches().stream()
          .flatMap(mismatch -> mismatch.findAffectedRows(loadedRoot).stream())
          .toList();
    }
  }

  private static boolean affectsResult(Finding finding, long readRowCount) {
    Long firstRow = finding.firstRow();
    if (firstRow != null && firstRow >= readRowCount) {
      return false;
    }
    boolean isReferenced = !Long.valueOf(0).equals(finding.badRows());
    return isReferenced || !isValueFinding(finding);
  }

  /** Returns the report's invalid row count, capped at the total of the retained findings. */
  private static long countInvalidRows(Report report, List<Finding> retainedFindings) {
    long maxInvalidRowCount = 0;
    for (Finding finding : retainedFindings) {
      Long findingRowCount = finding.badRows();
      maxInvalidRowCount += findingRowCount == null ? report.badRows() : findingRowCount;
    }
    return Math.min(report.badRows(), maxInvalidRowCount);
  }

  private static boolean isValueFinding(Finding finding) {
    return finding.code().kind() == Code.Kind.VALUE;
  }
}
