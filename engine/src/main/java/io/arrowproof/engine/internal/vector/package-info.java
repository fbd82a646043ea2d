/** Internal: implements the API for Arrow Java's schemas, vectors and record batches. */
package io.arrowproof.engine.internal.vector;
