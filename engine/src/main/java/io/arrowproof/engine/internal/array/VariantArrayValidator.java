package io.arrowproof.engine.internal.array;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.VariantValidator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Validates the variants of a struct array, shredded or not. The array must be safe to read. */
final class VariantArrayValidator {
  private static final long BASE_READ_LIMIT_BYTES = 1L << 30;
  private static final int MAX_REREAD_COUNT = 16;

  /** The number of bytes added to {@code bytesRead} for each visited slot. */
  private static final int SLOT_OVERHEAD_BYTES = 8;

  /**
   * A struct with a {@code value} field, a {@code typed_value} field or both.
   *
   * @param members the groups of a shredded object's fields, or of a shredded array's elements
   * @param shreddedNames the UTF-8 names of a shredded object's fields
   */
  private record ValueGroup(
      ArrowArray struct,
      @Nullable ArrowArray value,
      @Nullable ArrowArray typedValue,
      List<ValueGroup> members,
      Set<ByteBuffer> shreddedNames) {

    static ValueGroup of(ArrowArray struct) {
      ArrowArray typedValue = findChild(struct, VariantFields.TYPED_VALUE);
      List<ArrowArray> members =
          typedValue != null && VariantFields.hasValueGroups(typedValue.field())
              ? typedValue.children()
              : List.of();
      return new ValueGroup(
          struct,
          findChild(struct, VariantFields.VALUE),
          typedValue,
          members.stream().map(ValueGroup::of).toList(),
          members.stream()
              .map(member -> ByteBuffer.wrap(member.field().getName().getBytes(UTF_8)))
              .collect(toSet()));
    }

    boolean hasDictionary() {
      return (value != null && isDictionaryEncoded(value))
          || members.stream().anyMatch(ValueGroup::hasDictionary);
    }
  }

  private final ArrowArray array;
  private final ArrowArray metadataArray;
  private final ValueGroup root;
  private final VariantValidator validator;

  /** Views, list views and runs can reference the same bytes from any number of rows. */
  private final long readLimitBytes;

  private long bytesRead;

  // Adjacent rows often share their metadata, which is then copied and validated once.
  private @Nullable MemoryRange metadataRange;
  private ByteBuffer metadata = ByteBuffer.allocate(0);
  private List<Finding> metadataFindings = List.of();

  VariantArrayValidator(ArrowArray array, Level level) {
    this.array = array;
    this.metadataArray = array.getChild(array.field().indexOfChild(VariantFields.METADATA));
    this.root = ValueGroup.of(array);
    this.validator = new VariantValidator(CheckTable.getStringConstraints(level));
    this.readLimitBytes = BASE_READ_LIMIT_BYTES + MAX_REREAD_COUNT * array.sumBufferSizes();
  }

  void validateVariants(List<ArrayViolation> violations) {
    if (isDictionaryEncoded(metadataArray) || root.hasDictionary()) {
      violations.add(
          ArrayViolation.of(
              Code.UNSUPPORTED,
              "expected binary metadata and value fields in a variant but found a dictionary"));
      return;
    }
    InvalidSlotCollector invalidSlots = new InvalidSlotCollector();
    for (long slot = 0; slot < array.length() && bytesRead <= readLimitBytes; slot++) {
      if (!array.isNull(slot)) {
        for (Finding finding : validateSlot(slot)) {
          invalidSlots.add(slot, finding.code());
        }
      }
    }
    if (bytesRead > readLimitBytes) {
      violations.add(
          ArrayViolation.of(
              Code.LIMIT_EXCEEDED,
              "expected variants that reference at most "
                  + readLimitBytes
                  + " bytes but found more"));
      return;
    }
    // Under a null parent, writers store a non-null struct of two empty values.
    List<ArrayViolation> slotViolations = new ArrayList<>();
    invalidSlots.reportViolations(slotViolations, this::formatMessage);
    for (ArrayViolation violation : slotViolations) {
      violations.add(
          violation.withReferenceRequired().withHint(VariantValidator.getHint(violation.code())));
    }
  }

  private String formatMessage(Code code, long slot) {
    bytesRead = 0;
    return validateSlot(slot).stream()
        .filter(finding -> finding.code() == code)
        .findFirst()
        .orElseThrow()
        .message();
  }

  private List<Finding> validateSlot(long slot) {
    List<Finding> findings = new ArrayList<>(0);
    MemoryRange range = findBytes(metadataArray, slot);
    if (range == null) {
      addNullFinding(metadataArray, findings);
      return findings;
    }
    if (!range.equals(metadataRange)) {
      metadataRange = range;
      metadata = copyToHeap(range);
      metadataFindings = validator.validateMetadata(metadata);
    }
    findings.addAll(metadataFindings);
    if (findings.stream().noneMatch(finding -> VariantValidator.isEncodingError(finding.code()))) {
      ArrowArray value = root.value();
      if (root.typedValue() == null && value != null && findBytes(value, slot) == null) {
        addNullFinding(value, findings);
      }
      validateGroup(root, slot, findings);
    }
    return findings;
  }

  /** A null in a non-nullable child is already reported as {@code null_in_required}. */
  private static void addNullFinding(ArrowArray child, List<Finding> findings) {
    if (child.field().nullable()) {
      String message = "expected the " + child.field().getName() + " of a variant but found a null";
      findings.add(Finding.of(Code.INVALID_VARIANT, message));
    }
  }

  private void validateGroup(ValueGroup group, long slot, List<Finding> findings) {
    bytesRead += SLOT_OVERHEAD_BYTES;
    if (group.struct().isNull(slot)) {
      return;
    }
    MemoryRange value = group.value() == null ? null : findBytes(group.value(), slot);
    ArrowArray typedValue = group.typedValue();
    if (typedValue == null || typedValue.getLayout() == Layout.NULL || isNull(typedValue, slot)) {
      if (value != null) {
        addNewFindings(validator.validateValue(metadata, copyToHeap(value)), findings);
      }
    } else if (typedValue.getLayout() == Layout.STRUCT) {
      if (value != null) {
        addNewFindings(
            validator.validateUnshreddedFields(metadata, copyToHeap(value), group.shreddedNames()),
            findings);
      }
      group.members().forEach(member -> validateGroup(member, slot, findings));
    } else if (value != null) {
      String message = "expected either value or typed_value in a variant but found both";
      addNewFindings(List.of(Finding.of(Code.INVALID_VARIANT, message)), findings);
    } else if (!group.members().isEmpty()) {
      long start = typedValue.getInteger(0, slot);
      long elementCount =
          typedValue.getLayout() == Layout.LIST
              ? typedValue.getValueLength(slot)
              : typedValue.getInteger(1, slot);
      for (long i = 0; i < elementCount && bytesRead <= readLimitBytes; i++) {
        validateGroup(group.members().get(0), start + i, findings);
      }
    }
  }

  private static void addNewFindings(List<Finding> newFindings, List<Finding> findings) {
    for (Finding finding : newFindings) {
      if (findings.stream().noneMatch(existing -> existing.code() == finding.code())) {
        findings.add(finding);
      }
    }
  }

  private ByteBuffer copyToHeap(MemoryRange range) {
    bytesRead += range.size();
    return ByteBuffer.wrap(range.copyToHeap());
  }

  private static boolean isNull(ArrowArray values, long slot) {
    return values.getLayout() == Layout.RUN_END
        ? values.getChild(1).isNull(findRunIndex(values, slot))
        : values.isNull(slot);
  }

  /** Returns the bytes at {@code slot} of a binary array, which may be run-end encoded, or null. */
  private static @Nullable MemoryRange findBytes(ArrowArray values, long slot) {
    if (values.getLayout() == Layout.RUN_END) {
      return findBytes(values.getChild(1), findRunIndex(values, slot));
    }
    return values.isNull(slot) ? null : values.getValueBytes(slot);
  }

  private static long findRunIndex(ArrowArray runEndEncoded, long slot) {
    return ArrayContentValidator.createMapping(runEndEncoded, 1).getChildStart(slot);
  }

  private static boolean isDictionaryEncoded(ArrowArray values) {
    return values.field().isDictionaryEncoded()
        || (values.getLayout() == Layout.RUN_END && isDictionaryEncoded(values.getChild(1)));
  }

  private static @Nullable ArrowArray findChild(ArrowArray struct, String childName) {
    int index = struct.field().indexOfChild(childName);
    return index < 0 ? null : struct.getChild(index);
  }
}
