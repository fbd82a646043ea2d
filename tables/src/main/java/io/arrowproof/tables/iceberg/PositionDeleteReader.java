package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads the positions that delete files and deletion vectors contain. It skips a file that is
 * corrupt, which the audit of that file reports, and records every other failure.
 */
final class PositionDeleteReader {
  private final TableContext context;
  private final ContentFileAudit fileAudit;
  private final List<InvalidMetadata> readFailures = new ArrayList<>();

  PositionDeleteReader(TableContext context) {
    this.context = context;
    this.fileAudit = context.createFileAudit();
  }

  /** A record for each data file that the delete file's rows name, and for each violation. */
  List<MetadataRecord> readTargets(Presence presence, DeleteFile deleteFile) {
    Map<String, LongSummaryStatistics> positionsByTarget = new LinkedHashMap<>();
    readPositions(
        deleteFile,
        (location, position) ->
            positionsByTarget
                .computeIfAbsent(location, key -> new LongSummaryStatistics())
                .accept(position));
    List<MetadataRecord> records = new ArrayList<>();
    String declaredTarget = Manifests.getDeclaredTarget(deleteFile);
    DeleteFile withoutStats = deleteFile.copyWithoutStats();
    String manifestLocation = Manifests.getManifestLocation(deleteFile);
    List<MetadataRecord> violations = new ArrayList<>(readFailures);
    readFailures.clear();
    positionsByTarget.forEach((location, positions) -> {
      if (declaredTarget != null && !declaredTarget.equals(location)) {
        violations.add(
            InvalidMetadata.of(
                manifestLocation,
                "the entry of delete file %s references only %s, but %d of its rows name %s"
                    .formatted(
                        deleteFile.location(), declaredTarget, positions.getCount(), location)));
      } else if (positions.getMin() < 0) {
        violations.add(
            InvalidMetadata.of(
                manifestLocation,
                "delete file %s has the negative position %d for %s"
                    .formatted(deleteFile.location(), positions.getMin(), location)));
      } else {
        records.add(new DeleteTarget(presence, withoutStats, location, positions.getMax()));
      }
    });
    if (presence == Presence.ADDED) {
      records.addAll(violations);
    }
    return records;
  }

  /** Passes the data file location and the position of each row to {@code consumer}. */
  void readPositions(DeleteFile deleteFile, ObjLongConsumer<String> consumer) {
    // Iceberg's readers do not validate the sizes in a file, so the file is validated first.
    FileReport report = fileAudit.auditFile(deleteFile, AuditOptions.at(Level.FULL));
    if (!report.findings().isEmpty()) {
      report.findings().stream()
          .filter(finding -> finding.code() == Code.IO_ERROR)
          .forEach(finding -> addReadFailure(deleteFile, finding.message()));
      return;
    }
    try (CloseableIterable<StructLike> rows =
        context.readRows(deleteFile, DeleteSchemaUtil.pathPosSchema())) {
      for (StructLike row : rows) {
        consumer.accept(row.get(0, CharSequence.class).toString(), row.get(1, Long.class));
      }
    } catch (IOException | RuntimeException e) {
      addReadFailure(deleteFile, e.getClass().getSimpleName());
    }
  }

  /** Null if the vector is corrupt or cannot be read. */
  @Nullable PositionDeleteIndex readBitmap(DeleteFile vector) {
    try (Input input = IcebergInput.openFile(context.getTable().io(), vector.location())) {
      return DeletionVectorAudit.readBitmap(input, vector);
    } catch (InvalidDataException | FileNotFoundException e) {
      return null;
    } catch (IOException | RuntimeException e) {
      addReadFailure(vector, e.getClass().getSimpleName());
      return null;
    }
  }

  List<InvalidMetadata> getReadFailures() {
    return readFailures;
  }

  private void addReadFailure(DeleteFile deleteFile, String cause) {
    String message =
        "cannot read the positions of delete file " + deleteFile.location() + ": " + cause;
    readFailures.add(
        new InvalidMetadata(
            Manifests.getManifestLocation(deleteFile),
            List.of(Finding.of(Code.IO_ERROR, message))));
  }
}
