package io.arrowproof.formats.listing;

import io.arrowproof.formats.Input;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Lists directories and opens files. Serializable, so that another JVM can open a listed file. */
public interface Storage extends Serializable {
  /** A file or directory. */
  record Entry(URI uri, String name, boolean isDirectory, long length) {}

  /** Supplies the Hadoop configuration in the JVM that uses the storage. */
  @FunctionalInterface
  interface ConfigurationSource extends Serializable {
    Configuration getConfiguration();
  }

  /**
   * Returns the fastest storage that can access all of {@code qualifiedPaths}.
   *
   * @param distributeConf called only if the storage needs {@code hadoopConf}
   */
  static Storage createForPaths(
      List<Path> qualifiedPaths,
      Configuration hadoopConf,
      Function<Configuration, ConfigurationSource> distributeConf) {
    boolean isLocal =
        hadoopConf.get("fs.file.impl") == null
            && qualifiedPaths.stream().allMatch(path -> "file".equals(path.toUri().getScheme()));
    return isLocal ? createLocal() : new HadoopStorage(distributeConf.apply(hadoopConf));
  }

  /** Returns the local file system, which needs no Hadoop configuration. */
  static Storage createLocal() {
    return new LocalStorage();
  }

  /** Returns the entry at {@code path}, or throws a {@link java.io.FileNotFoundException}. */
  Entry getEntry(Path path) throws IOException;

  List<Entry> listDirectory(URI directory) throws IOException;

  Input openFile(URI file, long listedLength) throws IOException;
}
