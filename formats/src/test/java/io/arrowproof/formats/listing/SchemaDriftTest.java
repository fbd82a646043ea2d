package io.arrowproof.formats.listing;

import static io.arrowproof.engine.checks.ColumnType.ofDecimal;
import static io.arrowproof.engine.checks.ColumnType.ofFloat;
import static io.arrowproof.engine.checks.ColumnType.ofInteger;
import static io.arrowproof.engine.checks.ColumnType.ofTimestamp;
import static io.arrowproof.engine.checks.ColumnType.ofTimestampNtz;
import static io.arrowproof.engine.checks.ColumnType.ofUnsigned;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.SchemaField;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaDriftTest {
  private static AuditedFile createFile(String location, ColumnType type) {
    return new AuditedFile(
        location,
        null,
        new FileReport(null, 0L, List.of(), null, List.of(SchemaField.of("v", type))));
  }

  private static Finding findDrift(ColumnType referenceType, ColumnType actualType) {
    SchemaHistogram histogram = new SchemaHistogram();
    AuditedFile file = createFile("b", actualType);
    histogram.addFile(file);
    histogram.addFile(createFile("a", referenceType));
    return histogram
        .findDrift()
        .orElseThrow()
        .addFindings(file, Ignored.NOTHING)
        .report()
        .findings()
        .get(0);
  }

  @Test
  void reportsWiderTypeOfSafeWideningInEitherDirection() {
    ColumnType[][] typePairs = {
      {ofInteger(32), ofInteger(64)},
      {ofUnsigned(32), ofInteger(64)},
      {ofInteger(32), ofFloat(64)},
      {ofFloat(32), ofFloat(64)},
      {ofInteger(64), ofDecimal(19, 0)},
      {ofDecimal(9, 2), ofDecimal(10, 3)},
      {ofTimestamp(MILLISECONDS), ofTimestamp(MICROSECONDS)},
      {ColumnType.NULL, ColumnType.STRING}
    };
    for (ColumnType[] typePair : typePairs) {
      for (Finding finding :
          List.of(findDrift(typePair[0], typePair[1]), findDrift(typePair[1], typePair[0]))) {
        assertThat(finding.message()).endsWith("(safe widening)");
        assertThat(finding.hint()).contains("to " + typePair[1]);
      }
    }
  }

  @Test
  void reportsLossyConversionAsConflict() {
    ColumnType[][] typePairs = {
      {ofInteger(64), ofFloat(64)},
      {ofInteger(32), ofFloat(32)},
      {ofUnsigned(64), ofInteger(64)},
      {ofInteger(64), ofDecimal(18, 2)},
      {ofDecimal(9, 2), ofDecimal(9, 3)},
      {ofTimestamp(MICROSECONDS), ofTimestamp(NANOSECONDS)},
      {ofTimestamp(MICROSECONDS), ofTimestampNtz(MICROSECONDS)},
      {ofInteger(32), ColumnType.STRING}
    };
    for (ColumnType[] typePair : typePairs) {
      assertThat(findDrift(typePair[0], typePair[1]).message()).endsWith("(type conflict)");
    }
  }
}
