package io.arrowproof.sql.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprValue;
import org.apache.spark.sql.catalyst.expressions.codegen.Inline;

/** Java replacement for Spark's Scala string interpolator {@code code"..."}. */
public final class GeneratedCode {
  private GeneratedCode() {}

  public static ExprCode of(String statements, ExprValue isNull, ExprValue value) {
    // CodeBlock processes escape sequences in its parts, but not in its inputs.
    CodeBlock block =
        new CodeBlock(
            ScalaInterop.toSeq(List.of("", "")),
            ScalaInterop.toSeq(List.of(new Inline(statements))));
    return new ExprCode(block, isNull, value);
  }
}
