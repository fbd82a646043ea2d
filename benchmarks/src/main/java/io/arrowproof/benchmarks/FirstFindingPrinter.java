package io.arrowproof.benchmarks;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;

/** Prints the first finding, or a blank line, for each length-prefixed stream on standard input. */
public final class FirstFindingPrinter {
  private FirstFindingPrinter() {}

  public static void main(String[] args) throws IOException {
    DataInputStream input = new DataInputStream(new BufferedInputStream(System.in));
    for (int remainingStreamCount = input.readInt();
        remainingStreamCount > 0;
        remainingStreamCount--) {
      IpcInput stream = IpcInput.of(input.readNBytes(input.readInt()));
      List<Finding> findings = Validator.at(Level.FULL).validate(stream).findings();
      System.out.println(
          findings.isEmpty() ? "" : findings.get(0).code() + " " + findings.get(0).message());
    }
  }
}
