package io.arrowproof.sql.rows;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.math.Ordering;

/** Compares map keys with the semantics of Spark's lookups, including collations and NaN. */
public final class MapKeyComparator implements Serializable {
  private final DataType keyType;
  private final boolean orderable;
  private transient @Nullable Ordering<Object> ordering;

  public MapKeyComparator(DataType keyType) {
    this.keyType = keyType;
    this.orderable = RowOrdering.isOrderable(keyType);
  }

  /** Returns the number of keys that equal an earlier key. O(n log n). */
  public int countDuplicates(ArrayData keys) {
    int keyCount = keys.numElements();
    if (keyCount < 2) {
      return 0;
    }
    Set<Object> distinctKeys = orderable ? new TreeSet<>(getOrdering()) : new HashSet<>();
    int duplicateCount = 0;
    for (int i = 0; i < keyCount; i++) {
      try {
        if (!keys.isNullAt(i) && !distinctKeys.add(keys.get(i, keyType))) {
          duplicateCount++;
        }
      } catch (ArithmeticException precisionOverflow) {
        // Spark cannot read this key. It is reported as decimal_precision.
      }
    }
    return duplicateCount;
  }

  private Ordering<Object> getOrdering() {
    if (ordering == null) {
      ordering = TypeUtils.getInterpretedOrdering(keyType);
    }
    return ordering;
  }
}
