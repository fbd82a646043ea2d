package io.arrowproof.iceberg.compat;

import static io.arrowproof.iceberg.compat.IcebergClasses.SPARK_PACKAGE;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/** Every private field that is accessed by reflection. {@link IcebergSupport} verifies each. */
enum ReflectedField {
  TABLE_BROADCAST(
      "tableBroadcast",
      "Broadcast",
      SPARK_PACKAGE + "source.SparkWrite$WriterFactory",
      SPARK_PACKAGE + "source.SparkPositionDeltaWrite$PositionDeltaWriteFactory"),
  STREAMING_WRITER_FACTORY(
      "streamingWriterFactory",
      "StreamingDataWriterFactory",
      "org.apache.spark.sql.execution.streaming.sources.MicroBatchWriterFactory"),
  TASK_FILES("taskFiles", "DataFile[]", SPARK_PACKAGE + "source.SparkWrite$TaskCommit"),
  DELTA_DATA_FILES(
      "dataFiles", "DataFile[]", SPARK_PACKAGE + "source.SparkPositionDeltaWrite$DeltaTaskCommit"),
  DELTA_DELETE_FILES(
      "deleteFiles",
      "DeleteFile[]",
      SPARK_PACKAGE + "source.SparkPositionDeltaWrite$DeltaTaskCommit"),
  ENCLOSING_WRITE(
      "this$0",
      "SparkWrite",
      SPARK_PACKAGE + "source.SparkWrite$BaseBatchWrite",
      SPARK_PACKAGE + "source.SparkWrite$BaseStreamingWrite"),
  ENCLOSING_DELTA_WRITE(
      "this$0",
      "SparkPositionDeltaWrite",
      SPARK_PACKAGE + "source.SparkPositionDeltaWrite$PositionDeltaBatchWrite"),
  WRITE_TABLE(
      "table",
      "Table",
      SPARK_PACKAGE + "source.SparkWrite",
      SPARK_PACKAGE + "source.SparkPositionDeltaWrite"),
  PROCEDURE_CATALOG("tableCatalog", "TableCatalog", SPARK_PACKAGE + "procedures.BaseProcedure"),
  STAGED_TRANSACTION("transaction", "Transaction", SPARK_PACKAGE + "source.StagedSparkTable"),
  DESTINATION_CATALOG(
      "destCatalog",
      "StagingTableCatalog",
      SPARK_PACKAGE + "actions.MigrateTableSparkAction",
      SPARK_PACKAGE + "actions.SnapshotTableSparkAction"),
  CORE_SCAN("scan", "Scan", SPARK_PACKAGE + "source.SparkPartitioningAwareScan"),
  STREAM_TABLE("table", "Table", SPARK_PACKAGE + "source.SparkMicroBatchStream"),
  TASK_SET_ID("taskSetId", "String", SPARK_PACKAGE + "source.SparkStagedScan"),
  AGGREGATE_FILTERS("filterExpressions", "List", SPARK_PACKAGE + "source.SparkLocalScan");

  private final String fieldName;
  private final String simpleTypeName;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> ownerClassNames;

  ReflectedField(String fieldName, String simpleTypeName, String... ownerClassNames) {
    this.fieldName = fieldName;
    this.simpleTypeName = simpleTypeName;
    this.ownerClassNames = List.of(ownerClassNames);
  }

  /** Throws unless each owner class declares the field with the expected type. */
  void verifyDeclaration(ClassLoader loader) throws ReflectiveOperationException {
    for (String className : ownerClassNames) {
      Field field =
          FieldUtils.getDeclaredField(Class.forName(className, false, loader), fieldName, true);
      if (field == null || !field.getType().getSimpleName().equals(simpleTypeName)) {
        throw new NoSuchFieldException(simpleTypeName + " " + className + "." + fieldName);
      }
    }
  }

  boolean isFieldOf(Object owner) {
    return ownerClassNames.stream()
        .anyMatch(ownerClassName -> IcebergClasses.isInstance(owner, ownerClassName));
  }

  @Nullable Object readValue(Object owner) {
    try {
      return FieldUtils.readField(owner, fieldName, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw createAccessError(owner, e);
    }
  }

  void writeValue(Object owner, Object value) {
    try {
      FieldUtils.writeField(owner, fieldName, value, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw createAccessError(owner, e);
    }
  }

  private IllegalStateException createAccessError(Object owner, Exception cause) {
    return new IllegalStateException(
        "Arrowproof cannot access field %s of %s: expected one of %s"
            .formatted(fieldName, owner.getClass().getName(), ownerClassNames),
        cause);
  }
}
