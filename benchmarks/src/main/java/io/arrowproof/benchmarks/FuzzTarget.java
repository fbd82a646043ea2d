package io.arrowproof.benchmarks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.ipc.IpcInput;
import io.arrowproof.formats.FileAudit;
import java.io.IOException;

/** The Jazzer target. Any input must produce a report, within the limits on time and memory. */
public final class FuzzTarget {
  private FuzzTarget() {}

  public static void fuzzerTestOneInput(byte[] file) throws IOException {
    if (file.length == 0 || (file[0] != 'P' && file[0] != 'O')) {
      // Bypasses FileAudit, which would convert an engine exception to a finding.
      Validator.at(Level.STRICT).validate(IpcInput.of(file));
      return;
    }
    for (Finding finding : FileAudit.audit(file, Level.STRICT).findings()) {
      if (finding.code() == Code.INTERNAL_ERROR || finding.message().contains("heap and stack")) {
        throw new IllegalStateException("The audit failed: " + finding);
      }
    }
  }
}
