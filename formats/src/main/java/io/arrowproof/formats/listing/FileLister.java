package io.arrowproof.formats.listing;

import static java.util.Comparator.comparing;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.listing.Storage.Entry;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Lists the files under paths, with one concurrent request per directory. Spark's file index is not
 * used because it omits empty files and fails on the first unreadable directory.
 */
public final class FileLister {
  /** Listing is bound by storage latency, so this exceeds the core count. */
  private static final int THREAD_COUNT = 16;

  /** One storage request. Returns the requests for its subdirectories. */
  private interface ListingTask extends Callable<List<ListingTask>> {}

  private final Storage storage;
  private final Set<ListedFile> files = new ConcurrentSkipListSet<>(comparing(ListedFile::uri));

  private FileLister(Storage storage) {
    this.storage = storage;
  }

  /**
   * Returns the distinct files that match {@code paths}, sorted by URI. Each path is a file, a
   * directory or a glob.
   *
   * @throws IllegalArgumentException if any path matches no file
   */
  public static List<ListedFile> listMatchingFiles(Storage storage, List<Path> paths)
      throws IOException {
    Map<Path, FileLister> listings = new LinkedHashMap<>();
    paths.forEach(path -> listings.put(path, new FileLister(storage)));
    List<ListingTask> tasks = new ArrayList<>();
    listings.forEach((path, listing) -> tasks.add(() -> listing.visitPath(path)));
    runTasks(tasks);
    FileLister mergedListing = new FileLister(storage);
    listings.forEach((path, listing) -> {
      if (listing.files.isEmpty()) {
        throw new IllegalArgumentException(
            "Cannot audit '"
                + path
                + "': the path matches no file. Names that start with . or _ are skipped.");
      }
      mergedListing.files.addAll(listing.files);
    });
    return List.copyOf(mergedListing.files);
  }

  /**
   * Returns the files at or under {@code directories}, sorted by URI. A missing path becomes an
   * entry with a listing error.
   */
  public static List<ListedFile> listTableFiles(Storage storage, List<Path> directories)
      throws IOException {
    FileLister listing = new FileLister(storage);
    runTasks(
        directories.stream()
            .<ListingTask>map(directory -> () -> listing.visitTablePath(directory))
            .toList());
    return List.copyOf(listing.files);
  }

  private static void runTasks(List<ListingTask> initialTasks) throws IOException {
    ExecutorService executor =
        Executors.newFixedThreadPool(THREAD_COUNT, FileLister::createDaemonThread);
    try {
      List<ListingTask> tasks = initialTasks;
      while (!tasks.isEmpty()) {
        List<ListingTask> nextTasks = new ArrayList<>();
        for (Future<List<ListingTask>> future : executor.invokeAll(tasks)) {
          nextTasks.addAll(future.get());
        }
        tasks = nextTasks;
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException runtimeError) {
        throw new IllegalArgumentException(
            "Cannot list the path: " + runtimeError.getMessage(), runtimeError);
      }
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The listing was interrupted");
    } finally {
      executor.shutdownNow();
    }
  }

  /** Treats {@code path} as a glob only if it does not exist literally. */
  private List<ListingTask> visitPath(Path path) throws IOException {
    try {
      return visitRoot(storage.getEntry(path), List.of());
    } catch (FileNotFoundException e) {
      return GlobExpander.expand(path.toUri().getPath()).stream()
          .<ListingTask>map(glob -> () -> visitGlob(new Path(path, new Path(null, null, glob))))
          .toList();
    }
  }

  private List<ListingTask> visitGlob(Path pattern) throws IOException {
    List<String> pathSegments = List.of(pattern.toUri().getPath().substring(1).split("/"));
    Path root = new Path(pattern, "/");
    int literalCount = 0;
    while (literalCount < pathSegments.size()
        && pathSegments.get(literalCount).chars().noneMatch(FileLister::isWildcard)) {
      root = new Path(root, new Path(null, null, pathSegments.get(literalCount++)));
    }
    List<String> remainingGlobs = pathSegments.subList(literalCount, pathSegments.size());
    try {
      return visitRoot(storage.getEntry(root), remainingGlobs);
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  private List<ListingTask> visitTablePath(Path directory) {
    try {
      return visitRoot(storage.getEntry(directory), List.of());
    } catch (IOException e) {
      return recordListingFailure(
          directory.toUri(), PartitionPaths.extractPartitionPath(directory), e);
    }
  }

  private List<ListingTask> visitRoot(Entry root, List<String> globs) {
    Path path = new Path(null, null, root.uri().getPath());
    return visitEntry(root, globs, PartitionPaths.extractPartitionPath(path.getParent()));
  }

  /** Visits an entry whose name matched. {@code globs} has one pattern per remaining depth. */
  private List<ListingTask> visitEntry(
      Entry entry, List<String> globs, @Nullable String partitionPath) {
    if (entry.isDirectory()) {
      String childPartition =
          PartitionPaths.appendDirectory(partitionPath, getDirectoryName(entry.uri()));
      return List.of(() -> listDirectory(entry.uri(), globs, childPartition));
    }
    if (globs.isEmpty()) {
      files.add(new ListedFile(entry.uri().toString(), entry.length(), partitionPath, null));
    }
    return List.of();
  }

  private List<ListingTask> listDirectory(
      URI directory, List<String> globs, @Nullable String partitionPath) {
    List<Entry> entries;
    try {
      entries = storage.listDirectory(directory);
    } catch (IOException e) {
      return recordListingFailure(directory, partitionPath, e);
    }
    String glob = globs.isEmpty() ? "*" : globs.get(0);
    List<String> remainingGlobs = globs.isEmpty() ? globs : globs.subList(1, globs.size());
    GlobPattern pattern = new GlobPattern(glob);
    boolean includesHidden = isHidden(glob);
    List<ListingTask> tasks = new ArrayList<>();
    for (Entry entry : entries) {
      if ((includesHidden || !isHidden(entry.name()))
          && (globs.isEmpty() || pattern.matches(entry.name()))) {
        tasks.addAll(visitEntry(entry, remainingGlobs, partitionPath));
      }
    }
    return tasks;
  }

  private List<ListingTask> recordListingFailure(
      URI directory, @Nullable String partitionPath, IOException cause) {
    Finding finding =
        cause instanceof FileNotFoundException
            ? Finding.of(Code.FILE_MISSING, "the file or directory does not exist")
            : Finding.of(Code.IO_ERROR, "cannot list the directory:  " + cause);
    files.add(new ListedFile(directory.toString(), 0, partitionPath, finding));
    return List.of();
  }

  private static Thread createDaemonThread(Runnable task) {
    Thread thread = new Thread(task, "arrowproof-listing");
    thread.setDaemon(true);
    return thread;
  }

  private static String getDirectoryName(URI directory) {
    return new Path(null, null, directory.getPath()).getName();
  }

  private static boolean isWildcard(int character) {
    return "*?[{\\".indexOf(character) >= 0;
  }

  /** Whether Spark skips this name, or it is an object store's directory marker. */
  private static boolean isHidden(String fileName) {
    return fileName.startsWith(".")
        || (fileName.startsWith("_") && !fileName.contains("="))
        || fileName.endsWith("._COPYING_")
        || fileName.endsWith("_$folder$");
  }
}
