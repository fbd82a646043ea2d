package io.arrowproof.write;

import static java.util.Objects.requireNonNull;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.sql.compat.InterceptingProxy.Invocation;
import io.arrowproof.sql.encoding.SourceEncodingValidator;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver side of one gated write or micro-batch: commits it, or rejects and aborts it. */
final class ValidatingBatchWrite<T extends Serializable> {
  private static final Logger LOG = LoggerFactory.getLogger(ValidatingBatchWrite.class);

  private final PlannedWrite plan;
  private final Sink.Job<T> sinkJob;
  private final WriteRowValidator rowValidator;
  private final WriterRowLayout rowLayout;
  private final @Nullable SourceEncodingValidator encodingValidator;
  private final WriteErrors errors;

  /**
   * The elapsed time after which the first rejected task cancels the stage. Until then all tasks
   * finish, so that row counts are exact.
   */
  private final Duration cancelTimeout;

  private final long startNanos = System.nanoTime();
  private @Nullable ValidatedTaskCommit<?> firstRejectedTask;
  private boolean isRejected;

  ValidatingBatchWrite(
      PlannedWrite plan,
      Sink.Job<T> sinkJob,
      WriteRowValidator rowValidator,
      WriterRowLayout rowLayout,
      Duration cancelTimeout) {
    this.plan = plan;
    this.sinkJob = sinkJob;
    this.rowValidator = rowValidator;
    this.rowLayout = rowLayout;
    this.encodingValidator =
        SourceEncodingValidator.forQuery(
            plan.spark(),
            plan.target().query(),
            plan.rowType(),
            plan.policy().level(),
            plan.policy().ignored());
    this.errors = new WriteErrors(plan);
    this.cancelTimeout = cancelTimeout;
  }

  BatchWrite wrapBatchWrite(BatchWrite delegate) {
    return InterceptingProxy.createProxy(
        BatchWrite.class,
        delegate,
        Map.of(
            "createBatchWriterFactory", this::createWriterFactory,
            "onDataWriterCommit", this::handleTaskCommit,
            "commit", this::commitWrite,
            "abort", this::abortWrite));
  }

  private Object createWriterFactory(Invocation delegateCall, Object[] arguments) {
    DataWriterFactory factory =
        (DataWriterFactory) requireNonNull(delegateCall.invokeDelegate(arguments));
    return new ValidatingWriterFactory<>(
        factory, sinkJob.createTaskFactory(factory), rowValidator, rowLayout, encodingValidator);
  }

  /** Runs on the scheduler's thread, so it must neither block nor throw. */
  private @Nullable Object handleTaskCommit(Invocation delegateCall, Object[] arguments) {
    ValidatedTaskCommit<?> taskCommit = (ValidatedTaskCommit<?>) arguments[0];
    if (firstRejectedTask == null && taskCommit.isRejected()) {
      firstRejectedTask = taskCommit;
    }
    if (firstRejectedTask != null
        && Duration.ofNanos(System.nanoTime() - startNanos).compareTo(cancelTimeout) >= 0) {
      plan.spark()
          .sparkContext()
          .cancelStage(taskCommit.stageId(), errors.formatCancellation(firstRejectedTask));
    }
    return taskCommit.isRejected()
        ? null
        : delegateCall.invokeDelegate(taskCommit.delegateMessage());
  }

  private @Nullable Object commitWrite(Invocation delegateCall, Object[] arguments) {
    List<ValidatedTaskCommit<T>> taskCommits = getTaskCommits(arguments);
    WriteValidationResult result = mergeResults(taskCommits);
    try {
      requireAcceptableResult(taskCommits, result);
      requireValidSourceEncoding();
    } catch (SparkInvalidDataException e) {
      isRejected = true;
      throw e;
    }
    requireChecksUnchanged();
    sinkJob.commitJob(
        getSinkOutputs(taskCommits),
        result,
        () -> delegateCall.invokeDelegate(unwrapMessages(arguments)));
    if (result.getInvalidRowCount() > 0) {
      LOG.warn("{}", errors.formatWarning(result));
    }
    if (plan.recordsResults()) {
      WriteResultRecorder.recordResults(plan, result, sinkJob.getOutcome());
    }
    return null;
  }

  private void requireAcceptableResult(
      List<ValidatedTaskCommit<T>> taskCommits, WriteValidationResult result) {
    for (ValidatedTaskCommit<T> taskCommit : taskCommits) {
      if (taskCommit.invalidFile() != null) {
        throw errors.createFileRejection(taskCommit.invalidFile());
      }
    }
    Predicate<Finding> isRejecting =
        finding -> result.isRejecting(finding) || exceedsAllowance(finding, result);
    if (result.getFindings().stream().anyMatch(isRejecting)) {
      throw errors.createRowRejection(result, isRejecting);
    }
    if (!plan.policy()
        .isWithinQuarantineLimit(result.getQuarantinedRowCount(), result.getNewRowCount())) {
      throw errors.createQuarantineLimitError(result);
    }
  }

  /** The reader has replaced the invalid bytes, so such rows cannot be quarantined. */
  private void requireValidSourceEncoding() {
    List<Finding> findings =
        encodingValidator == null ? List.of() : encodingValidator.validateSources();
    if (findings.isEmpty()) {
      return;
    }
    String message = FindingFormatter.formatFindings(findings, plan.getTableName());
    if (!FailurePolicy.isTolerated(plan.policy().onFailure(), findings.get(0))) {
      throw new SparkInvalidDataException(findings, message + FindingFormatter.NOTHING_COMMITTED);
    }
    LOG.warn("{} The rows are written, because on-failure is warn.", message);
  }

  private boolean exceedsAllowance(Finding finding, WriteValidationResult result) {
    return plan.checks().stream()
        .filter(check -> check.name().equals(finding.checkName()) && check.allowance() != null)
        .filter(check -> check.getAction(plan.policy().onFailure()) != OnFailure.WARN)
        .anyMatch(
            check -> !check.isAllowed(result.getFailedRowCount(check), result.getRowCount(check)));
  }

  /** Setting a check validates the committed rows, which do not include those of this write. */
  private void requireChecksUnchanged() {
    if (plan.target().kind().isSelfCommitting()) {
      for (CheckDefinition check : CheckProperties.getDefinitions(sinkJob.reloadProperties())) {
        if (!plan.policy().checks().contains(check)) {
          throw errors.createConcurrentCheckError(check.name());
        }
      }
    }
  }

  private @Nullable Object abortWrite(Invocation delegateCall, Object[] arguments) {
    List<ValidatedTaskCommit<T>> taskCommits = getTaskCommits(arguments);
    sinkJob.abortJob(getSinkOutputs(taskCommits));
    delegateCall.invokeDelegate(unwrapMessages(arguments));
    if (plan.recordsResults()) {
      Sink.Outcome outcome = sinkJob.getOutcome();
      if (isRejected
          || outcome.isRejected()
          || taskCommits.stream().anyMatch(ValidatedTaskCommit::isRejected)) {
        WriteResultRecorder.recordResults(
            plan,
            mergeResults(taskCommits),
            new Sink.Outcome(outcome.tableName(), true, null, outcome.checkResults()));
      }
    }
    return null;
  }

  private WriteValidationResult mergeResults(List<ValidatedTaskCommit<T>> taskCommits) {
    WriteValidationResult result = new WriteValidationResult();
    taskCommits.forEach(taskCommit -> result.mergeResult(taskCommit.result()));
    return result;
  }

  /** The messages are the first argument of commit and abort. That of a failed task is null. */
  @SuppressWarnings("unchecked") // The writers of this job create all messages.
  private List<ValidatedTaskCommit<T>> getTaskCommits(Object[] arguments) {
    return Arrays.stream((WriterCommitMessage[]) arguments[0])
        .filter(Objects::nonNull)
        .map(message -> (ValidatedTaskCommit<T>) message)
        .toList();
  }

  private List<T> getSinkOutputs(List<ValidatedTaskCommit<T>> taskCommits) {
    return taskCommits.stream()
        .map(ValidatedTaskCommit::sinkOutput)
        .filter(Objects::nonNull)
        .toList();
  }

  private static Object[] unwrapMessages(Object[] arguments) {
    Object[] delegateArguments = arguments.clone();
    delegateArguments[0] =
        Arrays.stream((WriterCommitMessage[]) arguments[0])
            .map(message ->
                message instanceof ValidatedTaskCommit<?> taskCommit
                    ? taskCommit.delegateMessage()
                    : null)
            .toArray(WriterCommitMessage[]::new);
    return delegateArguments;
  }
}
