/** Internal: what the CSV and JSON validators share: line input, values and option inference. */
package io.arrowproof.formats.internal.records;
