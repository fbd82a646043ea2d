package io.arrowproof.sql.audit;

import io.arrowproof.formats.listing.Storage;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** A Hadoop configuration that is sent to each executor once, not with each task. */
record BroadcastConfiguration(Broadcast<SerializableConfiguration> broadcast)
    implements Storage.ConfigurationSource {
  static BroadcastConfiguration of(SparkSession spark, Configuration hadoopConf) {
    return new BroadcastConfiguration(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(hadoopConf)));
  }

  @Override
  public Configuration getConfiguration() {
    return broadcast.value().value();
  }
}
