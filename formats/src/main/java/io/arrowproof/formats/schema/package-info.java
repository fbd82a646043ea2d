/** The format-independent field model, manifest metrics and type compatibility. */
package io.arrowproof.formats.schema;
