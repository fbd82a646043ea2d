/** Internal: parsing of option values, and escaping of user-supplied names. */
package io.arrowproof.engine.internal.text;
