package io.arrowproof.tables.iceberg;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * A table with one of its earlier schemas, as a time travel query reads it. The current schema may
 * lack a partition source column, and {@code REPLACE TABLE} can give a field id any other type.
 */
public final class TimeTravelTable extends BaseTable {
  private final Schema schema;
  private final Map<Integer, PartitionSpec> specs = new HashMap<>();

  private TimeTravelTable(TableOperations operations, String name, Schema schema) {
    super(operations, name);
    this.schema = schema;
    operations.current().specs().forEach(spec -> specs.put(spec.specId(), bindSpec(spec, schema)));
  }

  /** Returns {@code table} itself if {@code schema} is its current schema. */
  public static Table of(Table table, Schema schema) {
    return schema.schemaId() != table.schema().schemaId()
            && table instanceof HasTableOperations source
        ? new TimeTravelTable(source.operations(), table.name(), schema)
        : table;
  }

  private static PartitionSpec bindSpec(PartitionSpec spec, Schema schema) {
    try {
      return spec.toUnbound().bind(schema, true);
    } catch (ValidationException | IllegalArgumentException e) {
      // The spec is newer than the schema, so no file of the snapshot has it.
      return PartitionSpec.builderFor(schema).withSpecId(spec.specId()).build();
    }
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Map<Integer, PartitionSpec> specs() {
    return specs;
  }

  @Override
  public PartitionSpec spec() {
    return bindSpec(super.spec(), schema);
  }

  /** The current sort order may reference columns that the schema lacks. */
  @Override
  public SortOrder sortOrder() {
    return SortOrder.unsorted();
  }

  @Override
  public Map<Integer, SortOrder> sortOrders() {
    return Map.of(sortOrder().orderId(), sortOrder());
  }
}
