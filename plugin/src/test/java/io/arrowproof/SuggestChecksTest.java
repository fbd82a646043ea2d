package io.arrowproof;

import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SuggestChecksTest {
  private static void createView(String viewName, int firstId, int endId) {
    executeSql(
        """
        CREATE OR REPLACE TEMP VIEW %s AS SELECT
          pmod(id, 7) AS customer_id, id, md5(string(id)) AS request_uuid, nullif(id, 3) - 50 AS balance,
          array('new', 'it''s', NULL)[int(pmod(id, 3))] AS `order status`, nullif(id, 3) * 1.5 AS amount,
          nullif(pmod(id, 50), 3) / 50 AS share, named_struct('city', 'city' || (id + 100)) AS address,
          IF(id = 3, NULL, IF(id = 5, 'rare', 'frequent')) AS tag, CAST(NULL AS STRING) AS note,
          current_timestamp() - make_dt_interval(0, 0, int(id)) AS ts
        FROM range(%d, %d, 1, 1)
        """
            .replace("it''s", "it\\'s"),
        viewName,
        firstId,
        endId);
  }

  @Test
  void suggestsStableChecksAndOmitsObservedExtremes() {
    createView("suggest_today", 0, 200);
    assertThat(
            queryRows(
                "SELECT check_name, definition FROM suggest_checks(table_name => 'suggest_today')"))
        .containsExactlyInAnyOrder(
            "id_primary_key,PRIMARY KEY (id)",
            "customer_id_not_null,customer_id IS NOT NULL",
            "request_uuid_unique,UNIQUE (request_uuid)",
            "request_uuid_not_null,request_uuid IS NOT NULL",
            "request_uuid_length,length(request_uuid) = 32",
            "order_status_values,`order status` IN ('it\\'s', 'new')",
            "amount_non_negative,amount >= 0",
            "share_range,share BETWEEN 0 AND 1",
            "address_city_not_null,address.city IS NOT NULL",
            "ts_not_null,ts IS NOT NULL",
            "ts_fresh,ASSERT max(ts) >= current_date() - INTERVAL 2 DAYS ON VIOLATION WARN");
  }

  @Test
  void omitsKeyWithOneDuplicateAndValuesThatAreNotUtf8() {
    executeSql(
        "CREATE OR REPLACE TEMP VIEW suggest_invalid AS SELECT greatest(id, 1) AS id, IF(id < 50, CAST(X'E9' AS STRING), 'ab') AS label FROM range(0, 100, 1, 1)");
    assertThat(queryRows("SELECT check_name FROM suggest_checks('suggest_invalid')"))
        .containsExactly("id_not_null", "label_not_null");
  }

  @Test
  void suggestsNothingForEmptyTable() {
    assertThat(queryRows("SELECT * FROM suggest_checks('%s')", createTable("lake", "id INT")))
        .isEmpty();
  }
}
