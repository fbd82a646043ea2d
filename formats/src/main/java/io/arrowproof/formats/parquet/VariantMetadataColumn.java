package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.VariantValidator;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Validates the {@code metadata} leaf of a variant, and retains it for one row group, because the
 * {@code value} leaves are decoded later. Equal metadata is stored and validated once.
 */
final class VariantMetadataColumn implements SlotVisitor {
  /**
   * One distinct metadata value.
   *
   * @param shreddedNames the variant's shredded field names that {@code bytes} contains
   */
  record Entry(
      ByteBuffer bytes,
      List<Finding> findings,
      boolean isDecodable,
      Set<ByteBuffer> shreddedNames) {}

  /** Consecutive slots with the same metadata; null if it is null or cannot be decoded. */
  private record Run(long firstSlot, @Nullable Entry entry) {}

  /** Iterates over the metadata in parallel with the slots of another leaf of the variant. */
  final class Reader {
    private long variantSlot = -1;
    private int runIndex = -1;

    /** Must be called for every slot. Returns null if there is no usable metadata. */
    @Nullable Entry advanceToSlot(LevelDecoder levels, int slot) {
      if (levels.getRepetitionLevel(slot) <= variantNode.repetitionLevel) {
        variantSlot++;
      }
      if (!isComplete || variantSlot >= slotCount) {
        return null;
      }
      if (runIndex + 1 < runs.size() && runs.get(runIndex + 1).firstSlot() == variantSlot) {
        runIndex++;
      }
      return runs.get(runIndex).entry();
    }
  }

  private final VariantColumnValidator validator;
  private final SchemaNode variantNode;
  private final Set<ByteBuffer> shreddedNames;
  private final Map<ByteBuffer, Entry> entries = new HashMap<>();
  private final List<Run> runs = new ArrayList<>();
  private @Nullable Entry previousEntry;
  private long slotCount;
  private long retainedByteCount;
  private boolean isComplete;

  VariantMetadataColumn(
      VariantColumnValidator validator, SchemaNode variantNode, Set<ByteBuffer> shreddedNames) {
    this.validator = validator;
    this.variantNode = variantNode;
    this.shreddedNames = shreddedNames;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Entries are interned.
  public void visitSlot(LevelDecoder levels, int slot, ValueBatch values, int valueIndex) {
    Entry entry = valueIndex == NO_VALUE ? null : internMetadata(values.getByteBuffer(valueIndex));
    if (entry != null && !entry.findings().isEmpty()) {
      validator.addFindings(levels.getRowOfSlot(slot), entry.findings());
    } else if (!levels.isPresent(slot)
        && levels.getDefinitionLevel(slot) >= variantNode.definitionLevel) {
      validator.reportInvalidRow(
          levels.getRowOfSlot(slot), "the metadata of a non-null variant is null");
    }
    // A null variant has no values, so it can extend the current run.
    boolean isNullVariant = levels.getDefinitionLevel(slot) < variantNode.definitionLevel;
    if (runs.isEmpty() || (!isNullVariant && entry != previousEntry)) {
      FileLimits.checkLimit(
          runs.size() + 1L,
          FileLimits.MAX_ENTRY_COUNT,
          "changes of variant metadata in a row group");
      runs.add(new Run(slotCount, entry != null && entry.isDecodable() ? entry : null));
      previousEntry = entry;
    }
    slotCount++;
  }

  @Override
  public void endChunk() {
    isComplete = true;
  }

  private Entry internMetadata(ByteBuffer bytes) {
    Entry entry =
        previousEntry != null && previousEntry.bytes().equals(bytes)
            ? previousEntry
            : entries.get(bytes);
    if (entry == null) {
      retainedByteCount += bytes.remaining();
      FileLimits.checkLimit(
          retainedByteCount,
          FileLimits.MAX_BLOCK_BYTES,
          "bytes of distinct variant metadata in a row group");
      ByteBuffer copiedBytes = ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
      List<Finding> findings = validator.getEncodingValidator().validateMetadata(copiedBytes);
      // A violation in the text of a field name does not prevent decoding.
      boolean isDecodable =
          findings.stream()
              .map(Finding::code)
              .noneMatch(code -> code == Code.INVALID_VARIANT || code == Code.OFFSET_OUT_OF_BOUNDS);
      entry =
          new Entry(
              copiedBytes,
              findings,
              isDecodable,
              isDecodable ? VariantValidator.findFieldNames(copiedBytes, shreddedNames) : Set.of());
      entries.put(copiedBytes, entry);
    }
    return entry;
  }
}
