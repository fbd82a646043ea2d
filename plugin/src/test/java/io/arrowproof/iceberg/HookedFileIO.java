package io.arrowproof.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.InputFile;

/** A local FileIO that runs a test hook before it opens a file. */
public final class HookedFileIO extends HadoopFileIO {
  public interface Hook {
    void runHook(Path file) throws IOException;
  }

  private static final Map<String, Hook> HOOKS = new ConcurrentHashMap<>();

  /** Runs {@code hook} once, for the first opened file whose path contains {@code pattern}. */
  public static void runBeforeOpening(String pattern, Hook hook) {
    HOOKS.put(pattern, hook);
  }

  public static void runBeforeOpeningDataFile(String table, Hook hook) {
    runBeforeOpening(table.replace('.', '/') + "/data/", hook);
  }

  @Override
  public InputFile newInputFile(String path) {
    runHooks(path);
    return super.newInputFile(path);
  }

  @Override
  public InputFile newInputFile(String path, long length) {
    runHooks(path);
    return super.newInputFile(path, length);
  }

  private static void runHooks(String path) {
    for (String pattern : HOOKS.keySet()) {
      Hook hook = path.matches(".*" + pattern + ".*") ? HOOKS.remove(pattern) : null;
      try {
        if (hook != null) {
          hook.runHook(Path.of(path.replaceFirst("^file:", "")));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
