-- Stage a load on a branch, audit it, repair it and publish it. Main never sees the invalid row.
--
-- spark-sql --jars "$(./arrowproof jar)" \
--   --packages org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 \
--   --conf spark.plugins=io.arrowproof.ArrowproofPlugin \
--   --conf spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions \
--   --conf spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog \
--   --conf spark.sql.catalog.lake.type=hadoop \
--   --conf spark.sql.catalog.lake.warehouse="$(mktemp -d)" -f examples/write_audit_publish.sql

CREATE TABLE lake.db.customers (id INT, city STRING) USING iceberg;
INSERT INTO lake.db.customers VALUES (1, 'Paris');
ALTER TABLE lake.db.customers CREATE BRANCH staged;

-- This simulates a writer that no Spark plugin can gate, such as Flink or Trino.
SET spark.arrowproof.write.level = none;
INSERT INTO lake.db.customers.branch_staged VALUES (2, CAST(X'4BF66C6E' AS STRING));
RESET spark.arrowproof.write.level;

SELECT code, column_path, bad_rows
FROM validate_arrow('full', table_name => 'lake.db.customers', branch => 'staged')
WHERE status <> 'valid';

-- Publishing audits the new files too, so without this repair it would be rejected.
UPDATE lake.db.customers.branch_staged SET city = repair_utf8(city, 'ISO-8859-1')
WHERE NOT is_valid_arrow(city);
CALL lake.system.fast_forward('db.customers', 'main', 'staged');

SELECT * FROM lake.db.customers ORDER BY id;
