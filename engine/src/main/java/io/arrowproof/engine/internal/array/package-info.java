/** Internal: a borrowed representation of Arrow arrays, and its validators. */
package io.arrowproof.engine.internal.array;
