package io.arrowproof.sql.functions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.sql.SparkInvalidDataException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Applying the hints of invalid_utf8 must return the original text or fail. */
class RepairHintTest extends FunctionTestBase {
  private static final String DEFAULT_HINT =
      Finding.inColumn(Code.INVALID_UTF8, ColumnPath.of("city"), "").hint();

  private static String repairBytes(byte[] bytes, String charset) {
    String query = "SELECT repair_utf8(CAST(X'%s' AS STRING), '%s')";
    return SPARK.sql(query.formatted(HexFormat.of().formatHex(bytes), charset)).head().getString(0);
  }

  private static String parseCharset(String hint) {
    Matcher matcher = Pattern.compile("'([\\w-]+)'").matcher(hint);
    assertThat(matcher.find()).as(hint).isTrue();
    return matcher.group(1);
  }

  /** Expects {@code charset} to be rejected, and retries with the one that the error names. */
  private static String repairAfterRejection(byte[] bytes, String charset) {
    SparkInvalidDataException error =
        catchThrowableOfType(SparkInvalidDataException.class, () -> repairBytes(bytes, charset));
    assertThat(error).isNotNull();
    return repairBytes(bytes, parseCharset(error.findings().get(0).hint()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"École", "café", "à", "5 €", "Nescafé®", "IRMÃ", "„Gruß“", "«\u00A0été\u00A0»"})
  void decodesWindows1252(String text) {
    byte[] bytes = text.getBytes(Charset.forName("windows-1252"));

    assertThat(repairBytes(bytes, parseCharset(DEFAULT_HINT))).isEqualTo(text);
    assertThat(repairBytes(bytes, "ISO-8859-1")).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "Ніж,windows-1251",
    "PÓŁKĘ,windows-1250",
    "東京,Shift_JIS",
    "联通,GBK",
    "ภาษาไทย,TIS-620"
  })
  void decodesOtherCharsets(String text, String charset) {
    assertThat(repairBytes(text.getBytes(Charset.forName(charset)), charset)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "Zürich 東京,2,Zürich 東",
    "café,1,caf",
    "Zü,1,Z",
    "it’,1,it",
    "東,1,''",
    "ok😀,1,ok",
    "Москва,1,Москв"
  })
  void removesOnlyTheIncompleteCharacterOfTruncatedUtf8(
      String text, int removedByteCount, String expected) {
    byte[] bytes = text.getBytes(UTF_8);
    byte[] truncated = Arrays.copyOf(bytes, bytes.length - removedByteCount);

    assertThat(repairAfterRejection(truncated, parseCharset(DEFAULT_HINT))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "Köln,x-UTF-16LE-BOM,windows-1252",
    "Köln,UTF-16,windows-1252",
    "5 €,windows-1252,ISO-8859-15",
    "Köln,ISO-8859-1,UTF-8"
  })
  void namesTheActualCharset(String text, String actualCharset, String wrongCharset) {
    assertThat(repairAfterRejection(text.getBytes(Charset.forName(actualCharset)), wrongCharset))
        .isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "5AC3BC72696368 20 C9636F6C65",
    "C9636F6C65 20 E69DB1E4BAAC",
    "BC72696368 20 5AC3BC72696368"
  })
  void rejectsUtf8MixedWithOtherBytes(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));

    assertThatThrownBy(() -> repairBytes(bytes, parseCharset(DEFAULT_HINT)))
        .isInstanceOf(SparkInvalidDataException.class)
        .hasMessageContaining("multi-byte UTF-8 mixed with an invalid sequence");
  }
}
