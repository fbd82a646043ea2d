package io.arrowproof.sql.compat;

import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ALTER TABLE ... ADD CONSTRAINT} or {@code DROP CONSTRAINT}.
 *
 * @param definition in the grammar of checks; null for {@code DROP}
 */
public record ConstraintCommand(
    ResolvedTable table, String constraintName, @Nullable String definition, boolean ifExists) {}
