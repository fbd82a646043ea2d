package io.arrowproof.iceberg.quarantine;

import static org.apache.iceberg.TableProperties.FORMAT_VERSION;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.write.SchemaAlignment;
import io.arrowproof.write.WidenedTypes;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.util.Tasks;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The table that stores quarantined rows. Its columns are a stored format: a release may add
 * columns, and changes none.
 */
record QuarantineTable(QuarantineTableResolver resolver, Table table) {
  static final String SOURCE_SNAPSHOT_COLUMN = "source_snapshot_id";

  private static final int MAX_SCHEMA_UPDATE_RETRY_COUNT = 4;

  /** The columns that are known only after the source commit. The staged columns follow them. */
  private static final StructType SOURCE_COLUMNS =
      new StructType()
          .add("source_table", DataTypes.StringType)
          .add(SOURCE_SNAPSHOT_COLUMN, DataTypes.LongType)
          .add("quarantined_at", DataTypes.TimestampType);

  /** The columns that identify a quarantine table. Any other is added when it is needed. */
  private static final List<String> REQUIRED_COLUMNS =
      List.of("source_table", SOURCE_SNAPSHOT_COLUMN, "quarantined_at", "findings", "original");

  private static final StructType FINDING_TYPE =
      new StructType()
          .add("code", DataTypes.StringType)
          .add("column_path", DataTypes.StringType)
          .add("message", DataTypes.StringType);

  /** Returns the columns of a staged file. */
  static StructType getStagedType(StructType rowType) {
    return new StructType()
        .add("findings", DataTypes.createArrayType(FINDING_TYPE))
        .add("original", WidenedTypes.widenType(rowType, DataTypes.BinaryType))
        .add("original_json", DataTypes.StringType);
  }

  /** Loads or creates the table, and evolves it to store files of {@code stagedSchema}. */
  static QuarantineTable loadOrCreateTable(
      SparkSession spark, Table source, String unresolvedName, Schema stagedSchema) {
    QuarantineTableResolver resolver = QuarantineTableResolver.of(spark, source, unresolvedName);
    try {
      Table table = resolver.loadOrCreateTable(prependSourceColumns(stagedSchema));
      QuarantineTable quarantineTable = new QuarantineTable(resolver, table);
      Tasks.foreach(table)
          .retry(MAX_SCHEMA_UPDATE_RETRY_COUNT)
          .onlyRetryOn(CommitFailedException.class)
          .run(unused -> quarantineTable.evolveSchema(stagedSchema));
      return quarantineTable;
    } catch (Exception e) {
      throw new IllegalStateException(
          SqlText.escapeControlCharacters(
              "Cannot store the quarantined rows of %s in %s: %s. Set %s to a new table name"
                  .formatted(
                      source.name(),
                      resolver.tableName(),
                      e.getMessage(),
                      Settings.QUARANTINE_TABLE.tableKey())),
          e);
    }
  }

  /**
   * Returns the type of the rows to append. A field name takes the table's letter case, because
   * Spark cannot read a table with two names that differ only in case.
   */
  StructType getAppendType(Schema stagedSchema) {
    return SchemaAlignment.alignWithTable(
            prependSourceColumns(stagedSchema), SparkSchemaUtil.convert(table.schema()))
        .asNullable();
  }

  /** Rows are appended unpartitioned, even if partition fields were added later. */
  PartitionSpec getUnpartitionedSpec() {
    return table.specs().values().stream()
        .filter(spec -> spec.fields().isEmpty())
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("it was created with partition fields"));
  }

  private static StructType prependSourceColumns(Schema stagedSchema) {
    return new StructType(
        ArrayUtils.addAll(SOURCE_COLUMNS.fields(), SparkSchemaUtil.convert(stagedSchema).fields()));
  }

  private void evolveSchema(Schema stagedSchema) {
    table.refresh();
    requireQuarantineTable();
    Schema appendSchema = SparkSchemaUtil.convert(getAppendType(stagedSchema));
    // An upgrade excludes older readers, so it is applied only for a type that requires it.
    if (!supportsTypes(appendSchema)) {
      String sourceVersion = Integer.toString(TableUtil.formatVersion(resolver.source()));
      table.updateProperties().set(FORMAT_VERSION, sourceVersion).commit();
    }
    UpdateSchema schemaUpdate = table.updateSchema().unionByNameWith(appendSchema);
    if (!schemaUpdate.apply().sameSchema(table.schema())) {
      schemaUpdate.commit();
    }
  }

  private boolean supportsTypes(Schema schema) {
    try {
      Schema.checkCompatibility(schema, TableUtil.formatVersion(table));
      return true;
    } catch (IllegalStateException e) {
      return false;
    }
  }

  private void requireQuarantineTable() {
    for (String column : REQUIRED_COLUMNS) {
      if (table.schema().findField(column) == null) {
        throw new IllegalArgumentException(
            "it is not a quarantine table, because it has no column " + column);
      }
    }
    if (!(table.encryption() instanceof PlaintextEncryptionManager)) {
      throw new IllegalArgumentException("it is encrypted");
    }
    getUnpartitionedSpec();
  }
}
