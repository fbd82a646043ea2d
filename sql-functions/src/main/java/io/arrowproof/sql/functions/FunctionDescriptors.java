package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.FunctionDescriptor;

/** The text that {@code DESCRIBE FUNCTION} prints for each function. */
public final class FunctionDescriptors {
  /** Spark shows one entry for the aggregate and the table function of this name. */
  public static final FunctionDescriptor VALIDATE_ARROW =
      new FunctionDescriptor(
          "validate_arrow",
          """
          validate_arrow(level[, column, ...]) - As an aggregate, checks the values of the named \
          columns, or of all columns, at level 'full' or 'strict'. Returns struct<valid, row_count, \
          findings array<struct<code, column_path, bad_rows, message>>>.
          validate_arrow(level, path => ... | table_name => ...) - As a table function, checks \
          stored bytes and metadata file by file, at level 'none', 'minimal', 'default', 'full' or \
          'strict'. Other named arguments: format, options, exclude, like_table, branch, snapshot, since_snapshot, \
          ignore. Returns a row for each finding and one for each valid file.\
          """,
          """
          > SELECT validate_arrow('full') FROM VALUES ('a'), ('b') AS t(name);
           {"valid":true,"row_count":2,"findings":[]}
          > SELECT file, status, code FROM validate_arrow('full', path => '/landing/orders');
          > SELECT file, status, code FROM validate_arrow('full', table_name => 'lake.db.orders');
          """);

  static final FunctionDescriptor IS_VALID_ARROW =
      new FunctionDescriptor(
          "is_valid_arrow",
          """
          is_valid_arrow(column, ... | *) - Returns whether the values pass every check of level \
          'full', at any depth of struct, array and map. Never null.\
          """,
          """
          > SELECT is_valid_arrow(*) FROM VALUES (array(CAST(X'C9' AS STRING))) AS t(names);
           false
          """);

  static final FunctionDescriptor ARROW_FINDINGS =
      new FunctionDescriptor(
          "arrow_findings",
          """
          arrow_findings(column, ... | *) - Returns the findings for the values at level 'full', as \
          array<struct<code, column_path, message>>. Empty if they are valid.\
          """,
          """
          > SELECT arrow_findings(*)[0].code FROM VALUES (CAST(X'C9' AS STRING)) AS t(name);
           invalid_utf8
          """);

  static final FunctionDescriptor ARROW_FINDINGS_AT =
      new FunctionDescriptor(
          "arrow_findings_at",
          """
          arrow_findings_at(level, column, ... | *) - Returns the findings for the values at level \
          'full' or 'strict', as array<struct<code, column_path, message>>.\
          """,
          """
          > SELECT arrow_findings_at('strict', CAST(X'EFBFBD' AS STRING))[0].code;
           replacement_character
          """);

  static final FunctionDescriptor REPAIR_UTF8 =
      new FunctionDescriptor(
          "repair_utf8",
          """
          repair_utf8(value, charset) - Returns the value with each string that is not UTF-8, at \
          any depth, decoded from the charset. Valid strings and the type stay as they are. Given \
          several values, as by *, returns a struct of them.\
          """,
          """
          > SELECT repair_utf8(CAST(X'C9636F6C65' AS STRING), 'ISO-8859-1');
           École
          """);

  private FunctionDescriptors() {}
}
