package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.formats.internal.io.FailureTrackingInput;
import io.arrowproof.formats.internal.io.RandomAccessInput;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ManifestFileMetrics;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The input, options and collected findings of one audit of one file. Not thread-safe. */
public final class FileAuditContext {
  private static final Logger LOG = LoggerFactory.getLogger(FileAuditContext.class);
  private static final int HEADER_LENGTH = 8;

  /** The structural codes after which every value has still been decoded. */
  private static final Set<Code> METADATA_CODES =
      EnumSet.of(Code.MANIFEST_MISMATCH, Code.STATISTICS_MISMATCH, Code.SCHEMA_MISMATCH);

  private final String fileName;
  private final FailureTrackingInput input;
  private final AuditScope scope;
  private final TableSchema table;
  private final ManifestFileMetrics manifest;
  private final FindingCollector findings = new FindingCollector();
  private final List<InvalidRowCounter> rowCounters = new ArrayList<>();
  private final List<Runnable> totalValidators = new ArrayList<>();
  private @Nullable Format format;
  private @Nullable SchemaMatcher schemaMatcher;
  private byte @Nullable [] header;
  private @Nullable Long rowCount;
  private @Nullable String writer;
  private @Nullable ReaderOptions readOptions;
  private @Nullable List<SchemaField> schema;

  public FileAuditContext(
      String fileName,
      FailureTrackingInput input,
      AuditScope scope,
      TableSchema table,
      ManifestFileMetrics manifest) {
    this.fileName = fileName;
    this.input = input;
    this.scope = scope;
    this.table = table;
    this.manifest = manifest;
  }

  public String getFileName() {
    return fileName;
  }

  public RandomAccessInput getInput() {
    return input;
  }

  public long getLength() {
    return input.getLength();
  }

  public AuditScope getScope() {
    return scope;
  }

  public TableSchema getTable() {
    return table;
  }

  public ManifestFileMetrics getManifest() {
    return manifest;
  }

  public boolean includesLevel(Level level) {
    return scope.level().includes(level);
  }

  /** Returns the first eight bytes, or all of a shorter file. */
  public byte[] readHeader() throws IOException {
    if (header == null) {
      byte[] bytes = new byte[(int) Math.min(HEADER_LENGTH, getLength())];
      input.readFully(0, bytes, 0, bytes.length);
      header = bytes;
    }
    return header;
  }

  /** Returns the last {@code byteCount} bytes, or all of a shorter file. */
  public byte[] readTail(int byteCount) throws IOException {
    byte[] bytes = new byte[(int) Math.min(byteCount, getLength())];
    input.readFully(getLength() - bytes.length, bytes, 0, bytes.length);
    return bytes;
  }

  /** Returns the exception that the storage threw, if any. Later findings are discarded. */
  public @Nullable Exception getStorageFailure() {
    return input.getFailure();
  }

  /** Records {@code finding}, whose path has the file's column names, unless it is ignored. */
  public void addFinding(Finding finding) {
    if (input.getFailure() == null && !isIgnored(finding.code(), finding.path())) {
      findings.add(applyTablePath(finding));
    }
  }

  /** Records a finding whose rows are unknown. */
  public void addFinding(Code code, @Nullable ColumnPath path, String message) {
    addFinding(Finding.inColumn(code, path, message));
  }

  /** Records a structural finding whose path already has the table's column names. */
  void addTableFinding(Finding finding) {
    findings.add(finding);
  }

  /** Records that the {@code blockRowCount} rows from {@code firstRow} could not be decoded. */
  public void addUndecodableRows(
      @Nullable ColumnPath path, InvalidDataException error, long firstRow, long blockRowCount) {
    Finding finding = error.findings().get(0).withPath(path);
    boolean isUnchecked = finding.code().kind() == Code.Kind.UNCHECKED;
    addFinding(isUnchecked ? finding : finding.withRows(firstRow, blockRowCount));
  }

  /** Logs an exception that no decoder should throw, and marks the file as unchecked. */
  public void addInternalError(Exception error) {
    if (input.getFailure() != null) {
      return;
    }
    // The message of a library's exception may contain cell values.
    Exception redactedError = new Exception(error.getClass().getName());
    redactedError.setStackTrace(error.getStackTrace());
    LOG.warn(
        "Internal error while auditing {}",
        SqlText.escapeControlCharacters(fileName),
        redactedError);
    addFinding(Code.INTERNAL_ERROR, null, "the audit failed with " + error.getClass().getName());
  }

  /** Whether the user ignores {@code code}, or it is a value code of a column that is not read. */
  public boolean isIgnored(Code code, @Nullable ColumnPath path) {
    if (schemaMatcher == null || path == null) {
      return scope.ignored().isIgnored(code, path);
    }
    return scope.ignored().isIgnored(code, schemaMatcher.getTablePath(path))
        || (code.kind() == Code.Kind.VALUE && schemaMatcher.isUnmapped(path));
  }

  private Finding applyTablePath(Finding finding) {
    ColumnPath path = finding.path();
    return schemaMatcher == null || path == null
        ? finding
        : finding.withPath(schemaMatcher.getTablePath(path));
  }

  /** Returns a counter that becomes a finding of this audit once a row is added to it. */
  public InvalidRowCounter createRowCounter(Code code, @Nullable ColumnPath path) {
    return new InvalidRowCounter(code, path, rowCounters::add);
  }

  public @Nullable Format getFormat() {
    return format;
  }

  public void setFormat(@Nullable Format fileFormat) {
    format = fileFormat;
  }

  public @Nullable List<SchemaField> getSchema() {
    return schema;
  }

  /** Records the file's schema, and validates it against the table's. */
  public void setSchema(List<SchemaField> columns) {
    schema = columns;
    schemaMatcher = table.columns().isEmpty() ? null : SchemaMatcher.of(this, columns);
  }

  /** Returns the table column that reads {@code field}, an instance from {@link #setSchema}. */
  public @Nullable TargetColumn getTargetColumn(SchemaField field) {
    return schemaMatcher == null ? null : schemaMatcher.getTargetColumn(field);
  }

  public @Nullable Long getRowCount() {
    return rowCount;
  }

  /** Records the row count of the entire file, and validates the manifest's counts against it. */
  public void setRowCount(long fileRowCount) {
    rowCount = fileRowCount;
    if (!includesLevel(Level.DEFAULT)) {
      return;
    }
    Long manifestRowCount = manifest.rowCount();
    if (manifestRowCount != null && manifestRowCount != fileRowCount) {
      addFinding(
          Code.MANIFEST_MISMATCH,
          null,
          "manifest record_count is %d, but the file has %d rows"
              .formatted(manifestRowCount, fileRowCount));
    }
    if (schemaMatcher != null) {
      schemaMatcher.validateManifestCounts(fileRowCount);
    }
  }

  /**
   * Validates the manifest's first split offset.
   *
   * @param maxSplitStart the largest offset at which a split that reads the first block can start
   */
  public void setFirstBlockOffset(long maxSplitStart) {
    Long splitOffset = manifest.firstSplitOffset();
    if (splitOffset != null && splitOffset > maxSplitStart && includesLevel(Level.DEFAULT)) {
      addFinding(
          Code.MANIFEST_MISMATCH,
          null,
          "manifest split_offsets starts at %d, but only a split that starts at or before %d reads the first rows"
              .formatted(splitOffset, maxSplitStart));
    }
  }

  /** Returns the options with which Spark loads a CSV or JSON file, or null if there are none. */
  public @Nullable ReaderOptions getReadOptions() {
    return readOptions;
  }

  public void setReadOptions(ReaderOptions options) {
    readOptions = options;
  }

  public @Nullable String getWriter() {
    return writer;
  }

  public void setWriter(@Nullable String writerName) {
    writer = writerName;
  }

  /** Registers a comparison of a total over all rows, for {@link #validateTotals} to run. */
  public void addTotalValidator(Runnable validator) {
    totalValidators.add(validator);
  }

  /** Runs the registered comparisons, provided that every value in the file was decoded. */
  public void validateTotals() {
    if (!totalValidators.isEmpty()
        && includesLevel(Level.FULL)
        && scope.rangeStart() == 0
        && scope.rangeEnd() >= getLength()
        && collectFindings().stream()
            .map(Finding::code)
            .allMatch(code -> code.kind() == Code.Kind.VALUE || METADATA_CODES.contains(code))) {
      totalValidators.forEach(Runnable::run);
    }
  }

  /** Returns one finding per column and code, with the table's column names. */
  public List<Finding> collectFindings() {
    FindingCollector allFindings = new FindingCollector();
    allFindings.addAll(findings.toList(), 0);
    rowCounters.stream()
        .map(InvalidRowCounter::toFinding)
        .filter(finding -> !isIgnored(finding.code(), finding.path()))
        .forEach(finding -> allFindings.add(applyTablePath(finding)));
    return allFindings.toList();
  }
}
