-- Validates a table, finds the invalid file and row, and repairs the value.
--
-- spark-sql --jars "$(./arrowproof jar)" \
--   --conf spark.plugins=io.arrowproof.ArrowproofPlugin -f examples/audit.sql

DROP TABLE IF EXISTS example_orders;
CREATE TABLE example_orders USING parquet AS
SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'Paris'), (2, CAST(X'4BF66C6E' AS STRING)) AS t(id, city);

SELECT validate_arrow('full') FROM example_orders;

SELECT status, code, column_path, first_row, hint
FROM validate_arrow('full', table_name => 'example_orders');

SELECT id, arrow_findings(*), repair_utf8(city, 'ISO-8859-1')
FROM example_orders
WHERE NOT is_valid_arrow(*);

DROP TABLE example_orders;
