package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.ReadMode;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.TypeCompatibility;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a file's fields with a table's at every depth, and reports missing and incompatible ones.
 */
final class SchemaMatcher {
  /**
   * The location of a field.
   *
   * @param reportedPath uses the table's current names if the table reads the file in place
   * @param isRepeated whether the field is under a list or map
   */
  private record FieldLocation(ColumnPath filePath, ColumnPath reportedPath, boolean isRepeated) {}

  private final FileAuditContext context;
  private final ReadMode readMode;
  private final FieldResolver resolver;
  private final ManifestCountValidator countValidator;
  private final IdentityHashMap<SchemaField, TargetColumn> targets = new IdentityHashMap<>();
  private final Map<ColumnPath, ColumnPath> tablePaths = new HashMap<>();
  private final Set<ColumnPath> unmappedPaths = new HashSet<>();
  private boolean hasCommonColumn;

  private SchemaMatcher(FileAuditContext context, List<SchemaField> fileColumns) {
    this.context = context;
    this.readMode = context.getTable().readMode();
    this.resolver =
        context.getTable().isReadByIceberg()
            ? new IcebergFieldResolver(context, fileColumns)
            : new SparkFieldResolver(context);
    this.countValidator = new ManifestCountValidator(context);
  }

  static SchemaMatcher of(FileAuditContext context, List<SchemaField> fileColumns) {
    SchemaMatcher matcher = new SchemaMatcher(context, fileColumns);
    List<SchemaField> tableColumns = context.getTable().columns();
    matcher.matchFields(
        new FieldLocation(ColumnPath.ROOT, ColumnPath.ROOT, false), fileColumns, tableColumns);
    if (!matcher.hasCommonColumn
        && !matcher.resolver.allowsDisjointSchemas()
        && context.collectFindings().isEmpty()) {
      matcher.reportMismatch(
          ColumnPath.ROOT,
          "none of the file's %d columns matches one of the table's %d, so every row reads as nulls"
              .formatted(fileColumns.size(), tableColumns.size()));
    }
    return matcher;
  }

  @Nullable TargetColumn getTargetColumn(SchemaField fileField) {
    return targets.get(fileField);
  }

  /** Returns the path under which findings for {@code filePath} are reported. */
  ColumnPath getTablePath(ColumnPath filePath) {
    return tablePaths.getOrDefault(filePath, filePath);
  }

  /** Whether a table that reads the file in place has no column for {@code filePath}. */
  boolean isUnmapped(ColumnPath filePath) {
    return unmappedPaths.contains(filePath);
  }

  void validateManifestCounts(long fileRowCount) {
    countValidator.validateCounts(fileRowCount);
  }

  private void matchFields(
      FieldLocation parent, List<SchemaField> fileFields, List<SchemaField> tableFields) {
    IdentityHashMap<SchemaField, SchemaField> bindings =
        resolver.resolveFields(parent.reportedPath(), fileFields, tableFields);
    hasCommonColumn |= !bindings.isEmpty();
    for (SchemaField tableField : tableFields) {
      SchemaField fileField = bindings.get(tableField);
      if (fileField != null) {
        String reportedName = readMode == ReadMode.LOADED ? fileField.name() : tableField.name();
        matchField(
            new FieldLocation(
                parent.filePath().child(fileField.name()),
                parent.reportedPath().child(reportedName),
                parent.isRepeated()),
            fileField,
            tableField);
      } else if (!tableField.suppliedExternally()) {
        ColumnPath path = parent.reportedPath().child(tableField.name());
        if (tableField.required()) {
          reportMismatch(path, "the table requires this column, but the file does not have it");
        } else if (!parent.isRepeated()) {
          countValidator.addMissingField(path, tableField);
        }
      }
    }
    for (SchemaField fileField : fileFields) {
      if (readMode != ReadMode.LOADED && !targets.containsKey(fileField)) {
        markUnmapped(parent.filePath().child(fileField.name()), fileField);
      }
    }
  }

  private void markUnmapped(ColumnPath path, SchemaField field) {
    unmappedPaths.add(path);
    field.children().forEach(child -> markUnmapped(path.child(child.name()), child));
  }

  private void matchField(FieldLocation location, SchemaField fileField, SchemaField tableField) {
    ColumnPath path = location.reportedPath();
    if (!TypeCompatibility.isCompatible(fileField.type(), tableField.type(), readMode)) {
      reportMismatch(
          path, FormatErrors.formatMismatch("the type " + tableField.type(), fileField.type()));
      return;
    }
    resolver.validateField(path, fileField, tableField);
    targets.putIfAbsent(
        fileField, new TargetColumn(tableField, getUsableMetrics(location, tableField)));
    tablePaths.put(location.filePath(), path);
    if (path.getNames().size() == 1) {
      countValidator.addTopLevelColumn(path, tableField);
    }
    Kind kind = fileField.type().kind();
    if (kind != tableField.type().kind()) {
      return;
    }
    if (kind == Kind.STRUCT) {
      matchFields(location, fileField.children(), tableField.children());
    } else if (kind == Kind.LIST || kind == Kind.MAP) {
      for (int i = 0; i < fileField.children().size(); i++) {
        SchemaField fileChild = fileField.children().get(i);
        SchemaField tableChild = tableField.children().get(i);
        ColumnPath childPath = path.child(fileChild.name());
        resolver.validateCollectionChild(childPath, fileChild, tableChild);
        matchField(
            new FieldLocation(location.filePath().child(fileChild.name()), childPath, true),
            fileChild,
            tableChild);
      }
    }
  }

  /** Returns the manifest's metrics, without the counts and bounds that cannot be validated. */
  private ManifestColumnMetrics getUsableMetrics(FieldLocation location, SchemaField tableField) {
    ManifestColumnMetrics metrics = context.getManifest().getColumnMetrics(tableField);
    if (location.isRepeated()) {
      // Writers count the entries of lists and maps differently, and no reader uses the counts.
      metrics = ManifestColumnMetrics.of(null, metrics.lowerBound(), metrics.upperBound());
    }
    // Iceberg compares UUIDs as signed integers in some code paths, and as bytes in others.
    if (tableField.type().equals(ColumnType.UUID)) {
      return metrics.withoutBounds();
    }
    Literal lowerBound = metrics.lowerBound();
    Literal upperBound = metrics.upperBound();
    if (lowerBound == null || upperBound == null || !lowerBound.isGreaterThan(upperBound)) {
      return metrics;
    }
    if (context.includesLevel(Level.DEFAULT)) {
      context.addTableFinding(
          Finding.inColumn(
              Code.STATISTICS_MISMATCH,
              location.reportedPath(),
              "manifest lower_bounds is greater than upper_bounds for field id "
                  + tableField.id()));
    }
    return metrics.withoutBounds();
  }

  private void reportMismatch(ColumnPath path, String message) {
    context.addTableFinding(Finding.inColumn(Code.SCHEMA_MISMATCH, path, message));
  }
}
