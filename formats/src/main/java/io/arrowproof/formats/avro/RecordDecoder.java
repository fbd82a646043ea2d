package io.arrowproof.formats.avro;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import java.util.List;
import org.apache.avro.Schema;

/** Decodes a file's rows. A root type that is not a record is one column named {@code value}. */
final class RecordDecoder {
  private final AvroColumnDecoder root;
  private final List<AvroColumnDecoder> columns;

  RecordDecoder(FileAuditContext context, AvroHeader header) {
    Schema schema = header.schema();
    this.root = new AvroSchemaCompiler().compileColumn("value", schema, null);
    this.columns = schema.getType() == Schema.Type.RECORD ? root.getChildren() : List.of(root);
    context.setSchema(columns.stream().map(AvroColumnDecoder::getColumn).toList());
    columns.forEach(column ->
        column.bindValidators(
            context,
            header.metadata(),
            ColumnPath.of(column.getColumn().name()),
            NestingContext.ROW));
  }

  void readRecord(BlockCursor block, long rowIndex) {
    root.readEntry(block, rowIndex, 0);
  }

  void flushBatches() {
    columns.forEach(AvroColumnDecoder::flushBatches);
  }

  void finishFile(long rowCount) {
    columns.forEach(column -> column.finishFile(rowCount));
  }
}
