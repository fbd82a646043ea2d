package io.arrowproof.write.compat;

import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.jspecify.annotations.Nullable;

/** The version-specific methods of a filtering writer. Spark 3.5 has none for row lineage. */
public abstract class DeltaWriterShim implements DeltaWriter<InternalRow> {
  protected final DataWriter<InternalRow> delegate;

  protected DeltaWriterShim(DataWriter<InternalRow> delegate) {
    this.delegate = delegate;
  }

  /** Returns the row to pass to the delegate, or null to omit {@code row}. */
  protected abstract @Nullable InternalRow filterRow(InternalRow row) throws IOException;

  /** Spark calls the delta methods only in a merge-on-read write. */
  protected final DeltaWriter<InternalRow> getDeltaWriter() {
    return (DeltaWriter<InternalRow>) delegate;
  }
}
