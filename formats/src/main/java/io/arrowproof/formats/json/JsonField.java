package io.arrowproof.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.records.ColumnValidator;
import io.arrowproof.formats.internal.records.RecordScan;
import io.arrowproof.formats.internal.records.ValueSyntax;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table's field at any depth, and the state of one scan for it. */
final class JsonField {
  private static final long LOWER_CASE_BITS = 0x2020202020202020L;

  final String name;
  final ColumnType.Kind kind;
  final ColumnValidator validator;

  /** The syntax of a JSON string in this field. */
  final ValueSyntax stringSyntax;

  /** The syntax of a JSON number, which no locale affects. */
  final ValueSyntax numberSyntax;

  final boolean isNullable;
  final boolean isUnrestricted;

  /** Whether an object must contain this field's key. */
  final boolean isKeyRequired;

  final JsonField[] children;
  final int requiredKeyCount;

  /** The name in UTF-8, followed by a closing quote. */
  private final byte[] keyBytes;

  private final long keyPrefix;
  private final long keyPrefixMask;
  private final boolean isSuppliedExternally;
  private final Map<String, JsonField> childrenByName = new HashMap<>();
  private final Map<String, JsonField> childrenIgnoringCase =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** An open-addressing table of the children, by {@link #hashIgnoringCase}. */
  private final @Nullable JsonField[] childTable;

  private final int keyHash;

  /** The id of the last object that contained this field's key; 0 if none did. */
  long lastObjectId;

  /** The sibling whose key last followed this field's. */
  @Nullable JsonField predictedNextSibling;

  /** The child whose key was last the first in an object of this struct. */
  @Nullable JsonField predictedFirstChild;

  /** Whether an object of this struct had a key that is not a field. */
  boolean hasUnknownKey;

  private long objectCount;

  JsonField(SchemaField field, ColumnPath path, RecordScan scan) {
    name = field.name();
    kind = field.type().kind();
    validator = new ColumnValidator(field, path, scan);
    stringSyntax = validator.getSyntax();
    numberSyntax = new ValueSyntax(field.type(), ReaderOptions.DEFAULTS);
    // A JSON null in a variant column is a variant null, not a SQL null.
    isNullable = !field.required() || kind == ColumnType.Kind.VARIANT;
    isUnrestricted = stringSyntax.isUnrestricted() && kind != ColumnType.Kind.BINARY;
    isSuppliedExternally = field.suppliedExternally();
    isKeyRequired = field.required() && !isSuppliedExternally;

    // A name that needs escaping gets a key that matches no input, so it takes the slow path.
    boolean needsEscaping =
        name.chars().anyMatch(codeUnit -> codeUnit < ' ' || codeUnit == '"' || codeUnit == '\\');
    keyBytes = needsEscaping ? new byte[] {'\n', '\n', (byte) 0xFF} : (name + '"').getBytes(UTF_8);
    byte[] paddedKey = Arrays.copyOf(keyBytes, keyBytes.length + Long.BYTES);
    keyPrefixMask = getByteMask(keyBytes.length);
    keyPrefix = ByteArrays.getLong(paddedKey, 0) & keyPrefixMask;
    keyHash = hashIgnoringCase(paddedKey, 0, keyBytes.length - 1);

    children =
        field.children().stream()
            .map(child -> new JsonField(child, path.child(child.name()), scan))
            .toArray(JsonField[]::new);
    requiredKeyCount = (int) Arrays.stream(children).filter(child -> child.isKeyRequired).count();
    childTable = new JsonField[4 * Integer.highestOneBit(children.length + 1)];
    for (JsonField child : children) {
      childrenByName.put(child.name, child);
      childrenIgnoringCase.put(child.name, child);
      int bucket = child.keyHash & (childTable.length - 1);
      while (childTable[bucket] != null) {
        bucket = (bucket + 1) & (childTable.length - 1);
      }
      childTable[bucket] = child;
    }
  }

  /** Returns the struct of a table's {@code columns}, or null if there is no table. */
  static @Nullable JsonField createRoot(List<SchemaField> columns, RecordScan scan) {
    return columns.isEmpty()
        ? null
        : new JsonField(SchemaField.ofStruct("", columns), ColumnPath.ROOT, scan);
  }

  /** Returns a new positive id for an object of this struct. */
  long startObject() {
    return ++objectCount;
  }

  /** Returns the index after the closing quote if this field's key is at {@code start}, or -1. */
  int matchKey(byte[] bytes, int start) {
    int end = start + keyBytes.length;
    return (ByteArrays.getLong(bytes, start) & keyPrefixMask) == keyPrefix
            && (keyBytes.length <= Long.BYTES
                || (end <= bytes.length
                    && Arrays.equals(bytes, start, end, keyBytes, 0, keyBytes.length)))
        ? end
        : -1;
  }

  /** Returns a child whose name may equal the key in [start, end) if ASCII case is ignored. */
  @Nullable JsonField findChildByHash(byte[] bytes, int start, int end) {
    int hash = hashIgnoringCase(bytes, start, end);
    int bucket = hash & (childTable.length - 1);
    JsonField child = childTable[bucket];
    while (child != null && child.keyHash != hash) {
      bucket = (bucket + 1) & (childTable.length - 1);
      child = childTable[bucket];
    }
    return child;
  }

  @Nullable JsonField findChild(String key) {
    return childrenByName.get(key);
  }

  @Nullable JsonField findChildIgnoringCase(String key) {
    return childrenIgnoringCase.get(key);
  }

  /** Reports the fields that no object has, if the objects have other keys: a probable rename. */
  void reportAbsentKeys(RecordScan scan) {
    for (JsonField child : children) {
      if (hasUnknownKey && child.lastObjectId == 0 && !child.isSuppliedExternally) {
        scan.addFinding(
            Finding.inColumn(
                Code.HEADER_MISMATCH,
                child.validator.getPath(),
                "expected this key in at least one object but found only keys of other names"));
      }
      child.reportAbsentKeys(scan);
    }
  }

  private static int hashIgnoringCase(byte[] bytes, int start, int end) {
    long hash = (long) end - start;
    for (int index = start; index < end; index += Long.BYTES) {
      long word = (ByteArrays.getLong(bytes, index) | LOWER_CASE_BITS) & getByteMask(end - index);
      hash = (Long.rotateLeft(hash, 29) ^ word) * 0x9E3779B97F4A7C15L;
    }
    return (int) (((hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
  }

  private static long getByteMask(int byteCount) {
    return byteCount >= Long.BYTES ? -1 : (1L << (byteCount * Byte.SIZE)) - 1;
  }
}
