package io.arrowproof.iceberg.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.arrowproof.iceberg.IcebergFixture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/** Edits the stored metadata of a table's current snapshot, and restores it when closed. */
final class MetadataEditor implements AutoCloseable {
  private final String tableName;
  private final Table table;
  private final Map<Path, byte[]> originalContents = new HashMap<>();

  MetadataEditor(String tableName) {
    this.tableName = tableName;
    this.table = IcebergFixture.loadTable(tableName);
  }

  /** The manifest list has the newest data manifest first, and delete manifests last. */
  void editManifestList(Consumer<List<GenericRecord>> edit) {
    editAvroFile(table.currentSnapshot().manifestListLocation(), edit);
  }

  void setManifestField(int manifestIndex, String fieldName, Object value) {
    editManifestList(manifests -> manifests.get(manifestIndex).put(fieldName, value));
  }

  void setPartitionSummary(int manifestIndex, String fieldName, Object value) {
    editManifestList(manifests ->
        getRecords(manifests.get(manifestIndex), "partitions").get(0).put(fieldName, value));
  }

  /** Edits a manifest's first entry, and updates manifest_length. */
  void editEntry(int manifestIndex, Consumer<GenericRecord> edit) {
    editManifestList(manifests -> {
      GenericRecord manifest = manifests.get(manifestIndex);
      String location = manifest.get("manifest_path").toString();
      editAvroFile(location, entries -> edit.accept(entries.get(0)));
      manifest.put("manifest_length", toPath(location).toFile().length());
    });
  }

  void editFile(int manifestIndex, Consumer<GenericRecord> edit) {
    editEntry(manifestIndex, entry -> edit.accept((GenericRecord) entry.get("data_file")));
  }

  void setFileField(int manifestIndex, String fieldName, Object value) {
    editFile(manifestIndex, file -> file.put(fieldName, value));
  }

  void setMetric(int manifestIndex, String metricName, int fieldId, Object value) {
    editFile(
        manifestIndex,
        file ->
            getRecords(file, metricName).stream()
                .filter(pair -> pair.get("key").equals(fieldId))
                .findFirst()
                .orElseThrow()
                .put("value", value));
  }

  /** Edits the JSON object of the current snapshot. */
  void editSnapshot(Consumer<ObjectNode> edit) {
    Path path = toPath(((HasTableOperations) table).operations().current().metadataFileLocation());
    try {
      ObjectMapper mapper = new ObjectMapper();
      JsonNode metadata = mapper.readTree(path.toFile());
      for (JsonNode snapshot : metadata.get("snapshots")) {
        if (snapshot.get("snapshot-id").asLong() == table.currentSnapshot().snapshotId()) {
          edit.accept((ObjectNode) snapshot);
        }
      }
      overwriteFile(path, mapper.writeValueAsBytes(metadata));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void setSummaryValue(String key, String value) {
    editSnapshot(snapshot -> ((ObjectNode) snapshot.get("summary")).put(key, value));
  }

  @Override
  public void close() throws IOException {
    for (Map.Entry<Path, byte[]> original : originalContents.entrySet()) {
      Files.write(original.getKey(), original.getValue());
    }
    IcebergFixture.executeSql("REFRESH TABLE %s", tableName);
  }

  static Path toPath(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }

  @SuppressWarnings("unchecked")
  private static List<GenericRecord> getRecords(GenericRecord parent, String fieldName) {
    return (List<GenericRecord>) parent.get(fieldName);
  }

  private void editAvroFile(String location, Consumer<List<GenericRecord>> edit) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (DataFileStream<GenericRecord> reader =
            new DataFileStream<>(
                Files.newInputStream(toPath(location)), new GenericDatumReader<>());
        DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      List<GenericRecord> records = new ArrayList<>();
      reader.forEach(records::add);
      edit.accept(records);
      reader.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> writer.setMeta(key, reader.getMeta(key)));
      writer.create(reader.getSchema(), output);
      for (GenericRecord record : records) {
        writer.append(record);
      }
      writer.flush();
      overwriteFile(toPath(location), output.toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void overwriteFile(Path path, byte[] contents) throws IOException {
    originalContents.putIfAbsent(path, Files.readAllBytes(path));
    Files.write(path, contents);
    Files.deleteIfExists(path.resolveSibling("." + path.getFileName() + ".crc"));
    IcebergFixture.executeSql("REFRESH TABLE %s", tableName);
  }
}
