package io.arrowproof.formats.schema;

/** An implemented option of the CSV or JSON reader, with Spark's name and default. */
public enum ReaderOption {
  SEP("sep", ","),
  QUOTE("quote", "\""),
  ESCAPE("escape", "\\"),
  COMMENT("comment", ""),
  HEADER("header", "false"),
  ENFORCE_SCHEMA("enforceSchema", "true"),
  IGNORE_LEADING_WHITESPACE("ignoreLeadingWhiteSpace", "false"),
  IGNORE_TRAILING_WHITESPACE("ignoreTrailingWhiteSpace", "false"),
  NULL_VALUE("nullValue", ""),
  EMPTY_VALUE("emptyValue", ""),
  NAN_VALUE("nanValue", "NaN"),
  POSITIVE_INF("positiveInf", "Inf"),
  NEGATIVE_INF("negativeInf", "-Inf"),
  MULTI_LINE("multiLine", "false"),
  LINE_SEP("lineSep", ""),
  ENCODING("encoding", "UTF-8"),
  LOCALE("locale", "en-US"),
  TIME_ZONE("timeZone", ""),
  DATE_FORMAT("dateFormat", ""),
  TIMESTAMP_FORMAT("timestampFormat", ""),
  TIMESTAMP_NTZ_FORMAT("timestampNTZFormat", ""),
  ALLOW_COMMENTS("allowComments", "false"),
  ALLOW_UNQUOTED_FIELD_NAMES("allowUnquotedFieldNames", "false"),
  ALLOW_SINGLE_QUOTES("allowSingleQuotes", "true"),
  ALLOW_NUMERIC_LEADING_ZEROS("allowNumericLeadingZeros", "false"),
  ALLOW_NON_NUMERIC_NUMBERS("allowNonNumericNumbers", "true"),
  ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER("allowBackslashEscapingAnyCharacter", "false"),
  ALLOW_UNQUOTED_CONTROL_CHARS("allowUnquotedControlChars", "false");

  final String sparkName;
  final String defaultValue;

  ReaderOption(String sparkName, String defaultValue) {
    this.sparkName = sparkName;
    this.defaultValue = defaultValue;
  }

  @Override
  public String toString() {
    return sparkName;
  }
}
