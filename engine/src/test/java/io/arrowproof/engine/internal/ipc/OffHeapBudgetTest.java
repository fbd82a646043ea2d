package io.arrowproof.engine.internal.ipc;

import static io.arrowproof.engine.BatchFixture.INT;
import static io.arrowproof.engine.BatchFixture.createField;
import static io.arrowproof.engine.BatchFixture.createSchema;
import static io.arrowproof.engine.BatchFixture.serializeStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.message.ArrowBodyCompression;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** The test JVM does not set MaxDirectMemorySize, so the limit is its maximum heap size. */
class OffHeapBudgetTest {
  private static final long LIMIT_BYTES = Runtime.getRuntime().maxMemory();

  @Test
  void rejectsABatchThatDecompressesBeyondTheLimitBeforeAllocating() throws IOException {
    Schema schema = createSchema(createField("v", INT));
    Validator validator = Validator.at(Level.FULL);
    try (BufferAllocator allocator = new RootAllocator(16 << 20);
        ArrowBuf values = allocator.buffer(1 << 20)) {
      values.setZero(0, 1 << 20).setLong(0, LIMIT_BYTES + 8);
      values.writerIndex(1 << 20);
      try (ArrowRecordBatch batch =
          new ArrowRecordBatch(
              1,
              List.of(new ArrowFieldNode(1, 0)),
              List.of(allocator.getEmpty(), values),
              new ArrowBodyCompression(CompressionType.ZSTD, BodyCompressionMethod.BUFFER))) {
        List<Finding> findings = validator.validate(schema, batch).findings();
        assertThat(findings).singleElement().returns(Code.LIMIT_EXCEEDED, Finding::code);
        assertThat(findings.get(0).hint()).contains("MaxDirectMemorySize");
        assertThat(validator.validate(IpcInput.of(serializeStream(schema, batch))).findings())
            .isEqualTo(findings);
        assertThatThrownBy(() -> validator.forSchema(schema).decompress(batch, allocator))
            .isInstanceOf(InvalidDataException.class);
      }
    }
  }

  @Test
  void blocksASecondLargeReservationUntilTheFirstIsReleased() throws InterruptedException {
    OffHeapBudget firstBudget = new OffHeapBudget();
    firstBudget.reserveBytes(LIMIT_BYTES);
    assertThatThrownBy(() -> firstBudget.reserveBytes(1)).isInstanceOf(InvalidDataException.class);
    Thread smallValidation = startReservation(1024);
    smallValidation.join();
    Thread largeValidation = startReservation(LIMIT_BYTES);
    while (largeValidation.isAlive() && largeValidation.getState() != Thread.State.WAITING) {
      Thread.onSpinWait();
    }
    assertThat(largeValidation.isAlive()).isTrue();
    firstBudget.releaseBytes(LIMIT_BYTES);
    largeValidation.join();
  }

  private static Thread startReservation(long byteCount) {
    Thread thread =
        new Thread(() -> {
          OffHeapBudget budget = new OffHeapBudget();
          budget.reserveBytes(byteCount);
          budget.releaseBytes(byteCount);
        });
    thread.start();
    return thread;
  }
}
