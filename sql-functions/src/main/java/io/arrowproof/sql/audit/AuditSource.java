package io.arrowproof.sql.audit;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** The files of an audit. Used only on the driver, and performs no I/O until it is run. */
@FunctionalInterface
public interface AuditSource {
  /** Lists the files and returns one result per file; see {@link DistributedAudit}. */
  JavaRDD<AuditedFile> auditFiles(SparkSession spark, AuditOptions options);
}
