package io.arrowproof.iceberg.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

/** Two JVMs insert the same keys at the same time, through one JDBC catalog. */
class ConcurrentProcessesTest {
  private static final int KEY_COUNT = 5;
  private static final String RESULT_PREFIX = "committed=";

  @Test
  void exactlyOneWriterCommitsEachKey() throws Exception {
    String table =
        IcebergFixture.createTable(
            "jdbc", "id INT, writer STRING", "arrowproof.check.pk=PRIMARY KEY (id)");
    Process process = startSecondWriter(table);
    List<String> expectedRows = new ArrayList<>();
    try (PrintWriter keyWriter = new PrintWriter(process.outputWriter(UTF_8), true);
        BufferedReader output = process.inputReader(UTF_8)) {
      // The first key has one writer, and waits for the second JVM to start.
      keyWriter.println(0);
      assertThat(readResult(output)).isTrue();
      expectedRows.add("0,second");
      for (int key = 1; key <= KEY_COUNT; key++) {
        keyWriter.println(key);
        boolean isCommitted = insertKey(IcebergFixture.getSpark(), table, key, "first");

        assertThat(readResult(output)).as("key %d", key).isNotEqualTo(isCommitted);
        expectedRows.add(key + (isCommitted ? ",first" : ",second"));
      }
    } finally {
      process.destroy();
    }

    IcebergFixture.executeSql("REFRESH TABLE %s", table);
    assertThat(IcebergFixture.queryRows("SELECT * FROM %s", table)).isEqualTo(expectedRows);
  }

  /** Returns false if the primary key rejected the row. Any other error propagates. */
  private static boolean insertKey(SparkSession spark, String table, int key, String writerName) {
    try {
      spark.sql("INSERT INTO %s VALUES (%d, '%s')".formatted(table, key, writerName));
      return true;
    } catch (Exception e) {
      assertThat(e).hasMessageContainingAll("[check_failed]", "check pk");
      return false;
    }
  }

  private static boolean readResult(BufferedReader output) throws IOException {
    StringBuilder log = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(RESULT_PREFIX)) {
        return Boolean.parseBoolean(line.substring(RESULT_PREFIX.length()));
      }
      log.append(line).append('\n');
    }
    throw new AssertionError("The second JVM exited:\n" + log);
  }

  private static Process startSecondWriter(String table) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    for (Tuple2<String, String> setting :
        IcebergFixture.getSpark().sparkContext().getConf().getAll()) {
      if (setting._1().matches("spark\\.(sql\\..*|plugins|master|ui\\.enabled)")) {
        command.add("-D" + setting._1() + "=" + setting._2());
      }
    }
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), SecondWriter.class.getName(), table));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  /** Inserts each key from standard input into the table that its argument names. */
  static final class SecondWriter {
    private SecondWriter() {}

    public static void main(String[] arguments) {
      int exitCode = 1;
      try {
        SparkSession spark = SparkSession.builder().getOrCreate();
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
            .lines()
            .forEach(key ->
                System.out.println(
                    RESULT_PREFIX
                        + insertKey(spark, arguments[0], Integer.parseInt(key), "second")));
        exitCode = 0;
      } catch (Throwable e) {
        e.printStackTrace();
      } finally {
        // Spark's non-daemon threads would prevent JVM exit and block the test.
        System.exit(exitCode);
      }
    }
  }
}
