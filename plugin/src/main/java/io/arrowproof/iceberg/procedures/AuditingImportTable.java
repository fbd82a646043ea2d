package io.arrowproof.iceberg.procedures;

import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;

import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.SnapshotSummaryProperties;
import io.arrowproof.iceberg.write.CommitCheckValidator;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.write.WritePolicy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** The target table of an import, whose appends audit their files before they commit. */
final class AuditingImportTable extends BaseTable {
  private final transient CommitFileValidator validator;
  private final transient Table delegate;
  private final transient @Nullable MigrationPreAudit preAudit;
  private final String nameMapping;
  private transient @Nullable AuditSummary acceptedSummary;
  private transient @Nullable CommitCheckValidator checkValidator;

  /** {@code delegate} may belong to an uncommitted create transaction. */
  AuditingImportTable(
      CommitFileValidator validator, Table delegate, @Nullable MigrationPreAudit preAudit) {
    super(((HasTableOperations) delegate).operations(), delegate.name());
    this.validator = validator;
    this.delegate = delegate;
    this.preAudit = preAudit;
    this.nameMapping = NameMappingParser.toJson(MappingUtil.create(delegate.schema()));
  }

  /**
   * Includes the name mapping that the procedure would otherwise commit first, which would change
   * the table even if the import is rejected.
   */
  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>(super.properties());
    properties.putIfAbsent(DEFAULT_NAME_MAPPING, nameMapping);
    return properties;
  }

  @Override
  public AppendFiles newAppend() {
    AppendFiles append = CommitInterceptor.wrapTable(delegate, this::completeMetadata).newAppend();
    List<DataFile> files = new ArrayList<>();
    // Deferred, because a format version 1 table copies a manifest as soon as it is appended.
    List<ManifestFile> manifests = new ArrayList<>();
    return InterceptingProxy.createProxy(
        AppendFiles.class,
        append,
        Map.of(
            "appendFile",
            (delegateCall, arguments) -> {
              files.add((DataFile) arguments[0]);
              return delegateCall.invokeDelegate(arguments);
            },
            "appendManifest",
            (delegateCall, arguments) -> {
              manifests.add((ManifestFile) arguments[0]);
              return append;
            },
            "commit",
            (delegateCall, arguments) -> {
              validateFiles(files, manifests).forEach(append::set);
              manifests.forEach(append::appendManifest);
              Map<String, String> validatedProperties = properties();
              commitWithChecks(delegateCall::invokeDelegate);
              if (acceptedSummary != null) {
                validator.recordResults(
                    validatedProperties,
                    acceptedSummary,
                    ResultsTable.Outcome.COMMITTED,
                    currentSnapshot().snapshotId());
              }
              return null;
            }));
  }

  private void commitWithChecks(Runnable commit) {
    checkValidator =
        validator
            .resolvePolicy(properties())
            .map(policy ->
                CommitCheckValidator.forFiles(
                    validator.spark(), validator.tableName(), operations(), policy))
            .orElse(null);
    if (checkValidator == null) {
      CommitInterceptor.unwrapHookFailure(commit);
    } else {
      checkValidator.commitAndRecordResults(
          validator.command(), () -> CommitInterceptor.unwrapHookFailure(commit));
    }
  }

  /** Adds the name mapping to the import's own commit, and enforces keys and assertions. */
  private TableMetadata completeMetadata(TableMetadata base, TableMetadata proposed) {
    TableMetadata metadataWithMapping =
        proposed.properties().containsKey(DEFAULT_NAME_MAPPING)
            ? proposed
            : TableMetadata.buildFrom(proposed)
                .setProperties(Map.of(DEFAULT_NAME_MAPPING, nameMapping))
                .build();
    return checkValidator == null
        ? metadataWithMapping
        : checkValidator.validateNewSnapshot(base, metadataWithMapping);
  }

  /** Returns the summary properties. Audits again if the policy or schema changed concurrently. */
  private Map<String, String> validateFiles(List<DataFile> files, List<ManifestFile> manifests) {
    // Iceberg reads a manifest only if it has a snapshot id, whose value is irrelevant here.
    List<ManifestFile> readableManifests =
        manifests.stream()
            .map(manifest -> GenericManifestFile.copyOf(manifest).withSnapshotId(-1L).build())
            .toList();
    while (true) {
      int schemaId = schema().schemaId();
      WritePolicy policy = validator.resolvePolicy(properties()).orElse(null);
      if (policy == null) {
        return Map.of();
      }
      AuditSummary summary =
          preAudit != null
                  && preAudit.matchesPolicyAndFiles(policy, readDataFiles(files, readableManifests))
              ? preAudit.summary()
              : validator.validateFiles(this, policy, audit -> audit.auditAppend(manifests, files));
      refresh();
      if (schema().schemaId() == schemaId
          && validator.resolvePolicy(properties()).equals(Optional.of(policy))) {
        acceptedSummary = summary;
        return SnapshotSummaryProperties.of(
            policy.level(), summary.rowCount(), summary.invalidRowCount());
      }
    }
  }

  private List<DataFile> readDataFiles(List<DataFile> files, List<ManifestFile> manifests) {
    List<DataFile> allFiles = new ArrayList<>(files);
    for (ManifestFile manifest : manifests) {
      try (ManifestReader<DataFile> reader = ManifestFiles.read(manifest, io(), specs())) {
        reader.forEach(file -> allFiles.add(file.copyWithoutStats()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return allFiles;
  }
}
