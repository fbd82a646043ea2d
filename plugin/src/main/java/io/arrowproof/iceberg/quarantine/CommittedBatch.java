package io.arrowproof.iceberg.quarantine;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.internal.text.SqlText;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/**
 * A batch whose write is committed to the source table. The source commit records it twice: in the
 * snapshot summary, and in a table property that is removed once the quarantine table has the rows.
 * Only the property persists after snapshot expiration and a change of the table's location.
 *
 * @param directory the staging directory when the batch was written
 */
record CommittedBatch(String batchId, long snapshotId, long timestampMillis, String directory) {
  /** In the source's snapshot summary: the batch id. A stored format. */
  static final String SUMMARY_KEY = "arrowproof.quarantine.batch";

  /** The property value, a stored format: snapshot id, snapshot time and staging directory. */
  private static final Pattern PROPERTY_VALUE = Pattern.compile("(-?\\d{1,19}),(\\d{1,18}),(.+)");

  static CommittedBatch of(String batchId, Snapshot snapshot, String directory) {
    return new CommittedBatch(
        batchId, snapshot.snapshotId(), snapshot.timestampMillis(), directory);
  }

  /** Returns the batches that the metadata of {@code source} records, pending or not, by id. */
  static Map<String, CommittedBatch> loadBatches(Table source) {
    Map<String, CommittedBatch> batches = new TreeMap<>();
    String directory = StagingDirectory.of(source).location();
    for (Snapshot snapshot : source.snapshots()) {
      String batchId = snapshot.summary() == null ? null : snapshot.summary().get(SUMMARY_KEY);
      if (batchId != null) {
        batches.putIfAbsent(batchId, of(batchId, snapshot, directory));
      }
    }
    PropertyUtil.propertiesWithPrefix(source.properties(), Settings.PENDING_BATCH_PREFIX)
        .forEach((batchId, value) -> batches.put(batchId, parsePropertyValue(batchId, value)));
    return batches;
  }

  String getPropertyKey() {
    return Settings.PENDING_BATCH_PREFIX + batchId;
  }

  String formatPropertyValue() {
    return snapshotId + "," + timestampMillis + "," + directory;
  }

  boolean isPendingIn(Table source) {
    return source.properties().containsKey(getPropertyKey());
  }

  private static CommittedBatch parsePropertyValue(String batchId, String value) {
    Matcher matcher = PROPERTY_VALUE.matcher(value);
    if (!matcher.matches()
        || !value.endsWith(StagingDirectory.RELATIVE_PATH)
        || batchId.contains("/")) {
      throw new IllegalArgumentException(
          SqlText.escapeControlCharacters(
              "Cannot parse %s%s '%s': expected SNAPSHOT_ID,EPOCH_MILLIS,LOCATION%s"
                  .formatted(
                      Settings.PENDING_BATCH_PREFIX,
                      batchId,
                      value,
                      StagingDirectory.RELATIVE_PATH)));
    }
    return new CommittedBatch(
        batchId,
        Long.parseLong(matcher.group(1)),
        Long.parseLong(matcher.group(2)),
        matcher.group(3));
  }
}
