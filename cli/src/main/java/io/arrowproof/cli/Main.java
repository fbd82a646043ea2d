package io.arrowproof.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. It runs from {@code ./arrowproof} and under {@code spark-submit} alike. */
@Command(
    name = "arrowproof",
    description = "Keeps malformed data out of Spark jobs and Iceberg tables.",
    footer = "%nThe launcher also has: jar [--spark 3.5], which prints the plugin jar's path.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.VersionProvider.class,
    subcommands = {AuditCommand.class, CheckCommand.class, SuggestCommand.class, DemoCommand.class})
public final class Main {
  /** The launcher overrides this, to distinguish it from the 1 of a JVM that cannot start. */
  static final int EXIT_INVALID = Integer.getInteger("arrowproof.invalidExitStatus", 1);

  /** A usage error, a failed run, or a file that could not be checked. */
  static final int EXIT_ERROR = 2;

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Arrowproof " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  private Main() {}

  public static void main(String[] args) {
    // A path may start with @, and an exit status of 1 must indicate only invalid data.
    CommandLine command =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((error, failedCommand, parseResult) -> {
              failedCommand.getErr().println("arrowproof: " + getFirstLine(error));
              return EXIT_ERROR;
            });
    int status = EXIT_ERROR;
    try {
      status = command.execute(args);
    } catch (Error e) {
      command.getErr().println("arrowproof: " + e);
    }
    System.exit(status);
  }

  static String getFirstLine(Throwable error) {
    String message = error.getMessage();
    return message == null ? error.toString() : message.lines().findFirst().orElse(message);
  }
}
