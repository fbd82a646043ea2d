package io.arrowproof.sql.compat;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.sources.DataSourceRegister;
import scala.Tuple2;

/** Finds the scans of Spark's built-in file sources in an optimized logical plan. */
public final class FileScans {
  private FileScans() {}

  /**
   * One scan.
   *
   * @param format the source's short name in lower case, such as {@code csv}
   * @param options the reader's options, with case-insensitive keys
   */
  public record FileSourceScan(
      String format,
      Map<String, String> options,
      FileIndex index,
      List<Expression> partitionFilters) {

    /** Returns the URIs of the files in the partitions that the scan reads. */
    public List<URI> listFiles() {
      List<PartitionDirectory> partitions =
          ScalaInterop.toList(
              index.listFiles(ScalaInterop.toSeq(partitionFilters), ScalaInterop.toSeq(List.of())));
      return partitions.stream()
          .flatMap(
              partition -> ScalaInterop.<FileStatusWithMetadata>toList(partition.files()).stream())
          .map(file -> file.getPath().toUri())
          .toList();
    }

    /** Returns the Hadoop configuration with which the scan opens its files. */
    public Configuration createHadoopConf(SparkSession spark) {
      return spark.sessionState().newHadoopConfWithOptions(ScalaInterop.toMap(options));
    }
  }

  /** Returns the scans of {@code plan}, including those of subqueries and cached plans. */
  public static List<FileSourceScan> findScans(LogicalPlan plan) {
    List<FileSourceScan> scans = new ArrayList<>();
    addScans(plan, List.of(), scans);
    return scans;
  }

  private static void addScans(
      LogicalPlan node, List<Expression> filters, List<FileSourceScan> scans) {
    if (node instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof DataSourceRegister source) {
      List<Expression> partitionFilters =
          filters.stream().filter(filter -> isPartitionFilter(filter, files)).toList();
      Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (Tuple2<String, String> option : ScalaInterop.toList(files.options())) {
        options.put(option._1(), option._2());
      }
      scans.add(
          new FileSourceScan(source.shortName(), options, files.location(), partitionFilters));
    } else if (node instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof FileScan scan
        && relation.relation().table() instanceof FileTable table) {
      Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      options.putAll(table.properties());
      options.putAll(relation.relation().options().asCaseSensitiveMap());
      String format = table.formatName().toLowerCase(Locale.ROOT);
      scans.add(
          new FileSourceScan(
              format, options, scan.fileIndex(), ScalaInterop.toList(scan.partitionFilters())));
    } else if (node instanceof InMemoryRelation cached) {
      findLogicalPlan(cached.cachedPlan()).ifPresent(source -> addScans(source, List.of(), scans));
    }
    List<Expression> childFilters =
        node instanceof Filter filter ? splitConjunction(filter.condition()) : List.of();
    ScalaInterop.<LogicalPlan>toList(node.children())
        .forEach(child -> addScans(child, childFilters, scans));
    ScalaInterop.<LogicalPlan>toList(node.subqueries())
        .forEach(subquery -> addScans(subquery, List.of(), scans));
  }

  private static boolean isPartitionFilter(Expression filter, HadoopFsRelation files) {
    List<String> partitionNames = List.of(files.partitionSchema().fieldNames());
    return filter.deterministic()
        && !SubqueryExpression.hasSubquery(filter)
        && filter.references().nonEmpty()
        && filter.references().forall(column -> partitionNames.contains(column.name()));
  }

  private static List<Expression> splitConjunction(Expression condition) {
    if (!(condition instanceof And conjunction)) {
      return List.of(condition);
    }
    List<Expression> operands = new ArrayList<>(splitConjunction(conjunction.left()));
    operands.addAll(splitConjunction(conjunction.right()));
    return operands;
  }

  /** Nodes that are added after planning, such as code generation stages, have no logical plan. */
  private static Optional<LogicalPlan> findLogicalPlan(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return findLogicalPlan(adaptive.inputPlan());
    }
    if (plan.logicalLink().isDefined()) {
      return Optional.of(plan.logicalLink().get());
    }
    return plan.children().isEmpty() ? Optional.empty() : findLogicalPlan(plan.children().head());
  }
}
