package io.arrowproof.sql.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.FileLister;
import io.arrowproof.formats.listing.ListedFile;
import io.arrowproof.formats.listing.ListedFileAuditor;
import io.arrowproof.formats.listing.Storage;
import io.arrowproof.formats.listing.TargetTable;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.sql.compat.ScalaInterop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Audits the files of a Spark file-source table or a Hive table.
 *
 * @param roots returns the table's directories, or its files if it reads a subset of them
 * @param format null to detect each file's format
 * @param unsupportedFinding if set, the finding that is reported for every file instead of auditing
 *     it
 */
record FileTableSource(
    Function<SparkSession, List<Path>> roots,
    StructType dataSchema,
    @Nullable Format format,
    @Nullable ReaderOptions readerOptions,
    @Nullable Finding unsupportedFinding)
    implements AuditSource {
  private static final List<String> TEXT_FORMATS = List.of("text", "xml");
  private static final List<String> LISTING_OPTIONS =
      List.of(
          "path",
          "paths",
          "basePath",
          "recursiveFileLookup",
          "ignoreCorruptFiles",
          "ignoreMissingFiles",
          "mergeSchema");
  private static final List<String> FILTER_OPTIONS =
      List.of("pathGlobFilter", "modifiedBefore", "modifiedAfter");
  private static final List<String> CHARSET_OPTIONS =
      List.of("encoding", "charset", "serialization.encoding");

  /** Returns empty unless {@code relation} is backed by a directory listing. */
  static Optional<AuditSource> of(LogicalPlan relation) {
    if (relation instanceof HiveTableRelation hiveRelation) {
      CatalogTable table = hiveRelation.tableMeta();
      return Optional.of(
          new FileTableSource(
              spark -> getDirectories(spark, table),
              table.dataSchema(),
              detectHiveFormat(table.storage().inputFormat().getOrElse(() -> "")),
              null,
              findUnsupportedCharset(table.storage().properties())));
    }
    if (!(relation instanceof LogicalRelation logicalRelation
        && logicalRelation.relation() instanceof HadoopFsRelation fileRelation)) {
      return Optional.empty();
    }
    FileIndex fileIndex = fileRelation.location();
    Function<SparkSession, List<Path>> roots;
    if (fileIndex instanceof CatalogFileIndex catalog) {
      roots = spark -> getDirectories(spark, catalog.table());
    } else if (!(fileIndex instanceof PartitioningAwareFileIndex)) {
      // For example Delta, whose directory also contains files removed from the table.
      return Optional.empty();
    } else if (readsFileSubset(fileRelation)) {
      roots = spark -> Stream.of(fileIndex.inputFiles()).map(URI::create).map(Path::new).toList();
    } else {
      roots = spark -> ScalaInterop.toList(fileIndex.rootPaths());
    }
    Format format = detectFormat(fileRelation.fileFormat().getClass().getSimpleName());
    return Optional.of(
        format != null && format.hasTextRecords()
            ? ofTextRecords(roots, fileRelation, format)
            : new FileTableSource(
                roots,
                fileRelation.dataSchema(),
                format,
                null,
                findUnsupportedCharset(fileRelation.options())));
  }

  /** A CSV or JSON table is validated with its options, and unchecked if one is not implemented. */
  private static FileTableSource ofTextRecords(
      Function<SparkSession, List<Path>> roots, HadoopFsRelation fileRelation, Format format) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    ScalaInterop.toList(fileRelation.options())
        .forEach(option -> options.put(option._1(), option._2()));
    LISTING_OPTIONS.forEach(options::remove);
    FILTER_OPTIONS.forEach(options::remove);
    String corruptRecordColumn =
        options.getOrDefault(
            "columnNameOfCorruptRecord",
            fileRelation.sparkSession().sessionState().conf().columnNameOfCorruptRecord());
    StructType schema =
        new StructType(
            Stream.of(fileRelation.dataSchema().fields())
                .filter(field -> !field.name().equals(corruptRecordColumn))
                .toArray(StructField[]::new));
    try {
      return new FileTableSource(roots, schema, format, ReaderOptions.parseOptions(options), null);
    } catch (IllegalArgumentException e) {
      return new FileTableSource(
          roots,
          schema,
          format,
          null,
          Finding.of(Code.UNSUPPORTED, String.valueOf(e.getMessage())));
    }
  }

  @Override
  public JavaRDD<AuditedFile> auditFiles(SparkSession spark, AuditOptions options) {
    Configuration hadoopConf = spark.sessionState().newHadoopConf();
    List<Path> paths = roots.apply(spark);
    Storage storage =
        Storage.createForPaths(paths, hadoopConf, conf -> BroadcastConfiguration.of(spark, conf));
    List<ListedFile> files;
    try {
      files = FileLister.listTableFiles(storage, paths);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (unsupportedFinding != null) {
      files =
          files.stream()
              .map(file -> new ListedFile(file.uri(), 0, file.partitionPath(), unsupportedFinding))
              .toList();
    }
    TargetTable target =
        new TargetTable(
            Expected.storedAs(SparkSchemaConverter.convertSchema(dataSchema))
                .withSparkOptions(SparkSchemaConverter.getReadOptions(spark)),
            null);
    return new DistributedAudit<>(
            new ListedFileAuditor(storage, target),
            options.withFormat(format).withReaderOptions(readerOptions))
        .auditFiles(spark, files);
  }

  /** Whether a filter option or a streaming sink's commit log selects the files. */
  private static boolean readsFileSubset(HadoopFsRelation fileRelation) {
    // Compared by name because Spark 4.1 moved the class.
    return fileRelation.location().getClass().getSimpleName().equals("MetadataLogFileIndex")
        || ScalaInterop.<String>toList(fileRelation.options().keys()).stream()
            .anyMatch(option -> FILTER_OPTIONS.stream().anyMatch(option::equalsIgnoreCase));
  }

  private static List<Path> getDirectories(SparkSession spark, CatalogTable table) {
    if (table.partitionColumnNames().isEmpty()) {
      return List.of(new Path(table.location()));
    }
    var partitions =
        spark.sessionState().catalog().listPartitions(table.identifier(), Option.empty());
    return ScalaInterop.toList(partitions).stream()
        .map(partition -> new Path(partition.location()))
        .toList();
  }

  /** Detects the format from the name of the Spark or Hive class that reads the table. */
  private static @Nullable Format detectFormat(String readerClassName) {
    String lowerCaseName = readerClassName.toLowerCase(Locale.ROOT);
    for (Format format :
        List.of(Format.PARQUET, Format.ORC, Format.AVRO, Format.CSV, Format.JSON)) {
      if (lowerCaseName.contains(format.toString())) {
        return format;
      }
    }
    return TEXT_FORMATS.stream().anyMatch(lowerCaseName::contains) ? Format.TEXT : null;
  }

  /** A Hive SerDe does not parse text as Spark's readers do, so only its encoding is validated. */
  private static @Nullable Format detectHiveFormat(String inputFormatName) {
    Format format = detectFormat(inputFormatName);
    return format != null && format.hasTextRecords() ? Format.TEXT : format;
  }

  /** Only UTF-8 is validated, so a table that declares another charset is unchecked. */
  private static @Nullable Finding findUnsupportedCharset(
      scala.collection.Map<String, String> options) {
    for (String option : CHARSET_OPTIONS) {
      String charset = options.getOrElse(option, () -> "UTF-8");
      if (!Charset.forName(charset).equals(StandardCharsets.UTF_8)) {
        return Finding.of(Code.UNSUPPORTED, "expected UTF-8 but the table declares " + charset);
      }
    }
    return null;
  }
}
