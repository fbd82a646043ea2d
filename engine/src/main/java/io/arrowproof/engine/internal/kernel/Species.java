package io.arrowproof.engine.internal.kernel;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The widest vector species that the processor supports, up to 512 bits. */
final class Species {
  static final int BITS = Math.min(512, ByteVector.SPECIES_PREFERRED.vectorBitSize());
  static final int VECTOR_BYTES = BITS / Byte.SIZE;
  static final VectorSpecies<Byte> BYTES = VectorShape.forBitSize(BITS).withLanes(byte.class);
  static final VectorSpecies<Integer> INTS = BYTES.withLanes(int.class);
  static final VectorSpecies<Long> LONGS = BYTES.withLanes(long.class);

  private Species() {}
}
