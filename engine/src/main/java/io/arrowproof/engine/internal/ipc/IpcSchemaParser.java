package io.arrowproof.engine.internal.ipc;

import com.google.flatbuffers.Table;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.PhysicalType;
import io.arrowproof.engine.internal.array.VariantFields;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.DictionaryEncoding;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Interval;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Null;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.jspecify.annotations.Nullable;

/** Converts a schema's verified FlatBuffers tables to fields. */
final class IpcSchemaParser {
  /**
   * The maximum ratio of parsed size to metadata size. Only tables referenced many times exceed it.
   */
  private static final int MAX_EXPANSION_RATIO = 16;

  private static final int FIELD_OVERHEAD_BYTES = 128;
  private static final int MAX_TYPE_ID_COUNT = 129;

  private final Map<Long, ArrowField> dictionaries = new LinkedHashMap<>();
  private final List<String> path = new ArrayList<>();
  private long remainingBytes;

  private IpcSchemaParser(long metadataBytes) {
    remainingBytes = MAX_EXPANSION_RATIO * metadataBytes + (1 << 20);
  }

  static IpcSchema parseSchema(Schema schema) {
    if (schema.fieldsVector() == null) {
      throw IpcMetadata.createCorruptionError("a list of fields in the schema", "none");
    }
    if (schema.endianness() != Endianness.Little && schema.endianness() != Endianness.Big) {
      throw IpcMetadata.createCorruptionError(
          "a little- or big-endian schema", "endianness " + schema.endianness());
    }
    IpcSchemaParser parser = new IpcSchemaParser(schema.getByteBuffer().limit());
    List<ArrowField> fields = new ArrayList<>();
    for (int i = 0; i < schema.fieldsLength(); i++) {
      fields.add(parser.parseField(schema.fields(i)));
    }
    Map<Long, ArrowField> namedDictionaries = new LinkedHashMap<>();
    fields.forEach(arrowField -> parser.assignDictionaryPaths(arrowField, namedDictionaries));
    return new IpcSchema(fields, namedDictionaries, schema.endianness() == Endianness.Big);
  }

  private ArrowField parseField(Field field) {
    String fieldName = IpcMetadata.decodeString(field.nameAsByteBuffer());
    addParsedBytes(FIELD_OVERHEAD_BYTES + fieldName.length());
    List<ArrowField> children = new ArrayList<>();
    for (int i = 0; i < field.childrenLength(); i++) {
      children.add(parseField(field.children(i)));
    }
    DictionaryEncoding encoding = field.dictionary();
    if (encoding == null) {
      return ArrowField.of(fieldName, field.nullable(), parseType(field), children);
    }
    ArrowField valueField = ArrowField.of("", true, parseType(field), children);
    ArrowField existing = dictionaries.putIfAbsent(encoding.id(), valueField);
    if (existing != null && !existing.hasSameStorageType(valueField)) {
      throw IpcMetadata.createCorruptionError(
          "one value type for dictionary " + encoding.id(), "two");
    }
    Int indexType = encoding.indexType();
    return ArrowField.ofDictionary(
        fieldName,
        field.nullable(),
        indexType == null
            ? PhysicalType.ofSignedInteger(Integer.SIZE)
            : parseIntegerType(indexType),
        encoding.id());
  }

  /** Assigns to each dictionary the path of the first column that references it. */
  private void assignDictionaryPaths(
      ArrowField arrowField, Map<Long, ArrowField> namedDictionaries) {
    int parentDepth = path.size();
    path.addAll(arrowField.path().getNames());
    List<ArrowField> children = arrowField.children();
    ArrowField valueField =
        arrowField.isDictionaryEncoded() ? dictionaries.remove(arrowField.dictionaryId()) : null;
    if (valueField != null) {
      addParsedBytes(path.size() + path.stream().mapToLong(String::length).sum());
      namedDictionaries.put(arrowField.dictionaryId(), valueField.withPath(ColumnPath.of(path)));
      children = valueField.children();
    }
    children.forEach(child -> assignDictionaryPaths(child, namedDictionaries));
    path.subList(parentDepth, path.size()).clear();
  }

  private void addParsedBytes(long byteCount) {
    remainingBytes -= byteCount;
    if (remainingBytes < 0) {
      throw createSchemaSizeError();
    }
  }

  static InvalidDataException createSchemaSizeError() {
    return new InvalidDataException(
        Code.LIMIT_EXCEEDED,
        "expected a schema that expands to at most "
            + MAX_EXPANSION_RATIO
            + " times its metadata size but found a larger expansion");
  }

  private PhysicalType parseType(Field field) {
    readTypeTable(field, new Null());
    return switch (field.typeType()) {
      case Type.Null -> PhysicalType.NULL;
      case Type.Bool -> PhysicalType.BOOLEAN;
      case Type.Int -> parseIntegerType(readTypeTable(field, new Int()));
      case Type.FloatingPoint ->
          PhysicalType.ofFloatingPoint(readTypeTable(field, new FloatingPoint()).precision());
      case Type.Decimal -> {
        Decimal decimal = readTypeTable(field, new Decimal());
        yield PhysicalType.ofDecimal(decimal.bitWidth(), decimal.precision(), decimal.scale());
      }
      case Type.Date -> PhysicalType.ofDate(readTypeTable(field, new Date()).unit());
      case Type.Time -> {
        Time time = readTypeTable(field, new Time());
        yield PhysicalType.ofTime(time.unit(), time.bitWidth());
      }
      case Type.Timestamp -> {
        Timestamp timestamp = readTypeTable(field, new Timestamp());
        String zone = IpcMetadata.decodeString(timestamp.timezoneAsByteBuffer());
        addParsedBytes(zone.length());
        yield PhysicalType.ofTimestamp(timestamp.unit(), zone);
      }
      case Type.Duration -> PhysicalType.ofDuration(readTypeTable(field, new Duration()).unit());
      case Type.Interval -> PhysicalType.ofInterval(readTypeTable(field, new Interval()).unit());
      case Type.FixedSizeBinary ->
          PhysicalType.ofFixedSizeBinary(readTypeTable(field, new FixedSizeBinary()).byteWidth());
      case Type.Binary -> PhysicalType.BINARY;
      case Type.LargeBinary -> PhysicalType.LARGE_BINARY;
      case Type.BinaryView -> PhysicalType.BINARY_VIEW;
      case Type.Utf8 -> PhysicalType.STRING;
      case Type.LargeUtf8 -> PhysicalType.LARGE_STRING;
      case Type.Utf8View -> PhysicalType.STRING_VIEW;
      case Type.List -> PhysicalType.LIST;
      case Type.LargeList -> PhysicalType.LARGE_LIST;
      case Type.ListView -> PhysicalType.LIST_VIEW;
      case Type.LargeListView -> PhysicalType.LARGE_LIST_VIEW;
      case Type.FixedSizeList ->
          PhysicalType.ofFixedSizeList(readTypeTable(field, new FixedSizeList()).listSize());
      case Type.Map -> PhysicalType.MAP;
      case Type.Struct_ -> isVariant(field) ? PhysicalType.VARIANT : PhysicalType.STRUCT;
      case Type.RunEndEncoded -> PhysicalType.RUN_END;
      case Type.Union -> parseUnionType(readTypeTable(field, new Union()), field.childrenLength());
      case Type.NONE -> throw IpcMetadata.createCorruptionError("a type for each field", "none");
      default ->
          throw new InvalidDataException(
              Code.UNSUPPORTED, "expected a known Arrow type but found type " + field.typeType());
    };
  }

  private boolean isVariant(Field struct) {
    for (int i = 0; i < struct.childrenLength(); i++) {
      Field child = struct.children(i);
      if (isEqual(child.nameAsByteBuffer(), VariantFields.METADATA)
          && hasMetadata(child, VariantFields.SPARK_MARKER_KEY, "true")) {
        return true;
      }
    }
    return hasMetadata(struct, VariantFields.EXTENSION_NAME_KEY, VariantFields.EXTENSION_NAME);
  }

  private boolean hasMetadata(Field field, String key, String value) {
    addParsedBytes(field.customMetadataLength());
    for (int i = 0; i < field.customMetadataLength(); i++) {
      KeyValue entry = field.customMetadata(i);
      if (isEqual(entry.keyAsByteBuffer(), key)) {
        return isEqual(entry.valueAsByteBuffer(), value);
      }
    }
    return false;
  }

  /** Compares bytes, since custom metadata need not be UTF-8. */
  private static boolean isEqual(@Nullable ByteBuffer bytes, String text) {
    return ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)).equals(bytes);
  }

  private static PhysicalType parseIntegerType(Int type) {
    return type.isSigned()
        ? PhysicalType.ofSignedInteger(type.bitWidth())
        : PhysicalType.ofUnsignedInteger(type.bitWidth());
  }

  private static PhysicalType parseUnionType(Union union, int childCount) {
    if (union.typeIdsVector() != null && union.typeIdsLength() == 0 && childCount > 0) {
      throw IpcMetadata.createCorruptionError(
          "a type id for each child of a union", "an empty list");
    }
    int typeIdCount = Math.min(MAX_TYPE_ID_COUNT, union.typeIdsLength());
    return PhysicalType.ofUnion(
        union.mode(), IntStream.range(0, typeIdCount).mapToObj(union::typeIds).toList());
  }

  private static <T extends Table> T readTypeTable(Field field, T table) {
    if (field.type(table) == null) {
      throw IpcMetadata.createCorruptionError("a type for each field", "none");
    }
    return table;
  }
}
