package io.arrowproof.iceberg.compat;

import io.arrowproof.sql.compat.InterceptingProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a hook in every attempt to commit to a table. Iceberg starts a new attempt after a conflict,
 * so the hook always receives the metadata that the commit replaces.
 */
public final class CommitInterceptor {
  /** Validates or changes the metadata of one attempt. */
  public interface Hook {
    /** Returns the metadata to commit instead of {@code proposed}, or throws to abort. */
    TableMetadata beforeCommit(TableMetadata base, TableMetadata proposed);
  }

  /** Iceberg deletes the files of a failed commit only for a {@link CleanableFailure}. */
  private static final class HookFailure extends RuntimeException implements CleanableFailure {
    HookFailure(Exception cause) {
      super(cause);
    }
  }

  private CommitInterceptor() {}

  /**
   * Passes {@code action} a view of {@code table} whose commits run {@code hook}. An exception of
   * the hook is not retried, and is rethrown after Iceberg has deleted the uncommitted manifests.
   */
  public static void runWithHook(Table table, Hook hook, Consumer<Table> action) {
    unwrapHookFailure(() -> action.accept(wrapTable(table, hook)));
  }

  /** Returns a view whose commits run {@code hook}. Commit in {@link #unwrapHookFailure}. */
  public static Table wrapTable(Table table, Hook hook) {
    TableOperations delegate = ((HasTableOperations) table).operations();
    TableOperations operations =
        InterceptingProxy.createProxy(
            TableOperations.class,
            delegate,
            Map.of(
                "commit",
                (delegateCall, arguments) -> {
                  commitAttempt(
                      delegate, (TableMetadata) arguments[0], invokeHook(hook, arguments));
                  return null;
                }));
    return table instanceof BaseTable baseTable
        ? new BaseTable(operations, table.name(), baseTable.reporter())
        : new BaseTable(operations, table.name());
  }

  /** Runs {@code commit}, and rethrows an exception of a hook as it was thrown. */
  public static void unwrapHookFailure(Runnable commit) {
    try {
      commit.run();
    } catch (HookFailure e) {
      ExceptionUtils.rethrow(e.getCause());
    }
  }

  /** A REST client resolves an unknown state itself only if the commit sets no table property. */
  private static void commitAttempt(
      TableOperations operations, TableMetadata base, TableMetadata proposed) {
    try {
      operations.commit(base, proposed);
    } catch (CommitStateUnknownException e) {
      Snapshot snapshot = findNewSnapshot(base, proposed);
      try {
        if (snapshot != null && operations.refresh().snapshot(snapshot.snapshotId()) != null) {
          return;
        }
      } catch (RuntimeException refreshError) {
        e.addSuppressed(refreshError);
      }
      throw e;
    }
  }

  /** Returns null if an earlier attempt has already added the snapshot to {@code base}. */
  public static @Nullable Snapshot findNewSnapshot(TableMetadata base, TableMetadata proposed) {
    for (MetadataUpdate change : proposed.changes()) {
      if (change instanceof MetadataUpdate.AddSnapshot addition
          && base.snapshot(addition.snapshot().snapshotId()) == null) {
        return addition.snapshot();
      }
    }
    return null;
  }

  /**
   * Applies the changes between {@code base} and {@code proposed} to {@code newBase}, and adds
   * {@code summaryProperties} to a new snapshot.
   */
  public static TableMetadata reapplyChanges(
      TableMetadata base,
      TableMetadata proposed,
      TableMetadata newBase,
      Map<String, String> summaryProperties) {
    TableMetadata.Builder builder = TableMetadata.buildFrom(newBase);
    List<MetadataUpdate> changes = proposed.changes();
    // In a transaction, the base has the uncommitted changes of the earlier operations.
    for (MetadataUpdate change : changes.subList(base.changes().size(), changes.size())) {
      if (change instanceof MetadataUpdate.AddSnapshot addition) {
        Map<String, String> summary = new HashMap<>(addition.snapshot().summary());
        summary.putAll(summaryProperties);
        builder.addSnapshot(
            InterceptingProxy.createProxy(
                Snapshot.class,
                addition.snapshot(),
                Map.of("summary", (delegateCall, arguments) -> summary)));
      } else {
        change.applyTo(builder);
      }
    }
    return builder.build();
  }

  private static TableMetadata invokeHook(Hook hook, Object[] arguments) {
    try {
      return hook.beforeCommit((TableMetadata) arguments[0], (TableMetadata) arguments[1]);
    } catch (Exception e) {
      throw new HookFailure(e);
    }
  }
}
