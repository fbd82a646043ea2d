package io.arrowproof.iceberg.scan;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.expressions.Not;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.expressions.StrictMetricsEvaluator;
import org.jspecify.annotations.Nullable;

/** A filter that Spark pushes down, evaluated against metadata as Iceberg does. Thread-safe. */
final class ScanFilter implements Serializable {
  private final Schema schema;
  private final Expression filter;
  private final boolean caseSensitive;
  private final Set<Integer> referencedIds = new HashSet<>();
  private final Set<Integer> comparedIds = new HashSet<>();
  private transient volatile @Nullable Evaluators evaluators;

  private record Evaluators(
      Expression boundFilter,
      InclusiveMetricsEvaluator inclusiveMetrics,
      StrictMetricsEvaluator strictMetrics,
      Map<Integer, Evaluator> inclusivePartitions,
      Map<Integer, Evaluator> strictPartitions) {}

  ScanFilter(Schema schema, Expression filter, boolean caseSensitive) {
    this.schema = schema;
    this.filter = filter;
    this.caseSensitive = caseSensitive;
    collectFieldIds(getEvaluators().boundFilter);
  }

  /** The fields whose counts the evaluation uses. */
  Set<Integer> getReferencedIds() {
    return referencedIds;
  }

  /** The fields whose bounds the evaluation uses. */
  Set<Integer> getComparedIds() {
    return comparedIds;
  }

  boolean mightMatchManifest(ManifestFile manifest, PartitionSpec spec) {
    return ManifestEvaluator.forPartitionFilter(projectInclusive(spec), spec, true).eval(manifest);
  }

  boolean mightMatchPartition(ContentFile<?> file, PartitionSpec spec) {
    return getEvaluators()
        .inclusivePartitions
        .computeIfAbsent(
            spec.specId(), specId -> new Evaluator(spec.partitionType(), projectInclusive(spec)))
        .eval(file.partition());
  }

  boolean mustMatchPartition(ContentFile<?> file, PartitionSpec spec) {
    return getEvaluators()
        .strictPartitions
        .computeIfAbsent(
            spec.specId(), specId -> new Evaluator(spec.partitionType(), projectStrict(spec)))
        .eval(file.partition());
  }

  boolean mightMatchMetrics(ContentFile<?> file) {
    return getEvaluators().inclusiveMetrics.eval(file);
  }

  boolean mustMatchMetrics(ContentFile<?> file) {
    return getEvaluators().strictMetrics.eval(file);
  }

  /** Whether {@code file} might match without the metrics of {@code excludedIds}. */
  boolean mightMatchWithoutMetrics(ContentFile<?> file, Set<Integer> excludedIds) {
    Set<Integer> remainingIds = new HashSet<>(referencedIds);
    remainingIds.removeAll(excludedIds);
    return mightMatchMetrics((ContentFile<?>) file.copyWithStats(remainingIds));
  }

  private Expression projectInclusive(PartitionSpec spec) {
    return Projections.inclusive(spec).project(getEvaluators().boundFilter);
  }

  private Expression projectStrict(PartitionSpec spec) {
    return Projections.strict(spec).project(getEvaluators().boundFilter);
  }

  private Evaluators getEvaluators() {
    Evaluators currentEvaluators = evaluators;
    if (currentEvaluators == null) {
      currentEvaluators =
          new Evaluators(
              Binder.bind(schema.asStruct(), filter, caseSensitive),
              new InclusiveMetricsEvaluator(schema, filter, caseSensitive),
              new StrictMetricsEvaluator(schema, filter, caseSensitive),
              new ConcurrentHashMap<>(),
              new ConcurrentHashMap<>());
      evaluators = currentEvaluators;
    }
    return currentEvaluators;
  }

  private void collectFieldIds(Expression boundExpression) {
    if (boundExpression instanceof And conjunction) {
      List.of(conjunction.left(), conjunction.right()).forEach(this::collectFieldIds);
    } else if (boundExpression instanceof Or disjunction) {
      List.of(disjunction.left(), disjunction.right()).forEach(this::collectFieldIds);
    } else if (boundExpression instanceof Not negation) {
      collectFieldIds(negation.child());
    } else if (boundExpression instanceof BoundPredicate<?> predicate) {
      referencedIds.add(predicate.ref().fieldId());
      if (!predicate.isUnaryPredicate()) {
        comparedIds.add(predicate.ref().fieldId());
      }
    }
  }
}
