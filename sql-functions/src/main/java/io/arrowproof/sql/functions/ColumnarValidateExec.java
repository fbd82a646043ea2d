package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.JavaSparkPlan;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.CountingFindingCollector;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The partial aggregate of an ungrouped {@link ValidateArrow}. Outputs one buffer per task. */
public final class ColumnarValidateExec extends JavaSparkPlan {
  private final Expression rowFunction;
  private final Attribute bufferAttribute;
  private final SparkPlan child;

  /** {@code rowFunction} is a {@link RowFunction} over attributes of the columnar {@code child}. */
  public ColumnarValidateExec(Expression rowFunction, Attribute bufferAttribute, SparkPlan child) {
    this.rowFunction = rowFunction;
    this.bufferAttribute = bufferAttribute;
    this.child = child;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<BoundColumnValidator> columns = BoundColumnValidator.of(child, (RowFunction) rowFunction);
    return child
        .executeColumnar()
        .toJavaRDD()
        .mapPartitions(batches -> validatePartition(batches, columns))
        .rdd();
  }

  private static Iterator<InternalRow> validatePartition(
      Iterator<ColumnarBatch> batches, List<BoundColumnValidator> columns) {
    CountingFindingCollector collector = new CountingFindingCollector();
    long rowCount = 0;
    while (batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      rowCount += batch.numRows();
      BoundColumnValidator[] slowPathColumns =
          columns.stream()
              .filter(column -> !column.isAllValid(batch))
              .toArray(BoundColumnValidator[]::new);
      for (int rowIndex = 0; slowPathColumns.length > 0 && rowIndex < batch.numRows(); rowIndex++) {
        validateRow(batch.getRow(rowIndex), slowPathColumns, collector);
      }
    }
    return toBufferRow(rowCount, collector);
  }

  private static void validateRow(
      InternalRow row, BoundColumnValidator[] columns, CountingFindingCollector collector) {
    collector.startRow();
    for (BoundColumnValidator column : columns) {
      column.validator().testValueAt(row, column.ordinal(), collector);
    }
  }

  private static Iterator<InternalRow> toBufferRow(
      long rowCount, CountingFindingCollector collector) {
    ValidationAggregateBuffer buffer = new ValidationAggregateBuffer();
    buffer.addRows(rowCount, collector.toList());
    UnsafeRowWriter writer = new UnsafeRowWriter(1);
    writer.resetRowWriter();
    writer.write(0, buffer.toBytes());
    return List.<InternalRow>of(writer.getRow()).iterator();
  }

  @Override
  public String nodeName() {
    return "Tally";
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return ScalaInterop.toSeq(List.of(bufferAttribute));
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return ScalaInterop.toSeq(List.of(child));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(rowFunction, bufferAttribute, child);
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new ColumnarValidateExec(rowFunction, bufferAttribute, children.get(0));
  }
}
