package io.arrowproof.cli.local;

import java.time.Duration;

/** Shows progress on standard error, if the launcher found that it is a terminal. Thread-safe. */
final class ProgressBar implements AutoCloseable {
  private static final boolean IS_ENABLED = Boolean.getBoolean("spark.ui.showConsoleProgress");
  private static final long REDRAW_INTERVAL_NANOS = Duration.ofMillis(200).toNanos();
  private static final int BAR_WIDTH = 40;

  private final long totalWeight;
  private long completedWeight;
  private long lastDrawNanos = System.nanoTime();
  private int drawnLength;

  ProgressBar(long totalWeight) {
    this.totalWeight = totalWeight;
  }

  synchronized void addProgress(long weight) {
    completedWeight += weight;
    if (IS_ENABLED && System.nanoTime() - lastDrawNanos >= REDRAW_INTERVAL_NANOS) {
      double fraction = Math.min(1, (double) completedWeight / totalWeight);
      int filledWidth = (int) (fraction * BAR_WIDTH);
      String bar = "=".repeat(filledWidth) + " ".repeat(BAR_WIDTH - filledWidth);
      String line = "Auditing [" + bar + "] " + (int) (100 * fraction) + "%";
      System.err.print("\r" + line);
      drawnLength = line.length();
      lastDrawNanos = System.nanoTime();
    }
  }

  @Override
  public synchronized void close() {
    if (drawnLength > 0) {
      System.err.print("\r" + " ".repeat(drawnLength) + "\r");
    }
  }
}
