package io.arrowproof.iceberg.quarantine;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/**
 * The directory that stores quarantined rows between the source commit and the quarantine commit.
 * Each file name is a batch id, a dot and a suffix.
 */
record StagingDirectory(FileIO io, String location) {
  /** The underscore excludes the directory from the listing of remove_orphan_files. */
  static final String RELATIVE_PATH = "/_arrowproof/quarantine/";

  private static final int MAX_LISTING_ATTEMPT_COUNT = 4;
  private static final ObjectMapper OBJECT_MAPPER =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  static StagingDirectory of(Table table) {
    return new StagingDirectory(
        table.io(), LocationUtil.stripTrailingSlash(table.location()) + RELATIVE_PATH);
  }

  String resolvePath(String fileName) {
    if (fileName.contains("/")) {
      throw new IllegalArgumentException(
          "Staged file name '%s' in %s contains a slash".formatted(fileName, location));
    }
    return location + fileName;
  }

  /** Also reads the file back, because the source commit must not refer to a corrupt one. */
  void writeManifest(String batchId, QuarantineManifest manifest) {
    String path = getManifestPath(batchId);
    try (OutputStream output = io.newOutputFile(path).create()) {
      output.write(OBJECT_MAPPER.writeValueAsBytes(manifest));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write quarantine manifest " + path, e);
    }
    if (!readManifest(batchId).equals(Optional.of(manifest))) {
      throw new IllegalStateException(
          "The stored content of " + path + " differs from the written");
    }
  }

  /** Returns empty if the file does not exist. */
  Optional<QuarantineManifest> readManifest(String batchId) {
    String path = getManifestPath(batchId);
    QuarantineManifest manifest;
    try (InputStream input = io.newInputFile(path).newStream()) {
      manifest = OBJECT_MAPPER.readValue(input, QuarantineManifest.class);
    } catch (NotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read quarantine manifest " + path, e);
    }
    if (manifest.version() != QuarantineManifest.VERSION) {
      throw new IllegalStateException(
          "Cannot read quarantine manifest %s: version is %d, expected %d. Upgrade Arrowproof"
              .formatted(path, manifest.version(), QuarantineManifest.VERSION));
    }
    return Optional.of(manifest);
  }

  /** Deletes the manifest first, so that a manifest never lists a deleted file. */
  void deleteBatch(String batchId, Collection<String> fileNames) {
    io.deleteFile(getManifestPath(batchId));
    fileNames.forEach(name -> io.deleteFile(resolvePath(name)));
  }

  /** Returns the file names by batch id. */
  Map<String, List<String>> listFilesByBatch() {
    if (!(io instanceof SupportsPrefixOperations listableIo)) {
      return Map.of();
    }
    for (int attemptNumber = 1; ; attemptNumber++) {
      try {
        return StreamSupport.stream(listableIo.listPrefix(location).spliterator(), false)
            .map(file -> StringUtils.substringAfterLast(file.location(), "/"))
            .collect(groupingBy(name -> StringUtils.substringBefore(name, ".")));
      } catch (RuntimeException e) {
        if (e.getCause() instanceof FileNotFoundException && !io.newInputFile(location).exists()) {
          return Map.of();
        }
        // A listing can fail on a file that another writer is deleting.
        if (attemptNumber == MAX_LISTING_ATTEMPT_COUNT) {
          throw e;
        }
      }
    }
  }

  private String getManifestPath(String batchId) {
    return resolvePath(batchId + ".json");
  }
}
