package io.arrowproof.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.arrowproof.engine.Level;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.OnFailure;
import java.util.Map;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void tablePropertyOverridesSessionSettingAndDefault() {
    var conf = new SQLConf();
    assertThat(Settings.WRITE_LEVEL.getValue(conf)).isEqualTo(Level.FULL);

    conf.setConfString("spark.arrowproof.write.level", " Minimal ");
    assertThat(Settings.WRITE_LEVEL.getValue(conf, Map.of())).isEqualTo(Level.MINIMAL);
    assertThat(Settings.WRITE_LEVEL.getValue(conf, Map.of("arrowproof.write.level", "STRICT")))
        .isEqualTo(Level.STRICT);
  }

  @Test
  void parsesEveryDefaultValue() {
    assertThat(Settings.ALL)
        .allSatisfy(setting -> assertThat(setting.getValue(new SQLConf())).isNotNull());
  }

  @Test
  void acceptsQuarantineOnlyAsTableProperty() {
    var properties = Map.of("arrowproof.write.on-failure", "quarantine");
    assertThat(Settings.WRITE_ON_FAILURE.getValue(new SQLConf(), properties))
        .isEqualTo(OnFailure.QUARANTINE);
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            SessionSettings.requireValidSetting("spark.arrowproof.write.onFailure", "quarantine"))
        .withMessageEndingWith("expected one of fail, warn");
  }

  @ParameterizedTest
  @CsvSource({
    "arrowproof.write.levle, full, arrowproof.write.level",
    "Arrowproof.write.level, full, Unknown table property",
    "arrowproof.check., id > 0, arrowproof.check.NAME",
    "arrowproof.write.read-back, yes, 'true, false'",
    "arrowproof.ignore, offset_negative, invalid_utf8",
    "arrowproof.quarantine.max-fraction, half, from 0 to 1",
    "arrowproof.quarantine.max-fraction, 50, from 0 to 1",
    "arrowproof.quarantine.max-fraction, NaN, from 0 to 1"
  })
  void rejectsInvalidTablePropertyAndListsAllowedValues(
      String key, String value, String expectedMessage) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ArrowproofProperties.requireValidProperties(Map.of(key, value)))
        .withMessageContaining(expectedMessage);
  }

  @Test
  void readsChecksByNameAndIgnoresOtherPrefixes() {
    var properties = Map.of("arrowproof.check.positive", "id > 0", "write.format.default", "orc");
    assertThatNoException()
        .isThrownBy(() -> ArrowproofProperties.requireValidProperties(properties));
    assertThat(CheckProperties.getDefinitions(properties))
        .containsExactly(new CheckDefinition("positive", "id > 0", null));
  }
}
