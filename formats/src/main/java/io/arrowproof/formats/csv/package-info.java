/** Internal: validates CSV as Spark reads it. */
package io.arrowproof.formats.csv;
