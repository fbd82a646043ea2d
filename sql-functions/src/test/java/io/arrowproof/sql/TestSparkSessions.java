package io.arrowproof.sql;

import io.arrowproof.engine.Ignored;
import io.arrowproof.sql.functions.SqlFunctions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.internal.SQLConf;
import scala.runtime.BoxedUnit;

/** One SparkContext for all tests of this module, with an Iceberg catalog named lake. */
public final class TestSparkSessions {
  public static final String IGNORE_KEY = "spark.arrowproof.ignore";

  private static final SparkContext CONTEXT = startContext();

  private TestSparkSessions() {}

  /** Creates a session with the aggregate and the row functions. */
  public static SparkSession createSession() {
    return createSession(extensions -> {});
  }

  /** Creates a session that also has {@code extraExtensions}, and makes it the active session. */
  public static SparkSession createSession(Consumer<SparkSessionExtensions> extraExtensions) {
    SparkSession session =
        SparkSession.builder()
            .withExtensions(extensions -> {
              SqlFunctions.registerFunctions(
                  extensions, () -> Ignored.parse(SQLConf.get().getConfString(IGNORE_KEY, "")));
              extraExtensions.accept(extensions);
              return BoxedUnit.UNIT;
            })
            .config(CONTEXT.getConf())
            .create();
    SparkSession.setActiveSession(session);
    return session;
  }

  private static SparkContext startContext() {
    Path directory = createTempDirectory();
    return new SparkContext(
        new SparkConf()
            .setAppName("arrowproof-tests")
            // Two threads, and two attempts for each task.
            .setMaster("local[2,2]")
            .set("spark.ui.enabled", "false")
            .set("spark.sql.shuffle.partitions", "2")
            .set("spark.sql.warehouse.dir", directory.resolve("warehouse").toString())
            .set(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .set("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
            .set("spark.sql.catalog.lake.type", "hadoop")
            .set("spark.sql.catalog.lake.warehouse", directory.resolve("lake").toString()));
  }

  private static Path createTempDirectory() {
    try {
      return Files.createTempDirectory(Path.of("target").toAbsolutePath(), "spark");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
