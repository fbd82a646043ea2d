package io.arrowproof.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class ColumnPathTest {
  @Property(seed = "31", tries = 300)
  void parsesToStringOutput(
      @ForAll @Size(min = 1, max = 3)
          List<@Chars({'a', '.', '`', ',', ' '}) @StringLength(max = 4) String> names) {
    ColumnPath path = ColumnPath.of(names);
    assertThat(ColumnPath.parse(path.toString())).isEqualTo(path);
  }

  @Example
  void quotesOnlyAmbiguousNames() {
    assertThat(ColumnPath.of("home city", "a.b", "", "x`y"))
        .hasToString("home city.`a.b`.``.`x``y`");
  }

  @Example
  void rejectsMalformedText() {
    for (String text : List.of("", "a.", "a..b", "`a", "`a`b")) {
      assertThatIllegalArgumentException().as(text).isThrownBy(() -> ColumnPath.parse(text));
    }
  }

  @Example
  void quotesKeywordsAndEscapesVariablesInSql() {
    assertThat(ColumnPath.of("amount", "null", "a b").toSql()).isEqualTo("amount.`null`.`a b`");
    assertThat(ColumnPath.of("${env:HOME}'\n").toSql())
        .isEqualTo("IDENTIFIER('`\\u0024{env:HOME}\\'\\u000A`')");
  }

  @Example
  void escapesControlCharactersInAFinding() {
    Finding finding = Finding.inColumn(Code.INVALID_UTF8, ColumnPath.of("a\r\n\033[2J"), "invalid");
    assertThat(finding.describe("")).doesNotContainPattern("\\p{Cc}").contains("a\\u000D\\u000A");
  }

  @Example
  void ignoresByNamesInsteadOfTextPrefix() {
    Ignored ignored = Ignored.parse("invalid_utf8:RAW, decimal_precision:`a,b.c`.d,null_map_key");
    assertThat(ignored.isIgnored(Code.INVALID_UTF8, ColumnPath.of("raw", "payload"))).isTrue();
    assertThat(ignored.isIgnored(Code.INVALID_UTF8, ColumnPath.of("raw.payload"))).isFalse();
    assertThat(ignored.isIgnored(Code.DECIMAL_PRECISION, ColumnPath.of("a,b.c", "d"))).isTrue();
    assertThat(ignored.isIgnored(Code.DECIMAL_PRECISION, ColumnPath.of("a,b.c"))).isFalse();
    assertThat(ignored.isIgnored(Code.NULL_MAP_KEY, ColumnPath.of("m", "key"))).isTrue();
  }
}
