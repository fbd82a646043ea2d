package io.arrowproof.sql.compat;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionDef;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionId;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionRef;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.With;

/** Spark 4 expands BETWEEN and NULLIF into a With, which only its optimizer can rewrite. */
public final class CommonExpressions {
  private CommonExpressions() {}

  public static Expression inlineDefinitions(Expression tree) {
    return inlineDefinitions(tree, new HashMap<>());
  }

  private static Expression inlineDefinitions(
      Expression node, Map<CommonExpressionId, Expression> definitionsById) {
    if (node instanceof With with) {
      for (CommonExpressionDef definition : ScalaInterop.toList(with.defs())) {
        definitionsById.put(
            definition.id(), inlineDefinitions(definition.child(), definitionsById));
      }
      return inlineDefinitions(with.child(), definitionsById);
    }
    return node instanceof CommonExpressionRef reference
        ? definitionsById.getOrDefault(reference.id(), reference)
        : node.mapChildren(child -> inlineDefinitions(child, definitionsById));
  }
}
