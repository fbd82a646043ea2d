/** The validation API for Arrow data, and the findings that all entry points report. */
package io.arrowproof.engine;
