package io.arrowproof.sql.compat;

import org.apache.spark.sql.catalyst.expressions.Expression;

/** Spark 3.5 has no With expression, so there is nothing to inline. */
public final class CommonExpressions {
  private CommonExpressions() {}

  public static Expression inlineDefinitions(Expression tree) {
    return tree;
  }
}
