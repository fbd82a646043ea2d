package io.arrowproof;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuildInfoTest {
  @ParameterizedTest
  @CsvSource({
    "4.1.4, 2.13, 4.0.0, 2.13.16",
    "4.1.4, 2.13, 4.3.0-vendor.1, 2.13.18",
    "3.5.10, 2.12, 3.5.1, 2.12.18"
  })
  void acceptsSparkOfTheSameReleaseLine(
      String buildSparkVersion,
      String buildScalaVersion,
      String runtimeSparkVersion,
      String runtimeScalaVersion) {
    assertThatNoException()
        .isThrownBy(() ->
            new BuildInfo("1", buildSparkVersion, buildScalaVersion)
                .requireCompatibleRuntime(runtimeSparkVersion, runtimeScalaVersion));
  }

  @ParameterizedTest
  @CsvSource({
    "4.1.4, 2.13, 3.5.10, 2.13.8",
    "3.5.10, 2.12, 4.1.4, 2.13.17",
    "3.5.10, 2.12, 3.5.10, 2.13.8",
    "3.5.10, 2.12, 3.4.4, 2.12.17"
  })
  void namesTheCompatibleJarOnAnotherReleaseLine(
      String buildSparkVersion,
      String buildScalaVersion,
      String runtimeSparkVersion,
      String runtimeScalaVersion) {
    assertThatIllegalStateException()
        .isThrownBy(() ->
            new BuildInfo("1", buildSparkVersion, buildScalaVersion)
                .requireCompatibleRuntime(runtimeSparkVersion, runtimeScalaVersion))
        .withMessageContainingAll("this is Spark " + runtimeSparkVersion, "arrowproof-spark_2.12");
  }
}
