package io.arrowproof;

import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data contracts in {@code validate_checks}, {@code validate_rows} and on a table. */
class ContractTest {
  @TempDir private Path directory;

  @BeforeAll
  static void createViews() {
    executeSql(
        """
        CREATE OR REPLACE TEMP VIEW contract_orders AS SELECT * FROM VALUES
          (1, 'NO', 'a@b.no', 0.1F, 1.50, DATE '2026-01-01', current_timestamp(), struct('0150' AS zip), array(1, 2), map('k', 1), 1),
          (2, 'NO', 'a@b.no\\n', 0.1F, 2.25, DATE '2026-01-02', current_timestamp(), NULL, array(2, 2, NULL), map('k', -1), 2),
          (2, 'N/A', NULL, 0.05F, 1.10, DATE '2025-12-31', current_timestamp(), struct(NULL AS zip), array(), map(), 9),
          (4, NULL, 'x', NULL, NULL, NULL, NULL, struct('1' AS zip), NULL, NULL, NULL)
          AS t(id, `country code`, email, rate, amount, day, ts, address, items, tags, parent)
        """);
  }

  private String writeContract(String body) throws IOException {
    String header = "apiVersion: v3.2.0\nkind: DataContract\nid: test\nversion: 1.0.0\n";
    return Files.writeString(Files.createTempFile(directory, "contract", ".yaml"), header + body)
        .toString();
  }

  private String writeProperties(String properties) throws IOException {
    return writeContract("schema:\n- name: orders\n  properties:\n" + properties.indent(2));
  }

  private String writeQualityRules(String rules) throws IOException {
    return writeContract("schema:\n- name: orders\n  quality:\n" + rules.indent(2));
  }

  /** Omits the schema rules that pass. */
  private static List<String> validateOrders(String contract) {
    return queryRows(
        "SELECT check_name, status, failed_rows FROM validate_checks('contract_orders', contract => '%s') WHERE NOT (endswith(check_name, 'Type') AND status = 'passed')",
        contract);
  }

  @Test
  void translatesPropertyConstraintsAtEveryDepth() throws IOException {
    String contract =
        writeProperties(
            """
            - {name: id, logicalType: integer, physicalType: int, primaryKey: true, logicalTypeOptions: {format: u8, minimum: 1, exclusiveMinimum: true}}
            - {name: country, physicalName: country code, required: true, enum: [{value: NO}, {value: SE}]}
            - {name: email, logicalTypeOptions: {format: email, pattern: 'no$', maxLength: 6}}
            - {name: rate, logicalTypeOptions: {maximum: 0.1, multipleOf: 0.05}}
            - {name: amount, unique: true, logicalTypeOptions: {multipleOf: 0.25, exclusiveMaximum: 2.25}}
            - {name: day, logicalType: date, logicalTypeOptions: {minimum: 2026-01-01}}
            - {name: ts, logicalTypeOptions: {timezone: true, minimum: '2020-01-01 00:00:00+02:00'}}
            - name: address
              logicalTypeOptions: {required: [zip], minProperties: 1}
              properties: [{name: zip, required: true, logicalTypeOptions: {minLength: 4}}]
            - {name: items, logicalTypeOptions: {minItems: 1, uniqueItems: true}, items: {required: true}}
            - {name: tags, logicalType: map, map: {key: {logicalType: string}, value: {logicalTypeOptions: {minimum: 0}}}}
            - {name: parent, relationships: [{to: orders.id}]}
            """);
    assertThat(validateOrders(contract))
        .containsExactlyInAnyOrder(
            "primaryKey,failed,2",
            "id.format,passed,0",
            "id.minimum,failed,1",
            "country code.required,failed,1",
            "country code.enum,failed,1",
            "email.format,failed,2",
            "email.pattern,failed,2",
            "email.maxLength,failed,1",
            "rate.maximum,passed,0",
            "rate.multipleOf,passed,0",
            "amount.unique,passed,0",
            "amount.multipleOf,failed,1",
            "amount.exclusiveMaximum,failed,1",
            "day.minimum,failed,1",
            "ts.timezone,passed,null",
            "ts.minimum,passed,0",
            "address.required,failed,1",
            "address.minProperties,failed,1",
            "address.zip.required,failed,1",
            "address.zip.minLength,failed,1",
            "items.minItems,failed,1",
            "items.uniqueItems,failed,1",
            "items.element.required,failed,1",
            "tags.value.minimum,failed,1",
            "parent.foreignKey,failed,1");
  }

  @Test
  void evaluatesMetricsQueriesAndServiceLevels() throws IOException {
    String contract =
        writeContract(
            """
            schema:
            - name: orders
              quality:
              - {id: volume, metric: rowCount, mustBeBetween: [4, 5]}
              - {id: pairs, metric: duplicateValues, arguments: {properties: [id, amount]}, mustBe: 0}
              - {id: total, type: sql, query: 'SELECT sum(amount) FROM {object};', mustBe: 4.85}
              - {id: by_name, type: sql, query: 'WITH a AS (SELECT id FROM orders) SELECT max(id) > 9 FROM a', mustBe: true, severity: warning}
              - {id: custom, type: custom, engine: arrowproof, implementation: 'id < ${LIMIT:-4}', severity: info}
              properties:
              - name: country code
                quality:
                - {id: missing, metric: missingValues, arguments: {missingValues: [N/A]}, mustBe: 0}
                - {id: nulls, rule: nullValues, unit: percent, mustBeLessOrEqualTo: 25}
                - {id: invalid, metric: invalidValues, arguments: {validValues: [NO]}, mustBeGreaterThan: 0, mustNotBe: 1}
                - {id: duplicates, metric: duplicateValues, unit: percent, mustBe: 25}
                - {id: column, type: sql, query: 'SELECT count({property}) FROM ${table}', mustBeLessThan: 3}
            slaProperties:
            - {id: fresh, property: latency, value: 1.5, unit: h, element: orders.ts}
            - {id: stale, property: freshness, value: P1D, element: day}
            - {id: retained, property: retention, value: 500, unit: y, element: orders.day}
            """);
    assertThat(validateOrders(contract))
        .containsExactlyInAnyOrder(
            "volume,passed,null",
            "pairs,passed,0",
            "total,passed,null",
            "by_name,warned,null",
            "custom,warned,1",
            "missing,failed,2",
            "nulls,passed,null",
            "invalid,failed,null",
            "duplicates,passed,null",
            "column,failed,null",
            "fresh,passed,null",
            "stale,failed,null",
            "retained,passed,null");
  }

  @Test
  void reportsEveryRuleThatCannotRun() throws IOException {
    String contract =
        writeContract(
            """
            schema:
            - name: orders
              customProperties: [{property: additionalProperties, value: false}]
              quality:
              - {id: prose, type: text, description: Plausible}
              - {id: soda, type: custom, engine: soda, implementation: x}
              - {id: dialect, type: sql, query: 'SELECT TOP 1 id FROM {object}', mustBe: 1}
              - {id: variable, type: custom, engine: arrowproof, implementation: "email <> '${HOME}'"}
              - {id: operator, metric: rowCount}
              - {id: file, type: custom, engine: arrowproof, implementation: 'FOREIGN KEY (id) REFERENCES csv.`/data` (id)'}
              properties:
              - {name: id, logicalType: string, physicalType: NUMBER, requried: true, relationships: [{to: 'other.yaml#/schema/a/properties/b'}, {to: absent.id}]}
              - {name: missing, required: true}
            - name: absent
            slaProperties: [{property: frequency, value: 1, unit: d}]
            """);
    assertThat(validateOrders(contract + "#orders"))
        .map(row -> row.replace(",null", ""))
        .containsExactlyInAnyOrder(
            "additionalProperties,failed",
            "prose,skipped",
            "soda,skipped",
            "dialect,skipped",
            "variable,error",
            "operator,error",
            "file,skipped",
            "id.logicalType,failed",
            "id.physicalType,skipped",
            "id.requried,skipped",
            "id.foreignKey,skipped",
            "id.foreignKey_2,skipped",
            "missing.logicalType,failed",
            "missing.required,skipped",
            "sla.frequency,skipped");
    assertThatThrownBy(() -> validateOrders(contract)).hasMessageContaining("[orders, absent]");
  }

  @Test
  void runsOnlyReadOnlyQueries() throws IOException {
    String table = createTable("lake", "id INT");
    executeSql("INSERT INTO %s VALUES (1)", table);
    Path file = Files.writeString(directory.resolve("data.csv"), "1");
    List<String> queries =
        List.of(
            "DELETE FROM " + table,
            "WITH a AS (SELECT 2) INSERT INTO " + table + " SELECT * FROM a",
            "SELECT count(*) FROM csv.`" + file + "`",
            "WITH a AS (SELECT (SELECT count(*) FROM csv.`" + file + "`)) SELECT * FROM a",
            "SELECT count(*) FROM arrowproof_status()",
            "SELECT int(reflect('java.lang.Math', 'abs', 1))",
            "SELECT count(*) FROM VALUES (java_method('java.lang.Math', 'abs', 1))",
            "SELECT count(*) FROM IDENTIFIER('" + table + "' || '')",
            "SELECT count(*) FROM (SELECT TRANSFORM(1) USING 'true')");
    String rules =
        queries.stream()
            .map(query -> "- {type: sql, mustBe: 1, query: \"" + query + "\"}\n")
            .collect(Collectors.joining());
    assertThat(validateOrders(writeQualityRules(rules)))
        .hasSameSizeAs(queries)
        .allMatch(row -> row.endsWith(",error,null"));
    assertThat(
            validateOrders(
                writeQualityRules(
                    "- {type: sql, mustBe: 1, query: 'SELECT count(*) FROM " + table + "'}")))
        .containsExactly("sql,passed,null");
  }

  @Test
  void rejectsInvalidDocument() throws IOException {
    Map<String, String> expectedMessages =
        Map.of(
            writeContract("schema: ["), "invalid YAML at line",
            writeContract("schema: []\nschema: []"), "only one key schema",
            writeContract("schema:\n- &object {name: a, properties: [*object]}"),
                "levels of nesting",
            Files.writeString(directory.resolve("other.yaml"), "kind: Pod").toString(),
                "expected DataContract for kind",
            directory.resolve("absent.yaml").toString(), "does not exist");
    expectedMessages.forEach((contract, message) ->
        assertThatThrownBy(() -> validateOrders(contract))
            .isInstanceOf(AnalysisException.class)
            .hasMessageContaining(message));
  }

  @Test
  void marksRowsThatViolateContract() throws IOException {
    String contract =
        writeProperties(
            "- &required {name: email, required: true}\n- {<<: *required, name: amount}");
    assertThat(
            queryRows(
                "SELECT id, failed_checks[0] FROM validate_rows('contract_orders', contract => '%s') WHERE size(failed_checks) > 0",
                contract))
        .containsExactlyInAnyOrder("2,email.required", "4,amount.required");
    String mismatchedContract = writeProperties("- {name: absent}");
    assertThatThrownBy(() ->
            queryRows(
                "SELECT * FROM validate_rows('contract_orders', contract => '%s')",
                mismatchedContract))
        .hasMessageContaining("no column absent");
  }

  @Test
  void setsContractOnTableAndReplacesPreviousContract() throws IOException {
    String table = createTable("lake", "id INT, code STRING");
    executeSql("ALTER TABLE %s SET TBLPROPERTIES ('arrowproof.check.other' = 'id > 0')", table);
    String query = "SELECT check_name, status FROM arrowproof_set_contract('%s', contract => '%s')";
    String firstContract =
        writeProperties(
            "- {name: code, logicalTypeOptions: {pattern: '^\\d+$'}, quality: [{type: sql, query: SELECT 1, mustBe: 1}]}");
    assertThat(queryRows(query, table, firstContract))
        .containsExactly(
            "contract.code.logicalType,passed",
            "contract.code.pattern,set",
            "contract.code.sql,skipped");
    executeSql("INSERT INTO %s VALUES (1, '12'), (2, NULL)", table);
    assertThatThrownBy(() -> executeSql("INSERT INTO %s VALUES (3, 'd')", table))
        .hasMessageContaining("contract.code.pattern");

    String violatedContract = writeProperties("- {name: code, required: true}");
    assertThatThrownBy(() -> executeSql(query, table, violatedContract))
        .hasMessageContaining("check_failed");
    assertThat(loadTable(table).properties()).containsKey("arrowproof.check.contract.code.pattern");

    executeSql(query, table, writeProperties("- {name: id, required: true}"));
    assertThat(loadTable(table).properties().keySet())
        .filteredOn(key -> key.startsWith("arrowproof.check."))
        .containsExactlyInAnyOrder(
            "arrowproof.check.other", "arrowproof.check.contract.id.required");
  }
}
