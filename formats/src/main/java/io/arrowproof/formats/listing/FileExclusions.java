package io.arrowproof.formats.listing;

import io.arrowproof.engine.internal.text.SqlText;
import java.net.URI;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.fs.GlobPattern;

/** The globs of files to omit from an audit. */
public final class FileExclusions {
  private final List<String> globs;
  private final List<Predicate<String>> pathMatchers;

  /**
   * A glob without a slash matches a file's name, and one with a slash the end of its path.
   *
   * @throws IllegalArgumentException if a glob is blank or malformed
   */
  public FileExclusions(List<String> globs) {
    this.globs = List.copyOf(globs);
    this.pathMatchers = globs.stream().map(FileExclusions::compileGlob).toList();
  }

  private static Predicate<String> compileGlob(String glob) {
    String description = "Cannot parse the exclude glob '" + SqlText.escapeControlCharacters(glob);
    if (glob.isBlank()) {
      throw new IllegalArgumentException(description + "': it is blank");
    }
    GlobPattern pattern;
    try {
      pattern = new GlobPattern(glob.indexOf('/') > 0 ? "*/" + glob : glob);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(description + "': it is malformed", e);
    }
    return path ->
        pattern.matches(glob.contains("/") ? path : path.substring(path.lastIndexOf('/') + 1));
  }

  /**
   * Returns the {@code files} that match no glob.
   *
   * @throws IllegalArgumentException if there are none, since an empty audit would pass
   */
  public List<ListedFile> filterFiles(List<ListedFile> files) {
    if (globs.isEmpty()) {
      return files;
    }
    List<ListedFile> includedFiles = files.stream().filter(file -> !isExcluded(file)).toList();
    if (includedFiles.isEmpty()) {
      throw new IllegalArgumentException(
          SqlText.escapeControlCharacters(
              "Cannot audit the path: exclude "
                  + globs
                  + " matches all "
                  + files.size()
                  + " files"));
    }
    return includedFiles;
  }

  private boolean isExcluded(ListedFile file) {
    String path = URI.create(file.uri()).getPath();
    return pathMatchers.stream().anyMatch(matcher -> matcher.test(path));
  }
}
