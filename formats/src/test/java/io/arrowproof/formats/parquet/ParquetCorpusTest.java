package io.arrowproof.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@EnabledIfEnvironmentVariable(named = "ARROWPROOF_CORPUS", matches = ".+")
class ParquetCorpusTest {
  private static Path resolveCorpusFile(String directory, String fileName) {
    return Path.of(System.getenv("ARROWPROOF_CORPUS"), directory, fileName);
  }

  private static Stream<Arguments> readExpectedResults(String directory) throws IOException {
    return Files.readAllLines(resolveCorpusFile(directory, "expected.tsv")).stream()
        .skip(1)
        .map(line -> Arguments.of((Object[]) line.split("\t")));
  }

  private static FileReport auditFile(String directory, String fileName, Level level) {
    return FileAudit.audit(
        fileName,
        () -> Input.of(resolveCorpusFile(directory, fileName)),
        AuditOptions.at(level),
        Expected.NOTHING);
  }

  static Stream<Arguments> listGeneratedFiles() throws IOException {
    return readExpectedResults("parquet");
  }

  static Stream<Arguments> listPublicFiles() throws IOException {
    return readExpectedResults("public/parquet");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("listGeneratedFiles")
  void reportsEachViolationAtItsLevelAndAcceptsValidCopy(
      String fileName,
      String levelName,
      String expectedStatus,
      String expectedCode,
      String expectedColumn,
      String expectedRow) {
    Level level = Level.parse(levelName);
    FileReport report = auditFile("parquet", fileName, level);
    assertThat(report.status()).hasToString(expectedStatus);
    assertThat(report.findings()).hasSize(1);
    Finding finding = report.findings().get(0);
    assertThat(finding.code()).hasToString(expectedCode);
    assertThat(finding.columnPath()).isEqualTo(expectedColumn.equals("-") ? null : expectedColumn);
    assertThat(finding.firstRow())
        .isEqualTo(expectedRow.equals("-") ? null : Long.valueOf(expectedRow));
    if (level != Level.MINIMAL) {
      assertThat(auditFile("parquet", fileName, Level.values()[level.ordinal() - 1]).findings())
          .isEmpty();
    }
    assertThat(auditFile("parquet", fileName.replace(".bad", ".clean"), Level.STRICT).findings())
        .isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("listPublicFiles")
  void returnsExpectedStatusForApacheParquetFiles(String fileName, String expectedStatus) {
    assertThat(auditFile("public/parquet", fileName, Level.FULL).status())
        .hasToString(expectedStatus);
  }
}
