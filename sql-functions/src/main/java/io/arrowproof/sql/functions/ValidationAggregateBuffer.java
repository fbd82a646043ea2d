package io.arrowproof.sql.functions;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The buffer of {@link ValidateArrow}: a row count, and a counter per column path and code. */
final class ValidationAggregateBuffer {
  private static final StructType FINDING_TYPE =
      new StructType()
          .add("code", DataTypes.StringType, false)
          .add("column_path", DataTypes.StringType, false)
          .add("bad_rows", DataTypes.LongType, false)
          .add("message", DataTypes.StringType, false);
  static final StructType REPORT_TYPE =
      new StructType()
          .add("valid", DataTypes.BooleanType, false)
          .add("row_count", DataTypes.LongType, false)
          .add("findings", new ArrayType(FINDING_TYPE, false), false);

  private final Map<Map.Entry<Code, String>, FindingCount> findings = new LinkedHashMap<>();
  private long rowCount;

  /** Adds one row, whose {@link ArrowFindings} result is {@code rowFindings}. */
  void addRow(ArrayData rowFindings) {
    rowCount++;
    int findingCount = rowFindings.numElements();
    if (findingCount == 1) {
      addFinding(ArrowFindings.readFinding(rowFindings, 0));
    } else if (findingCount > 1) {
      // Columns can have the same name, as in a join. The row is counted once per name.
      Set<Map.Entry<Code, String>> distinctKeys = new HashSet<>();
      for (int i = 0; i < findingCount; i++) {
        FindingCount finding = ArrowFindings.readFinding(rowFindings, i);
        if (distinctKeys.add(finding.getKey())) {
          addFinding(finding);
        }
      }
    }
  }

  /** Adds {@code addedRowCount} rows and their findings. */
  void addRows(long addedRowCount, List<Finding> addedFindings) {
    rowCount += addedRowCount;
    addedFindings.forEach(finding -> addFinding(FindingCount.of(finding)));
  }

  void mergeBuffer(ValidationAggregateBuffer otherBuffer) {
    rowCount += otherBuffer.rowCount;
    otherBuffer.findings.values().forEach(this::addFinding);
  }

  /** Returns a {@link #REPORT_TYPE} row, sorted to be independent of task completion order. */
  InternalRow toReport() {
    Object[] sortedFindings =
        findings.values().stream()
            .sorted(
                Comparator.comparing(FindingCount::columnPath).thenComparing(FindingCount::code))
            .map(ValidationAggregateBuffer::toRow)
            .toArray();
    return new GenericInternalRow(
        new Object[] {findings.isEmpty(), rowCount, new GenericArrayData(sortedFindings)});
  }

  /** Serializes the buffer. Streaming checkpoints store these bytes: do not change the format. */
  byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeLong(rowCount);
      out.writeInt(findings.size());
      for (FindingCount finding : findings.values()) {
        out.writeUTF(finding.code().name());
        // A path can be an expression's SQL text, which may exceed writeUTF's 64 KiB limit.
        byte[] path = finding.columnPath().getBytes(StandardCharsets.UTF_8);
        out.writeInt(path.length);
        out.write(path);
        out.writeLong(finding.invalidRowCount());
        out.writeUTF(finding.message());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Deserializes a buffer, and replaces each path that is a key of {@code quotedPaths}. */
  static ValidationAggregateBuffer fromBytes(byte[] bytes, Map<String, String> quotedPaths) {
    ValidationAggregateBuffer buffer = new ValidationAggregateBuffer();
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      buffer.rowCount = in.readLong();
      for (int remainingCount = in.readInt(); remainingCount > 0; remainingCount--) {
        Code code = Code.valueOf(in.readUTF());
        String path = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
        buffer.addFinding(
            new FindingCount(
                code, quotedPaths.getOrDefault(path, path), in.readLong(), in.readUTF()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return buffer;
  }

  private static InternalRow toRow(FindingCount finding) {
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(finding.code().toString()),
          UTF8String.fromString(finding.columnPath()),
          finding.invalidRowCount(),
          UTF8String.fromString(finding.message())
        });
  }

  private void addFinding(FindingCount finding) {
    findings.merge(finding.getKey(), finding, FindingCount::addRows);
  }
}
