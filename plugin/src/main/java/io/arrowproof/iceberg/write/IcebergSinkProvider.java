package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.write.Sink;
import io.arrowproof.write.SinkProvider;
import io.arrowproof.write.WritePolicy;
import io.arrowproof.write.WriteTarget;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.internal.SQLConf;

/** Identifies Iceberg's writes by class name. This class does not link to Iceberg. */
public final class IcebergSinkProvider implements SinkProvider {
  @Override
  public boolean isSupportedWrite(Object connectorWrite) {
    return IcebergClasses.isIcebergConnectorObject(connectorWrite);
  }

  @Override
  public boolean isSupportedTable(Table table) {
    return IcebergClasses.isIcebergTable(table);
  }

  @Override
  public boolean isCompaction(Table table, AppendData append) {
    return IcebergClasses.isInstance(table, IcebergClasses.REWRITE_TABLE)
        || append.writeOptions().contains(IcebergClasses.REWRITE_OPTION);
  }

  @Override
  public Optional<Sink> openSink(SparkSession spark, WriteTarget target) {
    Table table = target.table();
    try {
      IcebergClasses.requireLinkedIceberg(table, table.name());
    } catch (IllegalStateException e) {
      SQLConf conf = spark.sessionState().conf();
      if (WritePolicy.of(table.name(), table.properties(), conf).isDisabled()) {
        return Optional.empty();
      }
      throw e;
    }
    return IcebergSink.openSink(spark, target);
  }
}
