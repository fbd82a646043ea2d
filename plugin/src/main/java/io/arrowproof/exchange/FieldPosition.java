package io.arrowproof.exchange;

import io.arrowproof.engine.ColumnPath;
import java.util.ArrayList;
import java.util.List;

/**
 * The position of a field in a batch.
 *
 * @param ordinals the field's ordinal at each depth
 * @param resolvedPath the path in the resolved schema, which the engine reports. Columns and struct
 *     fields are named by ordinal there, so it is unique regardless of the declared names
 * @param userPath the path to report, with the declared names and without Spark's row struct
 * @param isRead false in a trailing field that is not declared, which Spark never reads
 */
record FieldPosition(
    List<Integer> ordinals, ColumnPath resolvedPath, ColumnPath userPath, boolean isRead) {
  static final FieldPosition ROOT =
      new FieldPosition(List.of(), ColumnPath.ROOT, ColumnPath.ROOT, true);

  /** Returns the position of a column or struct field. */
  FieldPosition getField(int ordinal, String fieldName) {
    return getChild(ordinal, ColumnPath.of(Integer.toString(ordinal)), ColumnPath.of(fieldName));
  }

  /** Returns the position of a child with a fixed name, such as {@code element} or {@code key}. */
  FieldPosition getNamedChild(int ordinal, String fieldName) {
    return getChild(ordinal, ColumnPath.of(fieldName), ColumnPath.of(fieldName));
  }

  /** Returns the position of the struct column in which Spark encodes entire rows. */
  FieldPosition getRowStruct(int ordinal) {
    return getChild(ordinal, ColumnPath.of(Integer.toString(ordinal)), ColumnPath.ROOT);
  }

  /** Returns the position of a map's entries struct, which is not part of any path. */
  FieldPosition getMapEntries() {
    return getChild(0, ColumnPath.ROOT, ColumnPath.ROOT);
  }

  FieldPosition markUnread() {
    return new FieldPosition(ordinals, resolvedPath, userPath, false);
  }

  String getResolvedName() {
    return resolvedPath.getNames().get(resolvedPath.getNames().size() - 1);
  }

  private FieldPosition getChild(int ordinal, ColumnPath resolvedSuffix, ColumnPath userSuffix) {
    List<Integer> childOrdinals = new ArrayList<>(ordinals);
    childOrdinals.add(ordinal);
    return new FieldPosition(
        childOrdinals, resolvedPath.append(resolvedSuffix), userPath.append(userSuffix), isRead);
  }
}
