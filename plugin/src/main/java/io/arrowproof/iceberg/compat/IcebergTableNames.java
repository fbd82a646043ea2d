package io.arrowproof.iceberg.compat;

import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Recovers identifier parts from {@link Table#name()}, which joins them with unquoted dots. */
public final class IcebergTableNames {
  private static final int UNAMBIGUOUS_SEGMENT_COUNT = 3;

  /** Bounds the number of catalog lookups, which doubles with each segment. */
  private static final int MAX_SEGMENT_COUNT = 8;

  private IcebergTableNames() {}

  /**
   * Returns the name under which the session's catalog has {@code table}, or its location if it was
   * loaded by path. Prefer the identifier of a plan's relation where there is one.
   */
  public static TableName resolveTableName(SparkSession spark, Table table) {
    TableName pathName = TableName.of(table.name());
    if (pathName.isPath()) {
      return pathName;
    }
    List<String> segments = List.of(table.name().split("\\.", -1));
    if (segments.size() > UNAMBIGUOUS_SEGMENT_COUNT && segments.size() <= MAX_SEGMENT_COUNT) {
      for (int joinMask = 0; joinMask < 1 << (segments.size() - 2); joinMask++) {
        TableName candidate = joinSegments(segments, joinMask);
        if (isNameOf(spark, candidate, table)) {
          return candidate;
        }
      }
    }
    return new TableName(segments);
  }

  /** Bit i of {@code joinMask} joins the i-th segment from the end to its predecessor. */
  private static TableName joinSegments(List<String> segments, int joinMask) {
    List<String> parts = new ArrayList<>();
    for (int index = 0; index < segments.size(); index++) {
      boolean isJoined = (joinMask >> (segments.size() - 1 - index) & 1) == 1;
      parts.add((isJoined ? parts.remove(parts.size() - 1) + "." : "") + segments.get(index));
    }
    return new TableName(parts);
  }

  private static boolean isNameOf(SparkSession spark, TableName tableName, Table table) {
    try {
      CatalogAndIdentifier resolved = Spark3Util.catalogAndIdentifier(spark, tableName.parts());
      return resolved.catalog() instanceof TableCatalog catalog
          && catalog.loadTable(resolved.identifier()) instanceof SparkTable sparkTable
          && sparkTable.table().location().equals(table.location());
    } catch (NoSuchTableException | RuntimeException e) {
      // Catalogs reject an identifier that they cannot represent with various exceptions.
      return false;
    }
  }
}
