/** Internal: validates JSON Lines and JSON documents as Spark reads them. */
package io.arrowproof.formats.json;
