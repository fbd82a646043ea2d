package io.arrowproof.sql.rows;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.checks.VariantValidator;
import io.arrowproof.sql.compat.VariantShim;
import java.nio.ByteBuffer;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.jspecify.annotations.Nullable;

/** Validates the encoding, field names and strings of variants. O(bytes). */
final class CatalystVariantValidator extends CatalystValueValidator {
  private final ColumnPath path;
  private final VariantValidator validator;
  private final Ignored ignored;

  CatalystVariantValidator(ColumnPath path, VariantValidator validator, Ignored ignored) {
    this.path = path;
    this.validator = validator;
    this.ignored = ignored;
  }

  @Override
  public boolean testValue(Object variant, @Nullable RowFindingCollector collector) {
    ByteBuffer metadata = ByteBuffer.wrap(VariantShim.getMetadata(variant));
    ByteBuffer value = ByteBuffer.wrap(VariantShim.getValue(variant));
    boolean valid = true;
    for (Finding finding : validator.validateVariant(metadata, value)) {
      if (!ignored.isIgnored(finding.code(), path)) {
        valid = false;
        if (collector != null) {
          collector.addFinding(
              finding.code(), path, () -> finding.withPath(path).withRows(null, 1L));
        }
      }
    }
    return valid;
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return testValue(VariantShim.getVariant(container, ordinal), collector);
  }
}
