/**
 * The value checks that all entry points share: the type model, the table of type, code and level,
 * and the predicates. Public for Arrowproof's other modules; not part of the documented API.
 */
package io.arrowproof.engine.checks;
