package io.arrowproof.formats.internal.audit;

import static java.util.stream.Collectors.groupingBy;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReadMode;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.TypeCompatibility;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Binds fields as Iceberg's readers do. A file with any field id is read by id. Otherwise the name
 * mapping assigns the ids. Without a mapping, a Parquet column's id is its 1-based position, and
 * ORC and Avro use the table's current names. Names are case-sensitive.
 */
final class IcebergFieldResolver implements FieldResolver {
  private enum Binding {
    FIELD_ID("field id"),
    NAME_MAPPING("name mapping"),
    POSITION("position"),
    NAME("exact name");

    private final String description;

    Binding(String description) {
      this.description = description;
    }
  }

  private static final String REINSERT_HINT =
      "Read the file with spark.read and insert its rows by name, in place of the file. A compaction would make the misread values permanent.";

  private final FileAuditContext context;
  private final boolean isImport;
  private final Binding binding;

  IcebergFieldResolver(FileAuditContext context, List<SchemaField> fileColumns) {
    this.context = context;
    this.isImport = context.getTable().readMode() == ReadMode.IMPORTED;
    if (hasIds(fileColumns)) {
      binding = Binding.FIELD_ID;
    } else if (context.getTable().columns().stream()
        .anyMatch(field -> !field.aliases().isEmpty())) {
      binding = Binding.NAME_MAPPING;
    } else {
      // An import creates the missing name mapping from the current names.
      binding =
          context.getFormat() == Format.PARQUET && !isImport ? Binding.POSITION : Binding.NAME;
    }
  }

  private static boolean hasIds(List<SchemaField> fields) {
    return fields.stream().anyMatch(field -> field.id() != null || hasIds(field.children()));
  }

  @Override
  public boolean allowsDisjointSchemas() {
    return binding == Binding.FIELD_ID && !isImport;
  }

  @Override
  public IdentityHashMap<SchemaField, SchemaField> resolveFields(
      ColumnPath parent, List<SchemaField> fileFields, List<SchemaField> tableFields) {
    Map<Object, List<SchemaField>> fileFieldsByKey = indexByKey(parent, fileFields);
    IdentityHashMap<SchemaField, SchemaField> bindings = new IdentityHashMap<>();
    for (SchemaField tableField : tableFields) {
      List<SchemaField> matches =
          getKeys(tableField).stream()
              .flatMap(key -> fileFieldsByKey.getOrDefault(key, List.of()).stream())
              .toList();
      if (matches.size() > 1) {
        reportMismatch(
            parent.child(tableField.name()),
            "%d file columns match field id %d by %s"
                .formatted(matches.size(), tableField.id(), binding.description));
      } else if (matches.size() == 1) {
        bindings.put(tableField, matches.get(0));
      }
    }
    if (binding == Binding.FIELD_ID || binding == Binding.POSITION) {
      validateBoundNames(parent, tableFields, bindings);
    }
    if (bindings.size() < tableFields.size()) {
      validateUnboundFields(parent, fileFields, tableFields, bindings);
    }
    return bindings;
  }

  private Map<Object, List<SchemaField>> indexByKey(
      ColumnPath parent, List<SchemaField> fileFields) {
    Map<Object, List<SchemaField>> fieldsByKey = new HashMap<>();
    for (int index = 0; index < fileFields.size(); index++) {
      SchemaField field = fileFields.get(index);
      Object key =
          switch (binding) {
            case FIELD_ID -> field.id();
            // Only top-level columns get positional ids.
            case POSITION -> parent.isRoot() ? Integer.valueOf(index + 1) : null;
            case NAME_MAPPING, NAME -> field.name();
          };
      if (key != null) {
        fieldsByKey.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(field);
      }
    }
    return fieldsByKey;
  }

  private List<?> getKeys(SchemaField tableField) {
    return switch (binding) {
      case FIELD_ID, POSITION -> tableField.id() == null ? List.of() : List.of(tableField.id());
      case NAME_MAPPING -> tableField.aliases();
      case NAME -> List.of(tableField.name());
    };
  }

  /** Reports a binding whose field names differ without a rename in the table's history. */
  private void validateBoundNames(
      ColumnPath parent,
      List<SchemaField> tableFields,
      IdentityHashMap<SchemaField, SchemaField> bindings) {
    Map<String, List<SchemaField>> tableFieldsByName = groupByLowerCaseName(tableFields.stream());
    for (SchemaField tableField : tableFields) {
      SchemaField fileField = bindings.get(tableField);
      if (fileField == null || fileField.name().equals(tableField.name())) {
        continue;
      }
      List<SchemaField> sameNameFields =
          tableFieldsByName.getOrDefault(toLowerCase(fileField.name()), List.of()).stream()
              .filter(field -> !Objects.equals(field.id(), tableField.id()))
              .toList();
      boolean isKnownName =
          streamNames(tableField).anyMatch(fieldName -> isSameName(fieldName, fileField.name()));
      boolean hasHistory = !tableField.historicalNames().isEmpty();
      boolean isMisbound;
      if (isImport) {
        isMisbound = !isKnownName || !sameNameFields.isEmpty();
      } else if (binding == Binding.POSITION) {
        isMisbound = !isKnownName && (hasHistory || !sameNameFields.isEmpty());
      } else {
        // Old schemas can expire, so an unknown name can still result from a rename.
        isMisbound =
            !isKnownName && hasHistory && sameNameFields.stream().anyMatch(bindings::containsKey);
      }
      if (isMisbound) {
        reportMismatch(
            parent.child(tableField.name()),
            "Iceberg binds the file's column %s to this column (field id %d) by %s"
                .formatted(
                    SqlText.quoteName(fileField.name()), tableField.id(), binding.description));
      }
    }
  }

  /** Reports a table field that reads as null although the file has a column of its name. */
  private void validateUnboundFields(
      ColumnPath parent,
      List<SchemaField> fileFields,
      List<SchemaField> tableFields,
      IdentityHashMap<SchemaField, SchemaField> bindings) {
    Set<SchemaField> boundFields = Collections.newSetFromMap(new IdentityHashMap<>());
    boundFields.addAll(bindings.values());
    // In a table's own file, an unknown id belongs to a dropped column whose name may be reused.
    Map<String, List<SchemaField>> unreadFields =
        groupByLowerCaseName(
            fileFields.stream()
                .filter(field -> !boundFields.contains(field) && (isImport || field.id() == null)));
    for (SchemaField tableField : tableFields) {
      if (!bindings.containsKey(tableField) && !tableField.suppliedExternally()) {
        Stream.concat(Stream.of(tableField.name()), tableField.aliases().stream())
            .flatMap(
                fieldName -> unreadFields.getOrDefault(toLowerCase(fieldName), List.of()).stream())
            .findFirst()
            .ifPresent(fileField ->
                reportUnreadField(parent.child(tableField.name()), fileField, tableField));
      }
    }
  }

  @Override
  public void validateCollectionChild(
      ColumnPath path, SchemaField fileField, SchemaField tableField) {
    // Parquet and ORC projections select a primitive child by its own id.
    if (context.getFormat() == Format.AVRO
        || !tableField.children().isEmpty()
        || tableField.id() == null) {
      return;
    }
    boolean isSelected =
        switch (binding) {
          case FIELD_ID -> tableField.id().equals(fileField.id());
          case NAME_MAPPING -> tableField.aliases().contains(fileField.name());
          case POSITION, NAME -> true;
        };
    if (!isSelected) {
      reportUnreadField(path, fileField, tableField);
    }
  }

  @Override
  public void validateField(ColumnPath path, SchemaField fileField, SchemaField tableField) {
    if (TypeCompatibility.requiresUnsupportedIcebergConversion(
        fileField.type(), tableField.type())) {
      context.addTableFinding(
          Finding.inColumn(
              Code.SCHEMA_MISMATCH,
              path,
              TargetColumn.formatUnreadableMessage(fileField.type(), tableField.type())));
    }
  }

  private void reportUnreadField(ColumnPath path, SchemaField fileField, SchemaField tableField) {
    reportMismatch(
        path,
        "the file's column %s (%s) does not match field id %d by %s, so Iceberg would not read its values"
            .formatted(
                SqlText.quoteName(fileField.name()),
                fileField.id() == null ? "no field id" : "field id " + fileField.id(),
                tableField.id(),
                binding.description));
  }

  private void reportMismatch(ColumnPath path, String message) {
    context.addTableFinding(
        Finding.inColumn(Code.SCHEMA_MISMATCH, path, message).withHint(REINSERT_HINT));
  }

  private static Stream<String> streamNames(SchemaField field) {
    return Stream.of(List.of(field.name()), field.aliases(), field.historicalNames())
        .flatMap(List::stream);
  }

  private static boolean isSameName(String tableFieldName, String fileFieldName) {
    return tableFieldName.equalsIgnoreCase(fileFieldName)
        || toAvroName(tableFieldName).equalsIgnoreCase(fileFieldName);
  }

  /** Returns the name under which Iceberg writes a column to Avro and Parquet. */
  private static String toAvroName(String fieldName) {
    StringBuilder avroName = new StringBuilder();
    for (int index = 0; index < fieldName.length(); index++) {
      char character = fieldName.charAt(index);
      if (Character.isDigit(character)) {
        avroName.append(index == 0 ? "_" : "").append(character);
      } else if (Character.isLetter(character) || character == '_') {
        avroName.append(character);
      } else {
        avroName.append("_x").append(Integer.toHexString(character));
      }
    }
    return avroName.toString();
  }

  private static Map<String, List<SchemaField>> groupByLowerCaseName(Stream<SchemaField> fields) {
    return fields.collect(groupingBy(field -> toLowerCase(field.name())));
  }

  private static String toLowerCase(String fieldName) {
    return fieldName.toLowerCase(Locale.ROOT);
  }
}
