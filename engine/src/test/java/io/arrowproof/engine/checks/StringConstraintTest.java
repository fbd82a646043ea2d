package io.arrowproof.engine.checks;

import static io.arrowproof.engine.checks.StringConstraint.NOT_DOUBLE_ENCODED;
import static io.arrowproof.engine.checks.StringConstraint.NO_NUL_CHARACTER;
import static io.arrowproof.engine.checks.StringConstraint.NO_REPLACEMENT_CHARACTER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StringConstraintTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Zürich", "café", "voilà", "Österreich", "CAFÉ", "Ångström", "São Paulo", "£5", "25 °C",
            "€9",
        "it’s", "Łódź", "Dvořák", "Ștefan", "Москва", "Αθήνα", "שלום", "مرحبا", "日本語", "한국",
        "Việt", "ok 😀", "\uFEFFid"
      })
  void detectsTextDecodedAsWindows1252OrLatin1(String text) {
    for (Charset charset : List.of(Charset.forName("windows-1252"), ISO_8859_1)) {
      String doubleEncoded = new String(text.getBytes(UTF_8), charset);
      // Java decodes the five unassigned bytes of Windows-1252 to U+FFFD.
      StringConstraint constraint =
          doubleEncoded.contains("\uFFFD") ? NO_REPLACEMENT_CHARACTER : NOT_DOUBLE_ENCODED;
      assertThat(findViolation(constraint, doubleEncoded)).as(doubleEncoded).isNotNegative();
    }
    assertThat(findViolation(NOT_DOUBLE_ENCODED, text)).isEqualTo(Utf8.NOT_FOUND);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NESTLÉ®", "JOSÉ’S", "„Spaß“", "«\u00A0café\u00A0»", "“IRMÃ”", "AMANHÃ…", "UMEÅ’s", "12 Å²",
        "víš…", "Úžasný", "PÂTÉ", "NÃO", "PÅ\u00A0vej", "”HYVÄÄ”", "MÄŠA", "Fuß…"
      })
  void acceptsAccentedLettersBeforePunctuation(String text) {
    assertThat(findViolation(NOT_DOUBLE_ENCODED, text)).isEqualTo(Utf8.NOT_FOUND);
  }

  @Test
  void acceptsTheJdksLocalizedNamesInAnyCaseAndQuotes() {
    List<String> names =
        Stream.of("cs", "de", "et", "fi", "fr", "is", "pt", "ro", "sk", "sv", "tr", "vi")
            .map(Locale::forLanguageTag)
            .flatMap(language ->
                Stream.of(Locale.getISOCountries())
                    .map(region -> Locale.forLanguageTag("und-" + region))
                    .map(region -> region.getDisplayCountry(language)))
            .flatMap(name -> Stream.of(name, name.toUpperCase(Locale.ROOT)))
            .flatMap(name -> Stream.of("“" + name + "”", "«" + name + "\u00A0»", name + "…"))
            .toList();
    assertThat(names).anyMatch(name -> name.contains("Ã"));
    assertThat(names).filteredOn(name -> findViolation(NOT_DOUBLE_ENCODED, name) >= 0).isEmpty();
  }

  @Test
  void findsNulAndReplacementAtEveryIndex() {
    for (int index = 0; index < 20; index++) {
      for (String suffix : List.of("", "\1\1\1\1\1\1\1\1\1")) {
        String prefix = "\1".repeat(index);
        assertThat(findViolation(NO_NUL_CHARACTER, prefix + "\0" + suffix)).isEqualTo(index);
        assertThat(findViolation(NO_REPLACEMENT_CHARACTER, prefix + "\uFFFC\uFFFD" + suffix))
            .isEqualTo(index + 3);
      }
    }
  }

  @Test
  void reportsARangeWheneverItReportsASubrange() {
    Random random = new Random(32);
    String alphabet = "aAÃÅÐâ€¼’…\u00A0š";
    int matchCount = 0;
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(6, 0, alphabet.length()).forEach(index -> text.append(alphabet.charAt(index)));
      byte[] bytes = text.toString().getBytes(UTF_8);
      int start = random.nextInt(3);
      if (NOT_DOUBLE_ENCODED.findViolation(bytes, start, bytes.length - start - random.nextInt(3))
          >= 0) {
        matchCount++;
        assertThat(NOT_DOUBLE_ENCODED.findViolation(bytes, 0, bytes.length)).isNotNegative();
      }
    }
    assertThat(matchCount).isPositive();
  }

  private static long findViolation(StringConstraint constraint, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return constraint.findViolation(bytes, 0, bytes.length);
  }
}
