package org.apache.spark.sql.execution.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Validator;
import io.arrowproof.exchange.ExchangeGuard;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.junit.jupiter.api.Test;

/**
 * Simulates a Python runner of a later Spark, with an allocator name that the guard does not
 * recognize.
 */
class UnknownExchangeTest {
  @Test
  void validatesAnExchangeWithAnUnknownAllocator() {
    ExchangeGuard.enableGuard();
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector city = new VarCharVector("city", allocator)) {
      city.setSafe(0, "École".getBytes(ISO_8859_1));
      city.setValueCount(1);
      VectorSchemaRoot outbound = VectorSchemaRoot.of(city);
      try (VectorSchemaRoot inbound = VectorSchemaRoot.create(outbound.getSchema(), allocator)) {
        // A value error is accepted in a UDF's input.
        try (ArrowRecordBatch batch = new VectorUnloader(outbound).getRecordBatch()) {
          Validator.at(Level.DEFAULT).load(inbound, batch);
          assertThat(inbound.getRowCount()).as("loaded by other code").isEqualTo(1);
        }
        ArrowRecordBatch batch = new VectorUnloader(outbound).getRecordBatch();
        assertThatThrownBy(() -> new VectorLoader(inbound).load(batch))
            .isInstanceOf(InvalidDataException.class)
            .hasMessageContaining("[invalid_utf8] " + getClass().getName() + ": column city");
      }
    } finally {
      ExchangeGuard.disableGuard();
    }
  }
}
