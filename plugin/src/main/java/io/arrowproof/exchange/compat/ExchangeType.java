package io.arrowproof.exchange.compat;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;

/** The kind and direction of an exchange in which Arrow batches enter or leave Spark. */
public enum ExchangeType {
  FROM_UDF("Python worker", "from Python to Spark"),
  TO_UDF("Python worker", "from Spark to Python"),
  FROM_STATE("transformWithState state", "from Python to Spark"),
  TO_STATE("transformWithState state", "from Spark to Python"),
  STREAMING_SOURCE("Python streaming source", "from Python to Spark"),
  CREATE_DATA_FRAME("createDataFrame", "from Python to Spark"),
  CONNECT_DATA("Connect createDataFrame", "from the client to Spark"),
  COLLECT("toPandas or toArrow", "from Spark to Python"),
  CONNECT_RESULT("Connect result", "from Spark to the client");

  private final String location;
  private final String direction;

  ExchangeType(String location, String direction) {
    this.location = location;
    this.direction = direction;
  }

  /** Returns the inbound exchange that opened {@code allocator}, or null if it is unknown. */
  public static @Nullable ExchangeType detectInboundExchange(BufferAllocator allocator) {
    String allocatorName = getAllocatorName(allocator);
    if (allocatorName.startsWith("stdin reader for ")) {
      return allocatorName.endsWith(" state socket") ? FROM_STATE : FROM_UDF;
    }
    if (allocatorName.startsWith("stream reader for ")) {
      return STREAMING_SOURCE;
    }
    if (allocatorName.startsWith("toInternalRowIterator")) {
      return allocatorName.endsWith("WithoutSchema") ? CREATE_DATA_FRAME : CONNECT_DATA;
    }
    return null;
  }

  /** Returns the outbound exchange that opened {@code allocator}, or null if it is unknown. */
  public static @Nullable ExchangeType detectOutboundExchange(BufferAllocator allocator) {
    String allocatorName = getAllocatorName(allocator);
    if (allocatorName.startsWith("stdout writer for ")) {
      return allocatorName.endsWith(" state socket") ? TO_STATE : TO_UDF;
    }
    return switch (allocatorName) {
      case "toArrowBatchIterator" -> COLLECT;
      case "toArrowBatchWithSchemaIterator" -> CONNECT_RESULT;
      default -> null;
    };
  }

  /** Spark opens a named child of its root allocator for each exchange. */
  private static String getAllocatorName(BufferAllocator allocator) {
    return ArrowUtils.rootAllocator().equals(allocator.getParentAllocator())
        ? allocator.getName()
        : "";
  }

  /** Returns the location to report when the exchange has no operator. */
  public String getLocation() {
    return location;
  }

  public String getDirection() {
    return direction;
  }

  /** Whether the batch is the input of user code, which may repair its values. */
  public boolean isUdfInput() {
    return this == TO_UDF || this == TO_STATE;
  }

  /** Returns the declared schema to use when the exchange has no operator. */
  public DeclaredSchema getDefaultSchema() {
    return switch (this) {
      case STREAMING_SOURCE, CREATE_DATA_FRAME, CONNECT_DATA -> new DeclaredSchema.FromBatch();
      case FROM_UDF, FROM_STATE, COLLECT, CONNECT_RESULT -> new DeclaredSchema.Unknown();
      case TO_UDF, TO_STATE -> new DeclaredSchema.Arguments(List.of());
    };
  }
}
