package io.arrowproof.iceberg.audit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;

/** Writes delete files through Iceberg's Java API, as engines other than Spark do. */
public final class DeleteFixtures {
  private DeleteFixtures() {}

  /** A position delete file whose entry has no metrics, so that it applies to a partition. */
  public static DeleteFile writePositionDeletes(
      Table table, DataFile partitionSourceFile, String targetLocation, long... positions) {
    List<Record> rows = new ArrayList<>();
    for (long position : positions) {
      rows.add(
          GenericRecord.create(DeleteSchemaUtil.pathPosSchema())
              .copy("file_path", targetLocation, "pos", position));
    }
    return writeRows(table, partitionSourceFile, DeleteSchemaUtil.pathPosSchema(), rows)
        .ofPositionDeletes()
        .build();
  }

  /** Deletes the rows of a partition in which {@code column} has {@code value}. */
  static DeleteFile writeEqualityDelete(
      Table table, DataFile partitionSourceFile, String column, Object value) {
    Schema schema = table.schema().select(column);
    return writeRows(
            table,
            partitionSourceFile,
            schema,
            List.of(GenericRecord.create(schema).copy(column, value)))
        .ofEqualityDeletes(schema.findField(column).fieldId())
        .build();
  }

  /** Does not merge the positions of earlier deletes, as a correct writer must. */
  static DeleteFile writeDeletionVector(Table table, DataFile target, long... positions) {
    OutputFileFactory fileFactory =
        OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build();
    DVFileWriter writer = new BaseDVFileWriter(fileFactory, location -> null);
    try (writer) {
      for (long position : positions) {
        writer.delete(target.location(), position, table.spec(), target.partition());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result().deleteFiles().get(0);
  }

  private static FileMetadata.Builder writeRows(
      Table table, DataFile partitionSourceFile, Schema schema, List<Record> rows) {
    OutputFile file =
        table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet");
    FileAppender<Record> appender = AuditFixtures.writeParquet(file, schema, rows);
    return FileMetadata.deleteFileBuilder(table.specs().get(partitionSourceFile.specId()))
        .withPath(file.location())
        .withPartition(partitionSourceFile.partition())
        .withFileSizeInBytes(appender.length())
        .withRecordCount(rows.size());
  }
}
