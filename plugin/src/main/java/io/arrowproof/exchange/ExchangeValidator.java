package io.arrowproof.exchange;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.exchange.compat.DeclaredSchema;
import io.arrowproof.exchange.compat.ExchangeType;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.write.FailurePolicy;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Validates one direction of one exchange in one task, and applies the failure policy. */
final class ExchangeValidator {
  private static final Logger LOG = LoggerFactory.getLogger(ExchangeValidator.class);

  private final ExchangeType exchangeType;
  private final String location;
  private final DeclaredSchema declaredSchema;
  private final ExchangeSettings settings;
  private final @Nullable ExchangeMetrics metrics;

  /** One per schema: a cogroup sends two schemas. */
  private final List<BatchStream> streams = new ArrayList<>();

  private final FindingCollector allowedFindings = new FindingCollector();

  private static final class BatchStream {
    final Schema schema;
    final DeclaredSchemaValidator validator;
    long rowCount;

    BatchStream(Schema schema, DeclaredSchemaValidator validator) {
      this.schema = schema;
      this.validator = validator;
    }
  }

  /** Creates the validator of an exchange that has no plan node, and therefore no metrics. */
  ExchangeValidator(ExchangeType exchangeType, String location) {
    this(
        exchangeType,
        location,
        exchangeType.getDefaultSchema(),
        OperatorExecution.getCurrentSettings(),
        null);
  }

  ExchangeValidator(
      ExchangeType exchangeType,
      String location,
      DeclaredSchema declaredSchema,
      ExchangeSettings settings,
      @Nullable ExchangeMetrics metrics) {
    this.exchangeType = exchangeType;
    this.location = location;
    this.declaredSchema = declaredSchema;
    this.settings = settings;
    this.metrics = metrics;
  }

  /**
   * Validates {@code batch}, which the caller continues to own.
   *
   * @throws InvalidDataException if the failure policy rejects a finding
   */
  synchronized void validateBatch(Schema schema, ArrowRecordBatch batch) {
    if (settings.level() == Level.NONE) {
      return;
    }
    long startNanos = System.nanoTime();
    BatchStream stream = getStream(schema);
    Report report = stream.validator.validateBatch(batch);
    long firstRowIndex = stream.rowCount;
    stream.rowCount += batch.getLength();
    if (metrics != null) {
      metrics.recordBatch(report, System.nanoTime() - startNanos);
    }
    if (!report.isValid()) {
      applyFailurePolicy(
          report.findings().stream().map(finding -> finding.withRowOffset(firstRowIndex)).toList());
    }
  }

  /** Returns the findings that were logged instead of rejected. */
  synchronized List<Finding> getAllowedFindings() {
    return allowedFindings.toList();
  }

  /** Formats {@code findings} with the exchange's location and direction. */
  String formatMessage(List<Finding> findings) {
    return new InvalidDataException(location, findings).getMessage()
        + " The batch was sent "
        + exchangeType.getDirection()
        + ".";
  }

  private void applyFailurePolicy(List<Finding> findings) {
    OnFailure onFailure = exchangeType.isUdfInput() ? OnFailure.WARN : settings.onFailure();
    List<Finding> rejectedFindings =
        findings.stream()
            .filter(finding -> !FailurePolicy.isTolerated(onFailure, finding))
            .toList();
    if (!rejectedFindings.isEmpty()) {
      throw new SparkInvalidDataException(rejectedFindings, formatMessage(rejectedFindings));
    }
    int loggedCount = allowedFindings.toList().size();
    allowedFindings.addAll(findings, 0);
    for (Finding newFinding :
        allowedFindings.toList().subList(loggedCount, allowedFindings.toList().size())) {
      LOG.warn("{} The batch was accepted.", formatMessage(List.of(newFinding)));
    }
  }

  private BatchStream getStream(Schema schema) {
    for (BatchStream stream : streams) {
      if (isSameSchema(stream.schema, schema)) {
        return stream;
      }
    }
    var stream =
        new BatchStream(schema, new DeclaredSchemaValidator(schema, declaredSchema, settings));
    streams.add(stream);
    return stream;
  }

  /** Compares identity first, because Arrow's {@code equals} always traverses the fields. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isSameSchema(Schema cachedSchema, Schema schema) {
    return cachedSchema == schema || cachedSchema.equals(schema);
  }
}
