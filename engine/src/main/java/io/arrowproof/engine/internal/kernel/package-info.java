/** Internal: raw memory access and the hot loops. Only this package uses JDK internals. */
package io.arrowproof.engine.internal.kernel;
