/** Bounded reads, decompression and the errors that decoders throw. Not public API. */
package io.arrowproof.formats.internal.io;
