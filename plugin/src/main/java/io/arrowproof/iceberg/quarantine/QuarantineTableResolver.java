package io.arrowproof.iceberg.quarantine;

import static org.apache.iceberg.TableProperties.FORMAT_VERSION;

import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** Locates a quarantine table: in a catalog, or by path if the source was loaded by path. */
record QuarantineTableResolver(SparkSession spark, Table source, TableName tableName) {
  /** A relative name is resolved against the source's, so that all writers resolve it equally. */
  static QuarantineTableResolver of(SparkSession spark, Table source, String unresolvedName) {
    List<String> nameParts =
        ScalaInterop.toList(CatalystSqlParser$.MODULE$.parseMultipartIdentifier(unresolvedName));
    if (nameParts.size() > 2
        && spark.sessionState().catalogManager().isCatalogRegistered(nameParts.get(0))) {
      return new QuarantineTableResolver(spark, source, new TableName(nameParts));
    }
    TableName sourceName = IcebergTableNames.resolveTableName(spark, source);
    if (sourceName.isPath()) {
      return new QuarantineTableResolver(spark, source, resolveRelativeToPath(source, nameParts));
    }
    int inheritedPartCount = nameParts.size() == 1 ? sourceName.parts().size() - 1 : 1;
    List<String> parts = new ArrayList<>(sourceName.parts().subList(0, inheritedPartCount));
    parts.addAll(nameParts);
    return new QuarantineTableResolver(spark, source, new TableName(parts));
  }

  /**
   * Only the tables of a Hadoop catalog can be written by path, and its namespaces are directories.
   * If the directory does not exist, the name is resolved in the session's current catalog.
   */
  private static TableName resolveRelativeToPath(Table source, List<String> nameParts) {
    Path directory =
        new Path(source.name(), "../".repeat(nameParts.size()) + String.join("/", nameParts));
    boolean hasNamespace = source.io().newInputFile(directory.getParent().toString()).exists();
    return new TableName(hasNamespace ? List.of(directory.toString()) : nameParts);
  }

  /** Loads the table, or creates it with {@code columns}. */
  Table loadOrCreateTable(StructType columns) throws AnalysisException {
    String formatVersion = Integer.toString(Math.max(2, TableUtil.formatVersion(source)));
    return tableName.isPath()
        ? loadOrCreateAtPath(columns, formatVersion)
        : loadOrCreateInCatalog(columns, formatVersion);
  }

  /** Invalidates the table in the caches of Spark and of the catalog. */
  void refreshSparkCache() {
    if (!tableName.isPath()) {
      spark.catalog().refreshTable(tableName.toString());
    }
  }

  private Table loadOrCreateAtPath(StructType columns, String formatVersion) {
    HadoopTables tables = new HadoopTables(((HadoopFileIO) source.io()).conf());
    String directory = tableName.parts().get(0);
    try {
      return tables.create(
          SparkSchemaUtil.convert(columns),
          PartitionSpec.unpartitioned(),
          Map.of(FORMAT_VERSION, formatVersion),
          directory);
    } catch (AlreadyExistsException | CommitFailedException e) {
      return tables.load(directory);
    }
  }

  @SuppressWarnings("deprecation") // The replacement of createTable is new in Spark 4.1.
  private Table loadOrCreateInCatalog(StructType columns, String formatVersion)
      throws AnalysisException {
    CatalogAndIdentifier resolved = Spark3Util.catalogAndIdentifier(spark, tableName.parts());
    TableCatalog catalog = (TableCatalog) resolved.catalog();
    try {
      if (!catalog.tableExists(resolved.identifier())) {
        catalog.createTable(
            resolved.identifier(),
            CatalogV2Util.structTypeToV2Columns(columns),
            new Transform[0],
            Map.of("provider", "iceberg", FORMAT_VERSION, formatVersion));
      }
    } catch (TableAlreadyExistsException e) {
      // A concurrent writer has created it.
    }
    if (catalog.loadTable(resolved.identifier()) instanceof SparkTable sparkTable) {
      return sparkTable.table();
    }
    throw new IllegalArgumentException("it is not an Iceberg table");
  }
}
