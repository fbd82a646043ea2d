package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.runAudit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3AuditTest {
  private static final String TABLE = "s3.db.orders";

  @Test
  void distinguishesMissingObjectFromAccessDenied(@TempDir Path directory) throws IOException {
    try (S3Server server = new S3Server()) {
      Map<String, String> properties = new HashMap<>(server.getFileIoProperties());
      properties.put("type", "jdbc");
      properties.put("uri", "jdbc:sqlite:" + directory.resolve("catalog.db"));
      properties.put("warehouse", "s3://bucket/warehouse");
      Map<String, String> settings = new HashMap<>();
      settings.put("spark.sql.catalog.s3", "org.apache.iceberg.spark.SparkCatalog");
      properties.forEach((key, value) -> settings.put("spark.sql.catalog.s3." + key, value));
      IcebergFixture.runWithSettings(settings, () -> auditAndPublish(server));
    }
  }

  private static void auditAndPublish(S3Server server) {
    executeSql(
        "CREATE TABLE %s (id INT) USING iceberg PARTITIONED BY (id)"
            + " TBLPROPERTIES ('arrowproof.write.on-failure' = 'warn')",
        TABLE);
    executeSql("ALTER TABLE %s CREATE BRANCH staged", TABLE);
    insertUngated(TABLE + ".branch_staged", "(1), (2), (3)");
    Table table = IcebergFixture.loadTable(TABLE);
    List<String> locations = runAudit("file", "none", TABLE + ".branch_staged", "");
    table.io().deleteFile(locations.get(0));
    server.denyAccess(locations.get(1));

    assertThat(runAudit("partition_path, status, code", "full", TABLE + ".branch_staged", ""))
        .containsExactly("id=1,invalid,file_missing", "id=2,unchecked,io_error", "id=3,valid,null");
    assertThatThrownBy(
            () -> executeSql("CALL s3.system.fast_forward('db.orders', 'main', 'staged')"))
        .hasMessageContaining("[file_missing]");

    String manifest = table.snapshot("staged").allManifests(table.io()).get(0).path();
    table.io().deleteFile(manifest);
    assertThat(runAudit("file, code", "full", TABLE + ".branch_staged", ""))
        .containsExactly(manifest + ",file_missing");
  }
}
