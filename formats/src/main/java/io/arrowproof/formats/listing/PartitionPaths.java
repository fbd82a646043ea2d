package io.arrowproof.formats.listing;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Builds and parses partition paths: Hive-style {@code name=value} directories joined by slashes. A
 * null path means unpartitioned.
 */
public final class PartitionPaths {
  /** The directory value that encodes null. */
  public static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

  private static final Pattern ESCAPE_SEQUENCE = Pattern.compile("%(\\p{XDigit}{2})");

  private PartitionPaths() {}

  /** Returns the partition directories at the end of {@code directory}. */
  static @Nullable String extractPartitionPath(@Nullable Path directory) {
    return directory != null && isPartitionDirectory(directory.getName())
        ? appendDirectory(extractPartitionPath(directory.getParent()), directory.getName())
        : null;
  }

  /** Returns the partition path of the entries in the subdirectory named {@code directory}. */
  static @Nullable String appendDirectory(@Nullable String partition, String directory) {
    if (!isPartitionDirectory(directory)) {
      return partition;
    }
    return partition == null ? directory : partition + "/" + directory;
  }

  /** Returns the unescaped values by column name. Lookups are case-insensitive. */
  public static Map<String, String> parseValues(String partition) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String directory : partition.split("/", -1)) {
      String[] nameAndValue = directory.split("=", 2);
      values.put(unescapeText(nameAndValue[0]), unescapeText(nameAndValue[1]));
    }
    return values;
  }

  /** As in Hive and Spark, each {@code %XX} is one character, not one byte of UTF-8. */
  private static String unescapeText(String text) {
    return ESCAPE_SEQUENCE
        .matcher(text)
        .replaceAll(match ->
            Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))));
  }

  private static boolean isPartitionDirectory(String directory) {
    return directory.indexOf('=') > 0;
  }
}
