package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.util.List;

/** A new file whose stored bytes are invalid. */
public record InvalidFile(String location, List<Finding> findings) implements Serializable {}
