package io.arrowproof.formats.listing;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import io.arrowproof.formats.internal.io.RangeInputStream;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.text.TextFileValidator;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.fs.Path;

/** Finds CSV and JSON files with identical contents. Only files of equal length are read. */
public final class DuplicateFiles implements Serializable {
  /** The digest of a file that cannot be read. */
  private static final String UNKNOWN_DIGEST = "";

  /** Up to this length, a file can contain only {@code []} and line ends. */
  private static final int MAX_EMPTY_DOCUMENT_BYTES = 4;

  private final Map<String, Finding> findingsByLocation = new HashMap<>();

  /** {@code digests} contains the result of {@link #computeDigest} for each candidate. */
  public DuplicateFiles(List<ListedFile> candidates, List<String> digests) {
    List<String> locations =
        candidates.stream().map(file -> new Path(URI.create(file.uri())).toString()).toList();
    Map<String, String> originalsByDigest = new HashMap<>();
    // A copy usually has the longer name, such as "orders (1).csv".
    IntStream.range(0, locations.size())
        .boxed()
        .sorted(
            comparingInt((Integer i) -> locations.get(i).length()).thenComparing(locations::get))
        .forEach(index -> {
          String location = locations.get(index);
          String originalLocation = originalsByDigest.putIfAbsent(digests.get(index), location);
          if (digests.get(index).equals(UNKNOWN_DIGEST)) {
            String message = "cannot read the file to compare it with others of its length";
            findingsByLocation.put(location, Finding.of(Code.IO_ERROR, message));
          } else if (originalLocation != null) {
            String message = "the file has the same bytes as " + originalLocation;
            findingsByLocation.put(location, Finding.of(Code.DUPLICATE_FILE, message));
          }
        });
  }

  /** Returns the files whose digests {@code options} require: those that share their length. */
  public static List<ListedFile> findCandidates(List<ListedFile> files, AuditOptions options) {
    if (!CheckTable.isEnabled(Code.DUPLICATE_FILE, options.level())
        || options.ignored().isIgnored(Code.DUPLICATE_FILE, ColumnPath.ROOT)) {
      return List.of();
    }
    return files.stream()
        .filter(file -> file.length() > MAX_EMPTY_DOCUMENT_BYTES && hasRecordFormat(file, options))
        .collect(groupingBy(ListedFile::length))
        .values()
        .stream()
        .filter(sameLengthFiles -> sameLengthFiles.size() > 1)
        .flatMap(List::stream)
        .toList();
  }

  private static boolean hasRecordFormat(ListedFile file, AuditOptions options) {
    String uncompressedUri =
        TextFileValidator.stripCompressionExtension(file.uri().toLowerCase(Locale.ROOT));
    Format format =
        options.format() != null ? options.format() : Format.findByExtension(uncompressedUri);
    return format != null && format.hasTextRecords();
  }

  /** Returns the SHA-256 of the file. */
  public static String computeDigest(Storage storage, ListedFile file) {
    try (Input input = storage.openFile(URI.create(file.uri()), file.length())) {
      return DigestUtils.sha256Hex(new RangeInputStream(input::readFully, 0, input.length()));
    } catch (IOException e) {
      return UNKNOWN_DIGEST;
    }
  }

  /** Returns {@code file} with its finding, unless it contains only a header and no rows. */
  public AuditedFile addFindings(AuditedFile file) {
    Finding finding = findingsByLocation.get(file.location());
    FileReport report = file.report();
    boolean hasOnlyHeader =
        Long.valueOf(1).equals(report.rowCount())
            && report.readOptions() != null
            && Boolean.parseBoolean(report.readOptions().get("header"));
    return finding == null || hasOnlyHeader ? file : file.withFindings(List.of(finding));
  }
}
