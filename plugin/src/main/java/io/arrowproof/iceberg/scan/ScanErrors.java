package io.arrowproof.iceberg.scan;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.iceberg.scan.FileCheckRunner.Failure;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.tables.iceberg.IcebergSchemas;
import io.arrowproof.write.FindingFormatter;
import io.arrowproof.write.RepairStatement;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.SparkSession;

/** Creates the exceptions that reject a statement because of the metadata or files of a table. */
record ScanErrors(SparkSession spark, Table table) {
  SparkInvalidDataException createRejection(Failure failure) {
    TableName tableName = IcebergTableNames.resolveTableName(spark, table);
    List<Finding> findings =
        failure.findings().stream().map(finding -> replaceHint(finding, tableName)).toList();
    String message =
        FindingFormatter.formatFindings(findings, tableName + ", file " + failure.location())
            + " The statement depends on this file, and could lose rows or change values."
            + FindingFormatter.NOTHING_COMMITTED
            + " To accept that risk, set %s to false."
                .formatted(Settings.VERIFY_METADATA.sessionKey());
    return new SparkInvalidDataException(findings, message);
  }

  SparkInvalidDataException createInvertedBoundsRejection(String location, int fieldId) {
    TableName tableName = IcebergTableNames.resolveTableName(spark, table);
    ColumnPath path = IcebergSchemas.getColumnPath(table.schema(), fieldId);
    String message =
        "manifest lower_bounds is greater than upper_bounds for field id %d of %s"
            .formatted(fieldId, location);
    Finding finding =
        Finding.inColumn(Code.STATISTICS_MISMATCH, path, message)
            .withHint(
                "The statement's filter depends on these bounds, so it could select the wrong rows. "
                    + formatBoundsRepair(tableName, path));
    return new SparkInvalidDataException(List.of(finding), finding.describe(tableName.toString()));
  }

  /** The default hints of these codes suggest statements that would read the file. */
  private static Finding replaceHint(Finding finding, TableName tableName) {
    ColumnPath path = finding.path();
    if (finding.code() == Code.NULL_IN_REQUIRED && path != null) {
      return finding.withHint(
          "Iceberg reads the null as another value. Make it readable with ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL."
              .formatted(tableName.toSql(), path.toSql()));
    }
    return finding.code() == Code.DECIMAL_PRECISION
        ? finding.withHint("Iceberg cannot read the value. Increase the column's precision first.")
        : finding;
  }

  /** A merge-on-read repair keeps the old file and its bounds, so a compaction must follow. */
  private String formatBoundsRepair(TableName tableName, ColumnPath path) {
    // Ignored strings are not repaired, unless they are the cause of the inverted bounds.
    Ignored ignored = Settings.IGNORE.getValue(spark.sessionState().conf(), table.properties());
    Ignored excludedFromRepair =
        ignored.isIgnored(Code.INVALID_UTF8, path) ? Ignored.NOTHING : ignored;
    String rewriteCall =
        "CALL %s.system.rewrite_data_files(table => %s, options => map('rewrite-all', 'true'))"
            .formatted(
                TableName.of(tableName.parts().get(0)).toSql(),
                SqlText.toStringLiteral(tableName.toString()));
    return RepairStatement.of(
            tableName, SparkSchemaUtil.convert(table.schema()), excludedFromRepair)
        .map(repairStatement ->
            "Repair the values, and if this error remains, recompute the bounds with "
                + rewriteCall
                + ". For Windows-1252 or Latin-1 text the repair is: "
                + repairStatement)
        .orElse("Recompute the bounds with " + rewriteCall);
  }
}
