package io.arrowproof;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the tables of codes and settings in docs/ with the code. A failure prints the table. */
class DocsConsistencyTest {
  @Test
  void listsEachCodeUnderItsKind() throws IOException {
    for (Code.Kind kind : Code.Kind.values()) {
      String rows =
          Arrays.stream(Code.values())
              .filter(code -> code.kind() == kind)
              .map(code -> formatRow(formatCode(code.toString()), code.cause(), code.hint()))
              .collect(joining());
      assertThat(readPage("codes.md")).contains("|---|\n" + rows + "\n");
    }
  }

  @Test
  void listsEachSetting() throws IOException {
    String rows =
        Settings.ALL.stream()
            .map(setting ->
                formatRow(
                    formatCode(setting.sessionKey()),
                    formatCode(setting.tableKey()),
                    formatCode(setting.defaultText()),
                    setting.allowedValues(),
                    setting.description()))
            .collect(joining());
    assertThat(readPage("settings.md")).contains("|---|\n" + rows + "\n");
  }

  private static String formatRow(String... cells) {
    return Stream.of(cells).collect(joining(" | ", "| ", " |\n"));
  }

  private static String formatCode(String identifier) {
    return identifier == null || identifier.isEmpty() ? "-" : "`" + identifier + "`";
  }

  private static String readPage(String fileName) throws IOException {
    return Files.readString(Path.of("..", "docs", fileName)) + "\n";
  }
}
