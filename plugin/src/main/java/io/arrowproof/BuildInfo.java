package io.arrowproof;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/**
 * The version of this jar, and the Spark and Scala versions that it was compiled against.
 *
 * @param scalaVersion the binary version, such as 2.13
 */
record BuildInfo(String version, String sparkVersion, String scalaVersion) {
  static BuildInfo loadFromResource() {
    var properties = new Properties();
    try (InputStream input = BuildInfo.class.getResourceAsStream("build.properties")) {
      properties.load(input);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new BuildInfo(
        properties.getProperty("version"),
        properties.getProperty("spark"),
        properties.getProperty("scala"));
  }

  /** Throws at start-up on a Spark version that would cause linkage errors in queries. */
  void requireCompatibleRuntime(String runtimeSparkVersion, String runtimeScalaVersion) {
    if (!getReleaseLine(runtimeSparkVersion).equals(getReleaseLine(sparkVersion))
        || !runtimeScalaVersion.startsWith(scalaVersion + ".")) {
      throw new IllegalStateException(
          "This Arrowproof jar is for Spark %s on Scala %s, but this is Spark %s on Scala %s."
                  .formatted(
                      getReleaseLine(sparkVersion),
                      scalaVersion,
                      runtimeSparkVersion,
                      runtimeScalaVersion)
              + " Use arrowproof-spark_2.13 for Spark 4.0 and later, and arrowproof-spark_2.12"
              + " (./arrowproof jar --spark 3.5) for Spark 3.5 on Scala 2.12.");
    }
  }

  private static String getReleaseLine(String fullVersion) {
    String[] parts = fullVersion.split("\\.", 3);
    return Integer.parseInt(parts[0]) >= 4 ? "4.0 and later" : parts[0] + "." + parts[1];
  }
}
