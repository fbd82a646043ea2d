package io.arrowproof.exchange;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.checks.OnFailure;
import org.apache.spark.sql.internal.SQLConf;

/** The guard's settings for one query. */
record ExchangeSettings(Level level, OnFailure onFailure, Ignored ignored) {
  /** Reads the settings of this thread's session, on the driver or in a task. */
  static ExchangeSettings readCurrentSettings() {
    SQLConf conf = SQLConf.get();
    return new ExchangeSettings(
        Settings.EXCHANGE_LEVEL.getValue(conf),
        Settings.EXCHANGE_ON_FAILURE.getValue(conf),
        Settings.IGNORE.getValue(conf));
  }
}
