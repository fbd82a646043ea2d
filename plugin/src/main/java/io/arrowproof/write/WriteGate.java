package io.arrowproof.write;

import io.arrowproof.config.Settings;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.WriteTarget.Kind;
import io.arrowproof.write.compat.WriteCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceData;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;
import org.apache.spark.sql.execution.streaming.continuous.WriteToContinuousDataSource;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Wraps each write of a sink provider as the last step before Spark plans it. By then the write's
 * distribution and ordering are part of the query, so the gate does not change the file layout.
 */
@SuppressWarnings("deprecation") // Spark still plans each micro-batch as a WriteToDataSourceV2.
public final class WriteGate extends SparkStrategy {
  private final SparkSession spark;
  private final SinkProvider provider;

  private WriteGate(SparkSession spark, SinkProvider provider) {
    this.spark = spark;
    this.provider = provider;
  }

  public static void registerRules(SparkSessionExtensions extensions, SinkProvider provider) {
    // Spark 3.5 rewrites row-level commands after the post-hoc resolution rules.
    extensions.injectPlanNormalizationRule(spark -> new InsertRowOriginMarkers(provider));
    extensions.injectOptimizerRule(spark -> new StreamSinkTag());
    extensions.injectPlannerStrategy(spark -> new WriteGate(spark, provider));
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    return ScalaInterop.toSeq(rewritePlan(plan).map(this::planLater).stream().toList());
  }

  private Optional<LogicalPlan> rewritePlan(LogicalPlan plan) {
    if (plan instanceof RowOriginMarker marker) {
      return Optional.of(marker.getChild());
    }
    if (plan instanceof V2WriteCommand command) {
      return WriteCommands.findWrite(plan)
          .filter(provider::isSupportedWrite)
          .flatMap(write ->
              planWrite(getWriteTarget(command))
                  .map(plannedWrite -> gateCommand(plan, write, plannedWrite)));
    }
    if (plan instanceof WriteToDataSourceV2 stream
        && stream.batchWrite() instanceof MicroBatchWrite batch
        && provider.isSupportedWrite(batch.writeSupport())) {
      if (stream.getTagValue(StreamSinkTag.TARGET_TAG).isDefined()) {
        return planWrite(getWriteTarget(stream))
            .map(plannedWrite -> gateMicroBatch(stream, plannedWrite));
      }
      requireGateDisabled("a stream whose plan does not name its table", Map.of());
    } else if (plan instanceof WriteToContinuousDataSource stream
        && provider.isSupportedWrite(stream.write())) {
      requireGateDisabled("a stream with a continuous trigger", Map.of());
    }
    return Optional.empty();
  }

  private Optional<PlannedWrite> planWrite(WriteTarget target) {
    Table table = target.table();
    if (!provider.isSupportedTable(table)) {
      requireGateDisabled(
          table.name() + ", which its catalog wraps in " + table.getClass().getName(),
          table.properties());
      return Optional.empty();
    }
    return provider.openSink(spark, target).flatMap(sink -> PlannedWrite.of(spark, target, sink));
  }

  private LogicalPlan gateCommand(LogicalPlan command, Write write, PlannedWrite plan) {
    WriteRowValidator validator = plan.compileRowValidator();
    Optional<LogicalPlan> annotatedQuery = new RowAnnotator(plan, validator).annotateQuery();
    StructType connectorSchema =
        annotatedQuery.isPresent() ? WriteCommands.getWriterSchema(command) : null;
    Write gatedWrite =
        InterceptingProxy.createProxy(
            Write.class,
            write,
            Map.of(
                "toBatch",
                (delegateCall, arguments) ->
                    wrapBatchWrite(write.toBatch(), plan, validator, connectorSchema),
                "supportedCustomMetrics",
                (delegateCall, arguments) ->
                    WriteMetrics.appendGateMetrics(List.of(write.supportedCustomMetrics()))
                        .toArray(CustomMetric[]::new)));
    LogicalPlan gatedCommand = WriteCommands.replaceWrite(command, gatedWrite);
    return annotatedQuery
        .map(query -> WriteCommands.extendQuery(gatedCommand, query))
        .orElse(gatedCommand);
  }

  /** Spark adds no store assignments to a streaming query, so its rows need no annotations. */
  private LogicalPlan gateMicroBatch(WriteToDataSourceV2 stream, PlannedWrite plan) {
    LogicalPlan gatedStream =
        new WriteToDataSourceV2(
            stream.relation(),
            wrapBatchWrite(stream.batchWrite(), plan, plan.compileRowValidator(), null),
            stream.query(),
            ScalaInterop.toSeq(
                WriteMetrics.appendGateMetrics(ScalaInterop.toList(stream.customMetrics()))));
    // Later strategies also read the sink tag.
    gatedStream.copyTagsFrom(stream);
    return gatedStream;
  }

  private BatchWrite wrapBatchWrite(
      BatchWrite delegate,
      PlannedWrite plan,
      WriteRowValidator validator,
      @Nullable StructType connectorSchema) {
    WriterRowLayout rowLayout =
        new WriterRowLayout(
            connectorSchema,
            WidenedTypes.widenType(plan.rowType()),
            plan.target().getDefaultOrigin());
    Duration cancelTimeout = Settings.WRITE_CANCEL_TIMEOUT.getValue(spark.sessionState().conf());
    return new ValidatingBatchWrite<>(
            plan, plan.sink().startJob(plan, delegate), validator, rowLayout, cancelTimeout)
        .wrapBatchWrite(delegate);
  }

  private void requireGateDisabled(String writeDescription, Map<String, String> properties) {
    if (!WritePolicy.of(writeDescription, properties, spark.sessionState().conf()).isDisabled()) {
      throw new IllegalStateException(
          "Arrowproof cannot validate the write of %s. Set %s to none to write unvalidated"
              .formatted(writeDescription, Settings.WRITE_LEVEL.sessionKey()));
    }
  }

  private WriteTarget getWriteTarget(V2WriteCommand command) {
    DataSourceV2Relation relation = (DataSourceV2Relation) command.table();
    Table table = relation.table();
    Kind kind;
    if (table instanceof RowLevelOperationTable rowLevelTable) {
      table = rowLevelTable.table();
      kind = Kind.valueOf(rowLevelTable.operation().command().name());
    } else if (table instanceof StagedTable) {
      kind = Kind.STAGED;
    } else if (command instanceof AppendData append) {
      kind = provider.isCompaction(table, append) ? Kind.COMPACTION : Kind.APPEND;
    } else {
      kind = Kind.OVERWRITE;
    }
    return new WriteTarget(
        table,
        relation,
        getTableName(relation),
        kind,
        command.query(),
        command instanceof ReplaceData);
  }

  private static WriteTarget getWriteTarget(WriteToDataSourceV2 stream) {
    StreamSinkTag.StreamTarget target = stream.getTagValue(StreamSinkTag.TARGET_TAG).get();
    return new WriteTarget(
        target.table(),
        null,
        stream.relation().isDefined() ? getTableName(stream.relation().get()) : null,
        target.isAppendMode() ? Kind.APPEND : Kind.OVERWRITE,
        stream.query(),
        false);
  }

  private static @Nullable TableName getTableName(DataSourceV2Relation relation) {
    return relation.catalog().isDefined() && relation.identifier().isDefined()
        ? TableName.of(relation.catalog().get(), relation.identifier().get())
        : null;
  }
}
