package io.arrowproof.engine;

import static io.arrowproof.engine.BatchFixture.INT;
import static io.arrowproof.engine.BatchFixture.STRING;
import static io.arrowproof.engine.BatchFixture.createField;
import static io.arrowproof.engine.BatchFixture.createRequiredField;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.impl.UnionMapWriter;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Valid vectors of many layouts, built with Arrow Java's setters and writers. */
public final class SampleVectors {
  private static final ArrowType STRUCT = ArrowType.Struct.INSTANCE;
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              createField("string", STRING),
              createField("large", ArrowType.LargeUtf8.INSTANCE),
              createField("view", ArrowType.Utf8View.INSTANCE),
              createField("decimal", new ArrowType.Decimal(5, 2, 128)),
              createField("null", ArrowType.Null.INSTANCE),
              createField("bool", ArrowType.Bool.INSTANCE),
              createField(
                  "list",
                  ArrowType.List.INSTANCE,
                  createField("item", STRUCT, createRequiredField("sku", STRING))),
              createField("listView", ArrowType.ListView.INSTANCE, createField("item", INT)),
              createField("pair", new ArrowType.FixedSizeList(2), createRequiredField("item", INT)),
              createField(
                  "union",
                  new ArrowType.Union(UnionMode.Dense, new int[] {0}),
                  createField("n", INT)),
              createField(
                  "map",
                  new ArrowType.Map(false),
                  createRequiredField(
                      "entries",
                      STRUCT,
                      createRequiredField("key", INT),
                      createField("value", INT)))));

  private SampleVectors() {}

  /** Every third row is null. */
  public static VectorSchemaRoot createRoot(BufferAllocator allocator, int rowCount) {
    VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, allocator);
    root.allocateNew();
    DenseUnionVector union = (DenseUnionVector) root.getVector("union");
    for (int rowIndex = 0; rowIndex < rowCount; rowIndex++) {
      union.setTypeId(rowIndex, (byte) 0);
      union.getOffsetBuffer().setInt(4L * rowIndex, rowIndex);
      if (rowIndex % 3 != 2) {
        union.getIntVector((byte) 0).setSafe(rowIndex, rowIndex);
        populateRow(root, rowIndex);
      }
    }
    root.setRowCount(rowCount);
    return root;
  }

  private static void populateRow(VectorSchemaRoot root, int rowIndex) {
    byte[] text = ("é日😀".repeat(rowIndex % 5) + rowIndex).getBytes(UTF_8);
    for (String columnName : List.of("string", "large", "view")) {
      ((VariableWidthFieldVector) root.getVector(columnName)).setSafe(rowIndex, text);
    }
    ((DecimalVector) root.getVector("decimal")).setSafe(rowIndex, new BigDecimal("-999.99"));

    ListVector list = (ListVector) root.getVector("list");
    StructVector items = (StructVector) list.getDataVector();
    int itemIndex = list.startNewValue(rowIndex);
    items.setIndexDefined(itemIndex);
    ((VarCharVector) items.getChild("sku")).setSafe(itemIndex, text);
    list.endValue(rowIndex, 1);

    ListViewVector listView = (ListViewVector) root.getVector("listView");
    ((IntVector) listView.getDataVector()).setSafe(listView.startNewValue(rowIndex), rowIndex);
    listView.endValue(rowIndex, 1);

    FixedSizeListVector pair = (FixedSizeListVector) root.getVector("pair");
    int firstElementIndex = pair.startNewValue(rowIndex);
    ((IntVector) pair.getDataVector()).setSafe(firstElementIndex, 1);
    ((IntVector) pair.getDataVector()).setSafe(firstElementIndex + 1, 2);

    UnionMapWriter map = ((MapVector) root.getVector("map")).getWriter();
    map.setPosition(rowIndex);
    map.startMap();
    for (int key = 0; key < 2; key++) {
      map.startEntry();
      map.key().integer().writeInt(key);
      map.value().integer().writeInt(rowIndex);
      map.endEntry();
    }
    map.endMap();
  }
}
