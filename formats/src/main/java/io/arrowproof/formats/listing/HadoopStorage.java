package io.arrowproof.formats.listing;

import io.arrowproof.formats.Input;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Storage on any Hadoop file system. */
final class HadoopStorage implements Storage {
  private final ConfigurationSource hadoopConf;

  HadoopStorage(ConfigurationSource hadoopConf) {
    this.hadoopConf = hadoopConf;
  }

  @Override
  public Entry getEntry(Path path) throws IOException {
    return toEntry(getFileSystem(path).getFileStatus(path));
  }

  @Override
  public List<Entry> listDirectory(URI directory) throws IOException {
    Path path = new Path(directory);
    List<Entry> entries = new ArrayList<>();
    for (FileStatus status : getFileSystem(path).listStatus(path)) {
      // The status of a symlink, such as a ViewFS mount point, omits the type of its target.
      entries.add(status.isSymlink() ? resolveSymlink(status) : toEntry(status));
    }
    return entries;
  }

  @Override
  public Input openFile(URI file, long listedLength) throws IOException {
    Path path = new Path(file);
    FSDataInputStream stream = getFileSystem(path).open(path);
    return new Input() {
      @Override
      public long length() {
        return listedLength;
      }

      @Override
      public void readFully(long position, byte[] target, int offset, int length)
          throws IOException {
        stream.readFully(position, target, offset, length);
      }

      @Override
      public void close() throws IOException {
        stream.close();
      }
    };
  }

  private Entry resolveSymlink(FileStatus link) {
    try {
      return getEntry(link.getPath());
    } catch (IOException e) {
      // openFile fails with the same error, which is reported then.
      return toEntry(link);
    }
  }

  private FileSystem getFileSystem(Path path) throws IOException {
    return path.getFileSystem(hadoopConf.getConfiguration());
  }

  private static Entry toEntry(FileStatus status) {
    Path path = status.getPath();
    return new Entry(path.toUri(), path.getName(), status.isDirectory(), status.getLen());
  }
}
