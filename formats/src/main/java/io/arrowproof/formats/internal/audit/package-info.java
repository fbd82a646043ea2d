/** The state of one file audit, and column resolution against a table. Not public API. */
package io.arrowproof.formats.internal.audit;
