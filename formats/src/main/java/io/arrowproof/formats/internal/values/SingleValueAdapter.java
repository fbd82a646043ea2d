package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.internal.array.SlotPredicate;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import java.util.Arrays;
import java.util.List;

/** Adapts a {@link BatchPredicate} so that the engine can apply it to each Arrow slot. */
public final class SingleValueAdapter implements SlotPredicate {
  private final BatchPredicate predicate;
  private final ValueBatch values = new ValueBatch();

  private SingleValueAdapter(BatchPredicate predicate, ValueRepresentation representation) {
    this.predicate = predicate;
    values.ensureCapacity(representation, 1);
    values.valueCount = 1;
  }

  /**
   * Returns the predicates for reading {@code fileType} as {@code tableType}; empty if the engine's
   * validation of {@code fileType} implies them.
   */
  public static List<SlotPredicate> createNarrowingPredicates(
      FileAuditContext context, ColumnType fileType, ColumnType tableType) {
    boolean canExceedTableType =
        switch (fileType.kind()) {
          case INTEGER, UNSIGNED, DECIMAL, BINARY -> !fileType.equals(tableType);
          case STRING -> tableType.size() > 0;
          default -> false;
        };
    if (!canExceedTableType) {
      return List.of();
    }
    ValueRepresentation representation = ValueRepresentation.of(fileType);
    return ColumnPredicates.of(fileType, tableType, representation, context.getScope().level())
        .stream()
        .<SlotPredicate>map(predicate -> new SingleValueAdapter(predicate, representation))
        .toList();
  }

  @Override
  public Code getCode() {
    return predicate.code();
  }

  @Override
  public boolean testValue(long value) {
    values.longs[0] = value;
    return predicate.findFirstViolation(values, 0, 1) == 1;
  }

  @Override
  public boolean testValue(byte[] value) {
    values.bytes = Arrays.copyOf(value, value.length + ByteArrays.PADDING);
    values.lengths[0] = value.length;
    return predicate.findFirstViolation(values, 0, 1) == 1;
  }

  @Override
  public String getMessage() {
    return predicate.describeViolation(values, 0);
  }
}
