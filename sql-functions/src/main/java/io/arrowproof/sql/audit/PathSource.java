package io.arrowproof.sql.audit;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.DuplicateFiles;
import io.arrowproof.formats.listing.FileExclusions;
import io.arrowproof.formats.listing.FileLister;
import io.arrowproof.formats.listing.ListedFile;
import io.arrowproof.formats.listing.ListedFileAuditor;
import io.arrowproof.formats.listing.Storage;
import io.arrowproof.formats.listing.TargetTable;
import io.arrowproof.sql.compat.AnalysisErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Audits the files that match {@code paths}, each a file, a directory or a glob. */
record PathSource(List<Path> paths, FileExclusions exclusions, TargetTable target)
    implements AuditSource {
  @Override
  public JavaRDD<AuditedFile> auditFiles(SparkSession spark, AuditOptions options) {
    Configuration hadoopConf = spark.sessionState().newHadoopConf();
    Storage storage;
    List<ListedFile> files;
    try {
      List<Path> qualifiedPaths = new ArrayList<>();
      for (Path path : paths) {
        qualifiedPaths.add(path.getFileSystem(hadoopConf).makeQualified(path));
      }
      storage =
          Storage.createForPaths(
              qualifiedPaths, hadoopConf, conf -> BroadcastConfiguration.of(spark, conf));
      files = exclusions.filterFiles(FileLister.listMatchingFiles(storage, qualifiedPaths));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list the files to audit: " + e.getMessage(), e);
    } catch (IllegalArgumentException e) {
      throw AnalysisErrors.throwError(String.valueOf(e.getMessage()));
    }
    JavaRDD<AuditedFile> results =
        new DistributedAudit<>(new ListedFileAuditor(storage, target), options)
            .auditFiles(spark, files);
    List<ListedFile> duplicateCandidates = DuplicateFiles.findCandidates(files, options);
    if (!duplicateCandidates.isEmpty()) {
      results = addDuplicateFindings(spark, storage, duplicateCandidates, results);
    }
    return options.level().includes(Level.STRICT) && files.size() > 1
        ? DistributedSchemaDrift.addFindings(results, options.ignored())
        : results;
  }

  private static JavaRDD<AuditedFile> addDuplicateFindings(
      SparkSession spark,
      Storage storage,
      List<ListedFile> candidates,
      JavaRDD<AuditedFile> results) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    List<String> digests =
        context
            .parallelize(candidates.stream().map(JavaSerialization::serializeValue).toList())
            .map(file ->
                DuplicateFiles.computeDigest(storage, JavaSerialization.deserializeValue(file)))
            .collect();
    return results.map(new DuplicateFiles(candidates, digests)::addFindings);
  }
}
