package io.arrowproof.iceberg.procedures;

import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;

import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.sql.audit.JavaSerialization;
import io.arrowproof.write.WritePolicy;
import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.TableMigrationUtil;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.SparkTableUtil;
import org.apache.iceberg.spark.SparkTableUtil.SparkPartition;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * An audit of the source of {@code migrate} that runs before Iceberg renames the source and thereby
 * makes it unavailable. The files receive the manifest entries that Iceberg would create, in an
 * in-memory table.
 *
 * @param fileKeys the result of {@link #toFileKeys}
 */
record MigrationPreAudit(WritePolicy policy, List<String> fileKeys, AuditSummary summary) {
  private static final Set<String> FORMATS = Set.of("parquet", "orc", "avro");

  /**
   * Throws unless a table with {@code properties} accepts the files. Null if nothing was audited.
   */
  static @Nullable MigrationPreAudit auditSource(
      CommitFileValidator validator, V1Table source, Map<String, String> properties) {
    String format = findFileFormat(source.v1Table());
    WritePolicy policy = validator.resolvePolicy(properties).orElse(null);
    if (format == null || policy == null) {
      return null;
    }
    Table table = createInMemoryTable(validator, source, properties);
    List<DataFile> files;
    try {
      files =
          listDataFiles(
              validator.spark(),
              listPartitions(validator.spark(), source.v1Table(), format),
              table);
    } catch (Exception e) {
      ImportFailureDiagnoser.forTable(source.v1Table())
          .throwIfFileIsUnreadable(e, validator, table);
      throw e;
    }
    return new MigrationPreAudit(
        policy,
        toFileKeys(files),
        validator.validateFiles(table, policy, audit -> audit.auditAppend(List.of(), files)));
  }

  /** Whether Iceberg listed exactly the audited files, and the policy is unchanged. */
  boolean matchesPolicyAndFiles(WritePolicy currentPolicy, List<DataFile> listedFiles) {
    return currentPolicy.equals(policy) && toFileKeys(listedFiles).equals(fileKeys);
  }

  /** A key omits the directory, which changes when a managed table is renamed. */
  private static List<String> toFileKeys(List<DataFile> files) {
    return files.stream()
        .map(file ->
            file.fileSizeInBytes()
                + " "
                + file.recordCount()
                + " "
                + new Path(file.location()).getName())
        .sorted()
        .toList();
  }

  /** From the serde or the provider, as in Iceberg. A Hive partition may have another format. */
  private static @Nullable String findFileFormat(CatalogTable table) {
    return Stream.of(table.storage().serde(), table.provider())
        .filter(scala.Option::isDefined)
        .map(name -> name.get().toLowerCase(Locale.ROOT))
        .filter(name -> name.equals("hive") || FORMATS.stream().anyMatch(name::contains))
        .findFirst()
        .orElse(null);
  }

  private static Table createInMemoryTable(
      CommitFileValidator validator, V1Table source, Map<String, String> properties) {
    Schema schema = SparkSchemaUtil.convert(source.v1Table().schema());
    String location = new Path(source.v1Table().location()).toString();
    TableMetadata baseMetadata =
        TableMetadata.newTableMetadata(
            schema,
            Spark3Util.toPartitionSpec(schema, source.partitioning()),
            location,
            properties);
    String nameMapping =
        properties.getOrDefault(
            DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(baseMetadata.schema())));
    TableMetadata metadataWithMapping =
        TableMetadata.buildFrom(baseMetadata)
            .setProperties(Map.of(DEFAULT_NAME_MAPPING, nameMapping))
            .build();
    return new BaseTable(
        new StaticTableOperations(
            metadataWithMapping,
            new HadoopFileIO(validator.spark().sessionState().newHadoopConf()),
            LocationProviders.locationsFor(location, Map.of())),
        validator.tableName().toString());
  }

  private static List<SparkPartition> listPartitions(
      SparkSession spark, CatalogTable source, String format) {
    return source.partitionColumnNames().isEmpty()
        ? List.of(new SparkPartition(Map.of(), new Path(source.location()).toString(), format))
        : SparkTableUtil.getPartitions(spark, source.identifier(), Map.of());
  }

  private static List<DataFile> listDataFiles(
      SparkSession spark, List<SparkPartition> partitions, Table table) {
    SerializableConfiguration hadoopConf =
        new SerializableConfiguration(spark.sessionState().newHadoopConf());
    PartitionSpec spec = table.spec();
    MetricsConfig metricsConfig = MetricsConfig.forTable(table);
    NameMapping nameMapping =
        NameMappingParser.fromJson(table.properties().get(DEFAULT_NAME_MAPPING));
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    List<byte[]> serializedPartitions =
        partitions.stream().map(JavaSerialization::serializeValue).toList();
    return context
        .parallelize(new ArrayList<>(serializedPartitions))
        .map(serializedPartition ->
            JavaSerialization.serializeValue(
                listPartitionFiles(
                    JavaSerialization.deserializeValue(serializedPartition),
                    spec,
                    hadoopConf.value(),
                    metricsConfig,
                    nameMapping)))
        .collect()
        .stream()
        .flatMap(files -> JavaSerialization.<List<DataFile>>deserializeValue(files).stream())
        .toList();
  }

  private static List<DataFile> listPartitionFiles(
      SparkPartition partition,
      PartitionSpec spec,
      Configuration hadoopConf,
      MetricsConfig metricsConfig,
      NameMapping nameMapping) {
    try {
      return new ArrayList<>(
          TableMigrationUtil.listPartition(
              partition.getValues(),
              partition.getUri(),
              partition.getFormat(),
              spec,
              hadoopConf,
              metricsConfig,
              nameMapping));
    } catch (RuntimeException e) {
      if (e.getCause() instanceof FileNotFoundException) {
        // Iceberg then fails on this partition too, or skips it under ignore_missing_files.
        return new ArrayList<>();
      }
      throw e;
    }
  }
}
