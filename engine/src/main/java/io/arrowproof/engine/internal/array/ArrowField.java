package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.InvalidDataException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A field of an Arrow schema, at any depth.
 *
 * @param path the names that this field appends to its parent's column path: usually one, and none
 *     for a map's entries or a run-end encoded array's values
 * @param dictionaryId used only if the layout is {@link Layout#DICTIONARY}
 * @param predicates additional constraints on the values, applied at {@code full} and above
 */
public record ArrowField(
    ColumnPath path,
    boolean nullable,
    PhysicalType type,
    List<ArrowField> children,
    long dictionaryId,
    List<SlotPredicate> predicates) {

  /** Four times the maximum depth that Arrow C++ reads. */
  private static final int MAX_DEPTH = 256;

  private static final ColumnPath ELEMENT = ColumnPath.of("element");
  private static final ColumnPath RUN_ENDS = ColumnPath.of("run_ends");
  static final ColumnPath KEY = ColumnPath.of("key");
  private static final ColumnPath VALUE = ColumnPath.of("value");

  /** Rejects a {@code depth}, counted from 1, at which recursion could overflow the stack. */
  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new InvalidDataException(
          Code.LIMIT_EXCEEDED,
          "expected a nesting depth of at most " + MAX_DEPTH + " but found " + depth + " or more");
    }
  }

  /** Creates a field. The children of lists and maps get standard names, since writers differ. */
  public static ArrowField of(
      String name, boolean nullable, PhysicalType type, List<ArrowField> children) {
    List<ArrowField> namedChildren =
        switch (type.getLayout()) {
          case LIST, LIST_VIEW, FIXED_LIST -> renameFields(children, ELEMENT);
          case RUN_END -> renameFields(children, RUN_ENDS, ColumnPath.ROOT);
          case MAP -> children.stream().map(ArrowField::toMapEntries).toList();
          default -> children;
        };
    return new ArrowField(ColumnPath.of(name), nullable, type, namedChildren, 0, List.of());
  }

  /** Creates a dictionary-encoded field. */
  public static ArrowField ofDictionary(
      String name, boolean nullable, PhysicalType indexType, long dictionaryId) {
    return new ArrowField(
        ColumnPath.of(name),
        nullable,
        indexType.toDictionaryIndexType(),
        List.of(),
        dictionaryId,
        List.of());
  }

  private ArrowField toMapEntries() {
    return withPath(ColumnPath.ROOT).withChildren(renameFields(children, KEY, VALUE));
  }

  private static List<ArrowField> renameFields(List<ArrowField> fields, ColumnPath... paths) {
    List<ArrowField> renamedFields = new ArrayList<>(fields);
    for (int i = 0; i < Math.min(paths.length, fields.size()); i++) {
      renamedFields.set(i, fields.get(i).withPath(paths[i]));
    }
    return renamedFields;
  }

  /** Returns the last name of {@link #path}, or an empty string if it has none. */
  public String getName() {
    return path.isRoot() ? "" : path.getNames().get(path.getNames().size() - 1);
  }

  /** Returns the index of the first child named {@code childName}, or -1. */
  int indexOfChild(String childName) {
    for (int i = 0; i < children.size(); i++) {
      if (children.get(i).getName().equals(childName)) {
        return i;
      }
    }
    return -1;
  }

  public ArrowField withPath(ColumnPath newPath) {
    return new ArrowField(newPath, nullable, type, children, dictionaryId, predicates);
  }

  public ArrowField toRequired() {
    return new ArrowField(path, false, type, children, dictionaryId, predicates);
  }

  public ArrowField withChildren(List<ArrowField> newChildren) {
    return new ArrowField(path, nullable, type, newChildren, dictionaryId, predicates);
  }

  /** Returns this integer, decimal, string or binary field with {@code newPredicates}. */
  public ArrowField withPredicates(List<SlotPredicate> newPredicates) {
    return new ArrowField(path, nullable, type, children, dictionaryId, newPredicates);
  }

  /** Whether arrays of this field and of {@code other} have the same buffers and children. */
  public boolean hasSameStorageType(ArrowField other) {
    return type.hasSameStorage(other.type)
        && children.size() == other.children.size()
        && IntStream.range(0, children.size())
            .allMatch(i -> children.get(i).hasSameStorageType(other.children.get(i)));
  }

  public boolean isDictionaryEncoded() {
    return getLayout() == Layout.DICTIONARY;
  }

  public Layout getLayout() {
    return type.getLayout();
  }
}
