package io.arrowproof.engine.internal.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The conformance files, which are not in this repository. */
@EnabledIfEnvironmentVariable(named = "ARROWPROOF_CORPUS", matches = ".+")
class IpcCorpusTest {
  private final SoftAssertions softly = new SoftAssertions();

  @Test
  void reportsExpectedStatusCodeAndRowForGeneratedStreams() throws IOException {
    for (String[] expected : readTsv("arrow/expected.tsv")) {
      List<Finding> findings = validateCorpusFile("arrow/" + expected[0], Level.FULL).findings();
      if (expected[1].equals("valid")) {
        softly.assertThat(findings).as(expected[0]).isEmpty();
        continue;
      }
      softly
          .assertThat(findings)
          .as(expected[0])
          .map(finding -> "" + finding.code())
          .containsOnly(expected[2]);
      if (!expected[3].equals("-")) {
        softly
            .assertThat(findings)
            .as(expected[0])
            .map(finding -> "" + finding.firstRow())
            .contains(expected[3]);
      }
    }
    softly.assertAll();
  }

  @Test
  void rejectsGeneratedStreamsFromTheirMinimumLevel() throws IOException {
    Map<String, String[]> details = new HashMap<>();
    readTsv("arrow/details.tsv").forEach(row -> details.put(row[0], row));
    for (String[] expected : readTsv("arrow/expected.tsv")) {
      String[] detail = details.getOrDefault(expected[0], new String[] {"", "-"});
      for (Level level : Level.values()) {
        List<String> codes =
            validateCorpusFile("arrow/" + expected[0], level).findings().stream()
                .map(Finding::code)
                // The table omits the portability codes that all entry points share.
                .filter(code -> code != Code.REPLACEMENT_CHARACTER && code != Code.NUL_CHARACTER)
                .filter(code -> code != Code.DUPLICATE_MAP_KEY && code != Code.TIMESTAMP_RANGE)
                .map(Code::toString)
                .toList();
        if (!detail[1].equals("-")
            && level.includes(Level.parse(detail[1].replace("read", "none")))) {
          softly.assertThat(codes).as("%s at %s", expected[0], level).contains(detail[2]);
        } else {
          softly.assertThat(codes).as("%s at %s", expected[0], level).isEmpty();
        }
      }
    }
    softly.assertAll();
  }

  @Test
  void reportsExpectedStatusForPublicFiles() throws IOException {
    for (String[] expected : readTsv("public/arrow/expected.tsv")) {
      Report report = validateCorpusFile("public/arrow/" + expected[0], Level.FULL);
      softly
          .assertThat(report.isValid() ? "valid" : "invalid")
          .as("%s: %s", expected[0], report)
          .isEqualTo(expected[1]);
    }
    softly.assertAll();
  }

  private static Report validateCorpusFile(String file, Level level) throws IOException {
    return Validator.at(level).validate(IpcInput.of(Files.readAllBytes(resolveCorpusPath(file))));
  }

  private static List<String[]> readTsv(String file) throws IOException {
    List<String[]> rows =
        Files.readAllLines(resolveCorpusPath(file)).stream()
            .skip(1)
            .map(line -> line.split("\t"))
            .toList();
    assertThat(rows).isNotEmpty();
    return rows;
  }

  private static Path resolveCorpusPath(String file) {
    return Path.of(System.getenv("ARROWPROOF_CORPUS"), file);
  }
}
