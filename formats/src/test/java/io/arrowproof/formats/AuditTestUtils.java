package io.arrowproof.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import java.util.List;

/** Runs audits and formats each finding as "code column @firstRow xBadRows". */
public final class AuditTestUtils {
  public static final byte[] LATIN_1 = "café".getBytes(ISO_8859_1);

  private AuditTestUtils() {}

  public static FileReport runAudit(
      String fileName, byte[] file, AuditOptions options, Expected expected) {
    return FileAudit.audit(fileName, () -> Input.of(file), options, expected);
  }

  public static List<String> listFindings(byte[] file, Level level) {
    return listFindings(FileAudit.audit(file, level));
  }

  public static List<String> listFindings(byte[] file, Level level, Expected expected) {
    return listFindings(runAudit("", file, AuditOptions.at(level), expected));
  }

  public static List<String> listFindings(FileReport report) {
    return report.findings().stream().map(AuditTestUtils::formatFinding).toList();
  }

  private static String formatFinding(Finding finding) {
    return finding.code()
        + (finding.columnPath() == null ? "" : " " + finding.columnPath())
        + (finding.firstRow() == null ? "" : " @" + finding.firstRow())
        + (finding.badRows() == null ? "" : " x" + finding.badRows());
  }

  /** Returns a copy in which each occurrence of the Latin-1 bytes {@code target} is replaced. */
  public static byte[] replaceBytes(byte[] file, String target, String replacement) {
    String text = new String(file, ISO_8859_1);
    if (!text.contains(target)) {
      throw new IllegalArgumentException("The file does not contain the bytes " + target);
    }
    return text.replace(target, replacement).getBytes(ISO_8859_1);
  }
}
