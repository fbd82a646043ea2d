package io.arrowproof.cli.report;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Map;

/** Converts rows to and from one JSON object per line, as Spark's {@code to_json} writes them. */
public final class JsonLines {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private JsonLines() {}

  public static ResultRow parseRow(String json) {
    try {
      return new ResultRow(MAPPER.readValue(json, new TypeReference<Map<String, Object>>() {}));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot parse a result row: expected a JSON object", e);
    }
  }

  public static void writeRows(Results results, PrintWriter out) throws IOException {
    for (ResultRow row : results.getRows()) {
      out.println(MAPPER.writeValueAsString(row.values()));
    }
    out.flush();
  }
}
