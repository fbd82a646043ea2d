package io.arrowproof.tables.iceberg;

import java.util.regex.Pattern;

/** Compares file locations, which manifests store as unescaped strings and not as valid URIs. */
final class Locations {
  private static final Pattern LOCAL_SCHEME = Pattern.compile("^file:/+");
  private static final Pattern S3_SCHEME = Pattern.compile("^s3[an]://");

  private Locations() {}

  static String getFileName(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** Returns one form for equivalent locations, such as {@code file:/a} and {@code /a}. */
  static String normalizeScheme(String location) {
    return S3_SCHEME
        .matcher(LOCAL_SCHEME.matcher(location).replaceFirst("/"))
        .replaceFirst("s3://");
  }
}
