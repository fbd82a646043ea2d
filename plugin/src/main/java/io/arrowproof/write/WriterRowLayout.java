package io.arrowproof.write;

import io.arrowproof.write.compat.WriteCommands;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.expressions.SafeProjection;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * The layout of the rows that reach a gated writer. Annotated rows have two more fields after the
 * connector's: the {@link RowOrigin}, and the row in {@code widenedType} if a decimal overflowed.
 *
 * @param connectorSchema the fields that the connector's writer expects; null if not annotated
 * @param defaultOrigin the origin of rows that are not annotated
 */
record WriterRowLayout(
    @Nullable StructType connectorSchema, StructType widenedType, RowOrigin defaultOrigin)
    implements Serializable {

  Reader createReader() {
    return new Reader();
  }

  /** Each returned row is valid until the next call. Not thread-safe. */
  final class Reader {
    private final int originOrdinal = connectorSchema == null ? -1 : connectorSchema.size();
    private final @Nullable ProjectingInternalRow connectorRow =
        connectorSchema == null ? null : WriteCommands.createPrefixProjection(connectorSchema);
    private @Nullable Function1<InternalRow, InternalRow> toGenericRow;

    RowOrigin getOrigin(InternalRow row) {
      return connectorRow == null ? defaultOrigin : RowOrigin.of(row.getInt(originOrdinal));
    }

    /** Returns the row to validate and quarantine, with the values that the query produced. */
    InternalRow getOriginalRow(InternalRow row) {
      if (connectorRow == null || row.isNullAt(originOrdinal + 1)) {
        return row;
      }
      // Unlike an UnsafeRow, a generic row returns a wide decimal under any requested precision.
      if (toGenericRow == null) {
        toGenericRow = SafeProjection.create(widenedType);
      }
      return toGenericRow.apply(row.getStruct(originOrdinal + 1, widenedType.size()));
    }

    InternalRow getConnectorRow(InternalRow row) {
      if (connectorRow == null) {
        return row;
      }
      connectorRow.project(row);
      return connectorRow;
    }
  }
}
