/** Lists the files under paths and audits each one, without Spark. */
package io.arrowproof.formats.listing;
