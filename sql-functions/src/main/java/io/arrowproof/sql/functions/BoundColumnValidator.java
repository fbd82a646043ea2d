package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.FieldValidator;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The validator of a row function's argument, bound to an ordinal in a plan node's output. */
record BoundColumnValidator(int ordinal, FieldValidator validator) implements Serializable {
  /** Whether each argument of {@code rowFunction} is an output attribute of {@code source}. */
  static boolean canBind(SparkPlan source, RowFunction rowFunction) {
    return rowFunction.children().forall(Attribute.class::isInstance)
        && rowFunction.references().subsetOf(source.outputSet());
  }

  /** Binds the arguments that have a validator. Requires {@link #canBind}. */
  static List<BoundColumnValidator> of(SparkPlan source, RowFunction rowFunction) {
    List<Attribute> output = ScalaInterop.toList(source.output());
    Map<ExprId, Integer> ordinals = new HashMap<>();
    for (int i = 0; i < output.size(); i++) {
      ordinals.put(output.get(i).exprId(), i);
    }
    List<Expression> arguments = ScalaInterop.toList(rowFunction.children());
    return rowFunction.getRowValidator().getColumnValidators().entrySet().stream()
        .map(entry -> {
          ExprId id = ((Attribute) arguments.get(entry.getKey())).exprId();
          return new BoundColumnValidator(
              Objects.requireNonNull(ordinals.get(id)), entry.getValue());
        })
        .toList();
  }

  /** Whether the column passes the fast path in {@code batch}. */
  boolean isAllValid(ColumnarBatch batch) {
    return validator.isAllValid(batch.column(ordinal), 0, batch.numRows());
  }
}
