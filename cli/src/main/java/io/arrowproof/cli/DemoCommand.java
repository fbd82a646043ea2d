package io.arrowproof.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs {@link Demo} on an embedded Spark, with a warehouse in a temporary directory. */
@Command(
    name = "demo",
    description = "Runs the guard, the audit and the gate on Spark and Iceberg.")
final class DemoCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    Path directory = Files.createTempDirectory("arrowproof-demo");
    Map<String, String> settings =
        Map.of(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.catalog.lake",
            "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type",
            "hadoop",
            "spark.sql.catalog.lake.warehouse",
            directory.resolve("lake").toString(),
            "spark.sql.warehouse.dir",
            directory.resolve("warehouse").toString(),
            "spark.sql.shuffle.partitions",
            "1",
            "spark.ui.showConsoleProgress",
            "false");
    try (SparkSession spark = EmbeddedSpark.startSession(settings)) {
      new Demo(new DemoPrinter(spark, out), spark, directory).runSteps();
    } finally {
      PathUtils.deleteDirectory(directory);
    }
    return 0;
  }
}
