/** Internal: validates Arrow IPC files and streams as stored, without loading them into vectors. */
package io.arrowproof.engine.internal.ipc;
