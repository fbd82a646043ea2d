package io.arrowproof.formats.listing;

import io.arrowproof.formats.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * Storage on the local disk. Hadoop's local file system is not used because it is slow, fails on a
 * colon in a name, omits entries that it cannot stat, and reports a corrupt page as a checksum
 * error.
 */
final class LocalStorage implements Storage {
  @Override
  public Entry getEntry(org.apache.hadoop.fs.Path path) throws IOException {
    Path localPath = Path.of(path.toUri().getPath());
    if (Files.notExists(localPath)) {
      throw new FileNotFoundException(path.toString());
    }
    return toEntry(localPath);
  }

  @Override
  public List<Entry> listDirectory(URI directory) throws IOException {
    Path parent = Path.of(directory);
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(parent)) {
      for (Path child : children) {
        Entry entry = toEntry(child);
        boolean isCycle = entry.isDirectory() && parent.toRealPath().startsWith(child.toRealPath());
        if (!isCycle) {
          entries.add(entry);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return entries;
  }

  @Override
  public Input openFile(URI file, long listedLength) throws IOException {
    Path path = Path.of(file);
    // Opening a named pipe would block indefinitely.
    if (listedLength == 0 && Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
      throw new IOException("not a regular file");
    }
    return Input.of(path);
  }

  /** The URI preserves the bytes of the name under any JVM locale. */
  private static Entry toEntry(Path path) {
    String fileName = String.valueOf(path.getFileName());
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      return new Entry(path.toUri(), fileName, attributes.isDirectory(), attributes.size());
    } catch (IOException e) {
      // For example a dangling symlink. openFile fails with the same error, which is reported then.
      return new Entry(path.toUri(), fileName, false, 0);
    }
  }
}
