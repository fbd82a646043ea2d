/**
 * Audits the metadata and the files of an Iceberg table. Spark's Iceberg runtime relocates Avro,
 * Parquet, ORC and Guava, so no Iceberg method that has them in its signature may be called here.
 */
package io.arrowproof.tables.iceberg;
