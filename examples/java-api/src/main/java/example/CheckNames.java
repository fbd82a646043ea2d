package example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.Validator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;

/** Finds the name that was saved as Latin-1. Run it with: mvn -q compile exec:exec */
public final class CheckNames {
  private CheckNames() {}

  public static void main(String[] args) {
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector names = new VarCharVector("name", allocator)) {
      names.setSafe(0, "Zoë".getBytes(UTF_8));
      names.setSafe(1, "René".getBytes(ISO_8859_1));
      names.setValueCount(2);

      Report report = Validator.at(Level.FULL).validate(names);

      System.out.println("valid: " + report.isValid());
      report.findings().forEach(System.out::println);
    }
  }
}
