package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Reads manifests and manifest lists, and reports those that are invalid instead of throwing. */
public final class Manifests {
  /**
   * A manifest's live entries, up to the first corrupt one, and the findings about the manifest.
   */
  public record Contents(List<ContentFile<?>> entries, List<Finding> findings) {}

  private Manifests() {}

  /** Reads a manifest and validates its manifest list entry at {@code level}. */
  public static Contents readManifest(Table table, ManifestFile manifest, Level level) {
    return readManifest(table, manifest, level, null);
  }

  /** {@code nextRowId} is the table's next-row-id; null to skip the validation of row ids. */
  static Contents readManifest(
      Table table, ManifestFile manifest, Level level, @Nullable Long nextRowId) {
    if (!table.specs().containsKey(manifest.partitionSpecId())) {
      String message =
          "partition_spec_id %d is not a partition spec of the table"
              .formatted(manifest.partitionSpecId());
      return new Contents(List.of(), List.of(Finding.of(Code.MANIFEST_MISMATCH, message)));
    }
    List<ContentFile<?>> entries = new ArrayList<>();
    try (ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      reader.forEach(entries::add);
      return new Contents(
          entries,
          new ManifestValidator(table, manifest, entries).validateManifest(level, nextRowId));
    } catch (IOException | RuntimeException e) {
      return new Contents(entries, List.of(diagnoseReadFailure(table.io(), manifest.path(), e)));
    }
  }

  /** Null if {@code snapshot} is null or its manifest list cannot be read. */
  static @Nullable List<ManifestFile> tryReadManifestList(
      Table table, @Nullable Snapshot snapshot) {
    try {
      return snapshot == null ? null : snapshot.allManifests(table.io());
    } catch (RuntimeException e) {
      return null;
    }
  }

  /** Distinguishes a storage failure from corruption, by reading the file's bytes again. */
  static Finding diagnoseReadFailure(FileIO io, String location, Exception cause) {
    try (Input input = IcebergInput.openFile(io, location);
        InputStream stream = IcebergInput.getInputFile(io, location).newStream()) {
      if (input.length() == 0) {
        return Finding.of(Code.FILE_EMPTY, "the manifest or manifest list has 0 bytes");
      }
      stream.transferTo(OutputStream.nullOutputStream());
      // The exception's message could contain bounds or partition values.
      return Finding.of(
          Code.MANIFEST_MISMATCH,
          "cannot decode the %d bytes of the manifest or manifest list: %s"
              .formatted(input.length(), cause.getClass().getSimpleName()));
    } catch (FileNotFoundException e) {
      return Finding.of(Code.FILE_MISSING, "the manifest or manifest list does not exist");
    } catch (IOException | RuntimeException e) {
      return Finding.of(Code.IO_ERROR, "cannot read the manifest or manifest list: " + e);
    }
  }

  public static PartitionSpec getSpec(Table table, ContentFile<?> entry) {
    return Objects.requireNonNull(table.specs().get(entry.specId()), "the entry's partition spec");
  }

  /** The manifest that contains {@code entry}; the file itself if no manifest does yet. */
  static String getManifestLocation(ContentFile<?> entry) {
    return Objects.requireNonNullElse(entry.manifestLocation(), entry.location());
  }

  /** The spec id and the partition values, with the equality that readers apply to deletes. */
  static List<@Nullable Object> getPartitionKey(ContentFile<?> entry) {
    List<@Nullable Object> key = new ArrayList<>();
    key.add(entry.specId());
    for (int index = 0; index < entry.partition().size(); index++) {
      key.add(entry.partition().get(index, Object.class));
    }
    return key;
  }

  /** The only data file to which readers apply a delete; null if its entry names none. */
  static @Nullable String getDeclaredTarget(DeleteFile entry) {
    try {
      return ContentFileUtil.referencedDataFileLocation(entry);
    } catch (UncheckedIOException e) {
      // A file_path bound is not UTF-8, which the audit of the delete file reports.
      return null;
    }
  }

  /** Whether a filter can be projected onto a partition field. */
  static boolean isUsedForPruning(PartitionSpec spec, PartitionField field) {
    return spec.schema().findField(field.sourceId()) != null
        && !field.transform().isVoid()
        && !(field.transform() instanceof UnknownTransform);
  }
}
