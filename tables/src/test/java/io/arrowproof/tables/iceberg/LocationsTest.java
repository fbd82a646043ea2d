package io.arrowproof.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationsTest {
  @ParameterizedTest
  @CsvSource({
    "file:/a/b, /a/b",
    "file:///a/b, /a/b",
    "s3a://bucket/a, s3://bucket/a",
    "s3n://bucket/a, s3://bucket/a",
    "s3://bucket//a b/file:/c, s3://bucket//a b/file:/c",
    "hdfs://host/a/b, hdfs://host/a/b"
  })
  void normalizesOnlySchemesThatAddressTheSameFile(String location, String expected) {
    assertThat(Locations.normalizeScheme(location)).isEqualTo(expected);
  }
}
