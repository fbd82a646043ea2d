/** The input interface for validating Arrow IPC files and streams. */
package io.arrowproof.engine.ipc;
