package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.JavaSparkPlan;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Appends a boolean column to each batch of a scan: whether the batch passed the fast path. */
public final class ValidateBatchesExec extends JavaSparkPlan {
  private final scala.collection.Seq<Expression> rowFunctions;
  private final Attribute batchValidAttribute;
  private final SparkPlan child;

  /** Each of {@code rowFunctions} is a {@link RowFunction} over attributes of {@code child}. */
  public ValidateBatchesExec(
      scala.collection.Seq<Expression> rowFunctions,
      Attribute batchValidAttribute,
      SparkPlan child) {
    this.rowFunctions = rowFunctions;
    this.batchValidAttribute = batchValidAttribute;
    this.child = child;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<BoundColumnValidator> columns =
        ScalaInterop.<Expression>toList(rowFunctions).stream()
            .flatMap(
                rowFunction -> BoundColumnValidator.of(child, (RowFunction) rowFunction).stream())
            .toList();
    return child
        .executeColumnar()
        .toJavaRDD()
        .map(batch -> appendResultColumn(batch, columns))
        .rdd();
  }

  private static ColumnarBatch appendResultColumn(
      ColumnarBatch batch, List<BoundColumnValidator> columns) {
    int rowCount = batch.numRows();
    ConstantColumnVector resultVector = new ConstantColumnVector(rowCount, DataTypes.BooleanType);
    resultVector.setBoolean(columns.stream().allMatch(column -> column.isAllValid(batch)));
    ColumnVector[] vectors = new ColumnVector[batch.numCols() + 1];
    for (int i = 0; i < batch.numCols(); i++) {
      vectors[i] = batch.column(i);
    }
    vectors[batch.numCols()] = resultVector;
    return new ColumnarBatch(vectors, rowCount);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("ValidateBatches supports only columnar execution");
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    List<Attribute> columns = ScalaInterop.toList(child.output());
    columns.add(batchValidAttribute);
    return ScalaInterop.toSeq(columns);
  }

  @Override
  public AttributeSet producedAttributes() {
    return batchValidAttribute.references();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.List<SortOrder> outputOrdering() {
    return ScalaInterop.toSeq(ScalaInterop.<SortOrder>toList(child.outputOrdering()));
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return ScalaInterop.toSeq(List.of(child));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(rowFunctions, batchValidAttribute, child);
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new ValidateBatchesExec(rowFunctions, batchValidAttribute, children.get(0));
  }
}
