package io.arrowproof.sql.audit;

import io.arrowproof.engine.Ignored;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.SchemaHistogram;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** Runs {@link SchemaDrift} over distributed audit results. */
final class DistributedSchemaDrift {
  private static final int AUDIT_TASKS_PER_DRIFT_TASK = 8;

  private DistributedSchemaDrift() {}

  /** Runs the audit to count the schemas, and returns its results with drift findings added. */
  static JavaRDD<AuditedFile> addFindings(JavaRDD<AuditedFile> results, Ignored ignored) {
    // The shuffle files store the results, so the second pass does not repeat the audit.
    JavaRDD<AuditedFile> shuffledResults =
        results
            .map(JavaSerialization::serializeValue)
            .repartition(1 + results.getNumPartitions() / AUDIT_TASKS_PER_DRIFT_TASK)
            .map(JavaSerialization::<AuditedFile>deserializeValue);
    SchemaHistogram histogram = new SchemaHistogram();
    for (byte[] serializedHistogram :
        shuffledResults.mapPartitions(DistributedSchemaDrift::countSchemas).collect()) {
      histogram.addAll(JavaSerialization.deserializeValue(serializedHistogram));
    }
    return histogram
        .findDrift()
        .map(drift -> shuffledResults.map(result -> drift.addFindings(result, ignored)))
        .orElse(shuffledResults);
  }

  private static Iterator<byte[]> countSchemas(Iterator<AuditedFile> results) {
    SchemaHistogram histogram = new SchemaHistogram();
    results.forEachRemaining(histogram::addFile);
    return List.of(JavaSerialization.serializeValue(histogram)).iterator();
  }
}
