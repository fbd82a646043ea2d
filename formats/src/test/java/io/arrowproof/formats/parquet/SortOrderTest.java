package io.arrowproof.formats.parquet;

import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.parquet.ParquetTestFiles.editFooter;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortOrderTest {
  /** Writes one row per token of {@code rows}: a value of a, or colon-separated a and b. */
  private static byte[] writeRows(String type, String rows, SortingColumn... sortingColumns)
      throws IOException {
    String[] tokens = rows.split(" ", -1);
    byte[] file =
        writeParquet(
            "optional int32 b; optional " + type + ";",
            tokens.length,
            (group, row) -> {
              String[] values = tokens[row].split(":", -1);
              if (values.length > 1) {
                group.add("b", Integer.parseInt(values[1]));
              }
              if (values[0].equals("null")) {
                return;
              }
              switch (type.split(" ", 2)[0]) {
                case "int32" -> group.add("a", Integer.parseInt(values[0]));
                case "double" -> group.add("a", Double.parseDouble(values[0]));
                default ->
                    group.add(
                        "a",
                        type.contains("DECIMAL")
                            ? Binary.fromConstantByteArray(new BigInteger(values[0]).toByteArray())
                            : Binary.fromString(values[0]));
              }
            });
    return editFooter(
        file, footer -> footer.row_groups.get(0).setSorting_columns(List.of(sortingColumns)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int32 a | -1 1 1 null | false | false |",
        "int32 a | 3 1 2 | false | false | @1 x1",
        "int32 a | null 3 3 1 | true | true |",
        "int32 a | 3 4 1 2 | true | true | @1 x2",
        "int32 a | 1 null | false | true | @1 x1",
        "int32 a | null 1 | false | false | @1 x1",
        "int32 a (UINT_32) | 1 -1 | false | false |",
        "binary a (STRING) | a ab z é | false | false |",
        "binary a (STRING) | a a a a a a é z | false | false | @7 x1",
        "binary a (DECIMAL(30,0)) | -300 -1 2 300 | false | false |",
        "binary a (DECIMAL(30,0)) | 2 -1 | false | false | @1 x1",
        "double a | -1 0 -0.0 1 NaN NaN | false | false |",
        "double a | NaN 1 2 | false | false |",
        "double a | 3 NaN 1 | false | false | @2 x1",
        "double a | 2 1 | false | false | @1 x1"
      })
  void verifiesOneKey(
      String type, String rows, boolean isDescending, boolean nullsFirst, String expectedRows)
      throws IOException {
    byte[] file = writeRows(type, rows, new SortingColumn(1, isDescending, nullsFirst));
    assertThat(listFindings(file, FULL))
        .isEqualTo(
            expectedRows == null ? List.of() : List.of("statistics_mismatch a " + expectedRows));
  }

  @Test
  void appliesSecondKeyOnlyToTiesOfFirstKey() throws IOException {
    SortingColumn[] sortingColumns = {
      new SortingColumn(1, false, true), new SortingColumn(0, false, true)
    };
    assertThat(listFindings(writeRows("int32 a", "null:9 1:5 1:6 2:0", sortingColumns), FULL))
        .isEmpty();
    assertThat(listFindings(writeRows("int32 a", "null:9 null:8 1:6 1:5", sortingColumns), FULL))
        .containsExactly("statistics_mismatch b @1 x2");
  }

  @Test
  void reportsColumnIndexOutOfRange() throws IOException {
    assertThat(listFindings(writeRows("int32 a", "1", new SortingColumn(2, false, false)), MINIMAL))
        .containsExactly("footer_corrupt");
  }
}
