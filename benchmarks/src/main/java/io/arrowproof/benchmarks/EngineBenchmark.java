package io.arrowproof.benchmarks;

import io.arrowproof.engine.BatchValidator;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.Validator;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Validates the one batch of an IPC stream, which bench_engine.py also passes to pyarrow. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init")
public class EngineBenchmark {
  @Param("")
  public String file;

  private BufferAllocator allocator;
  private ArrowStreamReader reader;
  private VectorSchemaRoot root;
  private ArrowRecordBatch batch;
  private BatchValidator validator;

  @Setup
  public void loadBatch() throws IOException {
    allocator = new RootAllocator();
    reader = new ArrowStreamReader(new FileInputStream(file).getChannel(), allocator);
    reader.loadNextBatch();
    root = reader.getVectorSchemaRoot();
    batch = new VectorUnloader(root).getRecordBatch();
    validator = Validator.at(Level.FULL).forSchema(root.getSchema());
    if (validateWithEngine().isValid()
        == Path.of(file).getFileName().toString().contains("invalid")) {
      throw new IllegalStateException(
          "Unexpected result for " + file + ": " + validateWithEngine());
    }
  }

  @Benchmark
  public Report validateWithEngine() {
    return validator.validate(batch, reader);
  }

  /** Throws for the types that it does not support, which the table shows as a dash. */
  @Benchmark
  public void validateWithArrowJava() {
    ValueVectorUtility.validateFull(root);
  }

  @TearDown
  public void close() throws IOException {
    batch.close();
    reader.close();
    allocator.close();
  }
}
