package io.arrowproof.iceberg;

import io.arrowproof.iceberg.quarantine.ReconcileFunction;
import io.arrowproof.iceberg.write.IcebergSinkProvider;
import io.arrowproof.iceberg.write.MetadataDeleteGate;
import io.arrowproof.write.WriteGate;
import io.arrowproof.write.ddl.ValidateTableDdlStrategy;
import org.apache.spark.sql.SparkSessionExtensions;

/** Registers the write gate, DDL validation and quarantine. It does not link to Iceberg. */
public final class IcebergWriteExtensions {
  private IcebergWriteExtensions() {}

  public static void registerExtensions(SparkSessionExtensions extensions) {
    WriteGate.registerRules(extensions, new IcebergSinkProvider());
    ValidateTableDdlStrategy.registerRules(extensions, new IcebergTableFormat());
    MetadataDeleteGate.registerRule(extensions);
    ReconcileFunction.registerFunction(extensions);
  }
}
