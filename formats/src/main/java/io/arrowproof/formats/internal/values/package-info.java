/** The value, null and bounds validators that all formats share. Not public API. */
package io.arrowproof.formats.internal.values;
