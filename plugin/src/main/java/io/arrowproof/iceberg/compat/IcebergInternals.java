package io.arrowproof.iceberg.compat;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.spark.source.StagedSparkTable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;

/** Typed access to the members of Iceberg that are private, or that differ between releases. */
public final class IcebergInternals {
  private IcebergInternals() {}

  /** The class that declares {@code table()} differs between Spark releases. */
  public static Table getIcebergTable(org.apache.spark.sql.connector.catalog.Table sparkTable) {
    return DynMethods.builder("table").impl(sparkTable.getClass()).build().invoke(sparkTable);
  }

  /** Before Spark 4.1 the constructor has a second parameter. Excess arguments are dropped. */
  public static SparkTable createSparkTable(Table table) {
    return DynConstructors.builder()
        .impl(SparkTable.class, Table.class)
        .impl(SparkTable.class, Table.class, boolean.class)
        .<SparkTable>build()
        .newInstance(table, false);
  }

  /** The table that a write has broadcast. A second broadcast would open a second FileIO. */
  public static Broadcast<Table> getTableBroadcast(DataWriterFactory factory) {
    Object icebergFactory = factory;
    if (ReflectedField.STREAMING_WRITER_FACTORY.isFieldOf(factory)) {
      icebergFactory = readField(factory, ReflectedField.STREAMING_WRITER_FACTORY);
    }
    return readField(icebergFactory, ReflectedField.TABLE_BROADCAST);
  }

  /** The data files and delete files that a task wrote. */
  public static List<ContentFile<?>> getWrittenFiles(WriterCommitMessage message) {
    Stream<ReflectedField> fields =
        ReflectedField.DELTA_DATA_FILES.isFieldOf(message)
            ? Stream.of(ReflectedField.DELTA_DATA_FILES, ReflectedField.DELTA_DELETE_FILES)
            : Stream.of(ReflectedField.TASK_FILES);
    return fields
        .<ContentFile<?>[]>map(field -> readField(message, field))
        .flatMap(Stream::of)
        .toList();
  }

  /** Runs {@code commit}, during which {@code batchWrite} commits through {@code table}. */
  public static void commitWithTable(BatchWrite batchWrite, Table table, Runnable commit) {
    Object innerWrite =
        batchWrite instanceof MicroBatchWrite microBatch ? microBatch.writeSupport() : batchWrite;
    Object write =
        readField(
            innerWrite,
            ReflectedField.ENCLOSING_WRITE.isFieldOf(innerWrite)
                ? ReflectedField.ENCLOSING_WRITE
                : ReflectedField.ENCLOSING_DELTA_WRITE);
    Table originalTable = readField(write, ReflectedField.WRITE_TABLE);
    ReflectedField.WRITE_TABLE.writeValue(write, table);
    try {
      commit.run();
    } finally {
      ReflectedField.WRITE_TABLE.writeValue(write, originalTable);
    }
  }

  /** On Spark 3.5 the plan of a CALL references the procedure but not its catalog. */
  public static TableCatalog getProcedureCatalog(Object procedure) {
    return readField(procedure, ReflectedField.PROCEDURE_CATALOG);
  }

  public static Transaction getTransaction(StagedSparkTable stagedTable) {
    return readField(stagedTable, ReflectedField.STAGED_TRANSACTION);
  }

  /**
   * Wraps the catalog in which migrate or snapshot creates its table. Their public API accepts only
   * Iceberg's catalog classes.
   */
  public static void wrapDestinationCatalog(
      Action<?, ?> action, UnaryOperator<StagingTableCatalog> wrapper) {
    ReflectedField field = ReflectedField.DESTINATION_CATALOG;
    field.writeValue(action, wrapper.apply(readField(action, field)));
  }

  /** Both this method of the actions and the procedure parameter for it are new in 1.12. */
  public static void ignoreMissingFiles(Action<?, ?> action) {
    DynMethods.builder("ignoreMissingFiles").impl(action.getClass()).build().invoke(action);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Verified at start-up.
  static <T> T readField(Object owner, ReflectedField field) {
    return (T) requireNonNull(field.readValue(owner), field.name());
  }
}
