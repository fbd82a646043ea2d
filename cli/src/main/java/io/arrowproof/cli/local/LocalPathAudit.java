package io.arrowproof.cli.local;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.DuplicateFiles;
import io.arrowproof.formats.listing.FileExclusions;
import io.arrowproof.formats.listing.FileLister;
import io.arrowproof.formats.listing.ListedFile;
import io.arrowproof.formats.listing.ListedFileAuditor;
import io.arrowproof.formats.listing.SchemaHistogram;
import io.arrowproof.formats.listing.Storage;
import io.arrowproof.formats.listing.TargetTable;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Audits the files under paths without Spark. */
public final class LocalPathAudit {
  private LocalPathAudit() {}

  public static List<AuditedFile> auditPaths(
      List<String> pathTexts,
      FileExclusions exclusions,
      AuditOptions options,
      LocalSettings settings)
      throws IOException {
    List<Path> paths = pathTexts.stream().map(Path::new).toList();
    List<Path> qualifiedPaths = new ArrayList<>();
    Storage storage;
    if (settings.hasDefaultHadoopConf() && paths.stream().allMatch(LocalPathAudit::isLocal)) {
      // Loading a Hadoop configuration takes longer than auditing a small file.
      Path workingDirectory = new Path(System.getProperty("user.dir"));
      paths.forEach(
          path -> qualifiedPaths.add(path.makeQualified(URI.create("file:///"), workingDirectory)));
      storage = Storage.createLocal();
    } else {
      Configuration hadoopConf = settings.createHadoopConf();
      for (Path path : paths) {
        qualifiedPaths.add(path.getFileSystem(hadoopConf).makeQualified(path));
      }
      storage = Storage.createForPaths(qualifiedPaths, hadoopConf, conf -> () -> conf);
    }
    List<ListedFile> files =
        exclusions.filterFiles(FileLister.listMatchingFiles(storage, qualifiedPaths));
    List<AuditedFile> results =
        LocalAudit.auditFiles(new ListedFileAuditor(storage, TargetTable.NONE), files, options);
    List<ListedFile> candidates = DuplicateFiles.findCandidates(files, options);
    if (!candidates.isEmpty()) {
      List<String> digests =
          candidates.parallelStream()
              .map(file -> DuplicateFiles.computeDigest(storage, file))
              .toList();
      results = results.stream().map(new DuplicateFiles(candidates, digests)::addFindings).toList();
    }
    return options.level().includes(Level.STRICT) ? addDriftFindings(results, options) : results;
  }

  private static boolean isLocal(Path path) {
    return path.toUri().getScheme() == null && path.toUri().getAuthority() == null;
  }

  private static List<AuditedFile> addDriftFindings(
      List<AuditedFile> results, AuditOptions options) {
    SchemaHistogram histogram = new SchemaHistogram();
    results.forEach(histogram::addFile);
    return histogram
        .findDrift()
        .map(drift ->
            results.stream().map(result -> drift.addFindings(result, options.ignored())).toList())
        .orElse(results);
  }
}
