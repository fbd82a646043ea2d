package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ArrayUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Validates data files, delete files and deletion vectors against the table's schema and their
 * manifest entries. Thread-safe.
 */
public final class ContentFileAudit {
  private final Table table;
  private final Schema schema;
  private final SchemaHistory schemaHistory;
  private final UnaryOperator<Expected> dataFileAdjuster;
  private final @Nullable NameMapping nameMapping;
  private final Map<Set<Integer>, Expected> expectedByIdentitySources = new ConcurrentHashMap<>();

  /** For files that were written with {@code schema}. */
  public ContentFileAudit(Table table, Schema schema) {
    this(table, schema, new SchemaHistory(List.of(schema)), UnaryOperator.identity());
  }

  ContentFileAudit(
      Table table,
      Schema schema,
      SchemaHistory schemaHistory,
      UnaryOperator<Expected> dataFileAdjuster) {
    this.table = table;
    this.schema = schema;
    this.schemaHistory = schemaHistory;
    this.dataFileAdjuster = dataFileAdjuster;
    this.nameMapping = getNameMapping(table);
  }

  /** The field ids of files that have none; null if the table has no name mapping. */
  public static @Nullable NameMapping getNameMapping(Table table) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    return json == null ? null : NameMappingParser.fromJson(json);
  }

  /** Never throws for an invalid file or entry. */
  public FileReport auditFile(ContentFile<?> file, AuditOptions options) {
    if (file instanceof DeleteFile vector && ContentFileUtil.isDV(vector)) {
      return auditVectors(List.of(vector), options);
    }
    if (isEncrypted(file)) {
      return createEncryptedReport();
    }
    Expected expected;
    Format format;
    try {
      format = getFormat(file);
      expected =
          getExpected(file).withLength(file.fileSizeInBytes()).withRowCount(file.recordCount());
    } catch (InvalidDataException e) {
      return createReport(e.findings());
    }
    FileReport report = auditLocation(file.location(), options.withFormat(format), expected);
    if (options.start() > 0) {
      return report;
    }
    List<Finding> findings = new ArrayList<>(findMissingEqualityFields(file, report.schema()));
    if (options.level().includes(Level.DEFAULT)) {
      findings.addAll(ManifestMetrics.findInvalidStringBounds(schema, file));
    }
    return findings.isEmpty() ? report : report.merge(createReport(findings));
  }

  /** Validates a data file that has no manifest entry yet, against the schema only. */
  public FileReport auditUnlistedFile(String location, AuditOptions options) {
    Set<Integer> identitySourceIds = new HashSet<>();
    table.specs().values().forEach(spec -> identitySourceIds.addAll(spec.identitySourceIds()));
    return auditLocation(location, options, getDataFileExpected(identitySourceIds));
  }

  /** All of {@code vectors} must be in one Puffin file. */
  FileReport auditVectors(List<DeleteFile> vectors, AuditOptions options) {
    return isEncrypted(vectors.get(0))
        ? createEncryptedReport()
        : DeletionVectorAudit.auditPuffinFile(table.io(), vectors, options.level());
  }

  private FileReport auditLocation(String location, AuditOptions options, Expected expected) {
    return FileAudit.audit(
        location, () -> IcebergInput.openFile(table.io(), location), options, expected);
  }

  private Expected getExpected(ContentFile<?> file) {
    PartitionSpec spec = Manifests.getSpec(table, file);
    if (file.content() == FileContent.POSITION_DELETES) {
      // A scan prunes by the metrics of the optional `row` struct, as it does for a data file.
      Schema deleteSchema =
          new Schema(
              MetadataColumns.DELETE_FILE_PATH,
              MetadataColumns.DELETE_FILE_POS,
              NestedField.optional(
                  MetadataColumns.DELETE_FILE_ROW_FIELD_ID,
                  MetadataColumns.DELETE_FILE_ROW_FIELD_NAME,
                  schema.asStruct()));
      Set<Integer> keyIds =
          Set.of(
              MetadataColumns.DELETE_FILE_PATH.fieldId(),
              MetadataColumns.DELETE_FILE_POS.fieldId());
      return Expected.storedAs(IcebergSchemas.toDeleteFields(deleteSchema, keyIds, schemaHistory))
          .withMetrics(ManifestMetrics.decodeMetrics(deleteSchema, spec, file));
    }
    if (file.content() == FileContent.EQUALITY_DELETES) {
      Schema deleteSchema = findEqualitySchema(file.equalityFieldIds());
      return Expected.storedAs(
              IcebergSchemas.toDeleteFields(
                  deleteSchema, Set.copyOf(file.equalityFieldIds()), schemaHistory))
          .withMetrics(ManifestMetrics.decodeMetrics(deleteSchema, spec, file));
    }
    Expected expected =
        getDataFileExpected(spec.identitySourceIds())
            .withMetrics(ManifestMetrics.decodeMetrics(schema, spec, file));
    return applySplitOffsets(expected, file.splitOffsets());
  }

  private Expected getDataFileExpected(Set<Integer> identitySourceIds) {
    return expectedByIdentitySources.computeIfAbsent(
        identitySourceIds,
        sourceIds ->
            dataFileAdjuster.apply(
                Expected.storedAs(
                    IcebergSchemas.toStoredFields(schema, nameMapping, sourceIds, schemaHistory))));
  }

  /**
   * Readers ignore offsets that are not strictly increasing. Otherwise the splits are contiguous
   * from the first offset to the end of the file, so only the first offset can exclude rows.
   */
  private static Expected applySplitOffsets(Expected expected, @Nullable List<Long> offsets) {
    if (offsets == null
        || offsets.isEmpty()
        || !ArrayUtil.isStrictlyAscending(ArrayUtil.toLongArray(offsets))) {
      return expected;
    }
    if (offsets.get(0) < 0) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "split_offsets starts with the negative offset " + offsets.get(0));
    }
    return expected.withFirstSplitOffset(offsets.get(0));
  }

  /** An equality delete still applies after one of its columns is dropped. */
  private Schema findEqualitySchema(@Nullable List<Integer> equalityIds) {
    if (equalityIds == null || equalityIds.isEmpty()) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "equality_ids is " + equalityIds + ", but must name at least 1 field");
    }
    Schema deleteSchema = schemaHistory.findSchemaWithFields(schema, equalityIds);
    if (deleteSchema == null
        || equalityIds.stream()
            .anyMatch(fieldId -> deleteSchema.accessorForField(fieldId) == null)) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "equality_ids is %s, but no schema of the table has all of these fields outside of lists and maps"
              .formatted(equalityIds));
    }
    return deleteSchema;
  }

  /** Readers treat a missing column as null, and so delete the rows in which it is null. */
  private static List<Finding> findMissingEqualityFields(
      ContentFile<?> file, @Nullable List<SchemaField> fileSchema) {
    if (file.content() != FileContent.EQUALITY_DELETES || fileSchema == null) {
      return List.of();
    }
    Set<Integer> missingIds = new TreeSet<>(file.equalityFieldIds());
    removeFieldIds(missingIds, fileSchema);
    String message =
        "equality_ids has the field ids " + missingIds + ", but the file has no such columns";
    return missingIds.isEmpty() ? List.of() : List.of(Finding.of(Code.MANIFEST_MISMATCH, message));
  }

  private static void removeFieldIds(Set<Integer> fieldIds, List<SchemaField> fields) {
    for (SchemaField field : fields) {
      if (field.id() != null) {
        fieldIds.remove(field.id());
      }
      removeFieldIds(fieldIds, field.children());
    }
  }

  private static Format getFormat(ContentFile<?> file) {
    return switch (file.format()) {
      case PARQUET -> Format.PARQUET;
      case ORC -> Format.ORC;
      case AVRO -> Format.AVRO;
      default ->
          throw new InvalidDataException(
              Code.MANIFEST_MISMATCH,
              "file_format is %s, which cannot store content %s"
                  .formatted(file.format(), file.content()));
    };
  }

  private static boolean isEncrypted(ContentFile<?> file) {
    return file.keyMetadata() != null && file.keyMetadata().hasRemaining();
  }

  private static FileReport createEncryptedReport() {
    return createReport(
        List.of(
            Finding.of(
                Code.UNSUPPORTED,
                "the manifest entry has key_metadata, so the file is encrypted")));
  }

  private static FileReport createReport(List<Finding> findings) {
    return new FileReport(null, null, findings, null, null);
  }
}
