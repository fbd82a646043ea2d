package io.arrowproof.sql.checks.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.compat.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a data contract in the Open Data Contract Standard, version 3. */
public final class Contract {
  private static final int MAX_FILE_BYTES = 3_000_000;

  private Contract() {}

  /**
   * Returns the rules of the object that describes {@code tableName}.
   *
   * @param location a file, optionally followed by {@code #} and the name of an object
   * @throws IllegalArgumentException if the file cannot be read or is not a contract
   */
  public static List<ContractRule> readRules(
      SparkSession spark, String location, TableName tableName, StructType schema) {
    String[] parts = location.split("(?<=\\.(?i:yaml|yml|json))#", 2);
    try {
      return translateContract(
          readText(spark, parts[0]), parts.length > 1 ? parts[1] : null, tableName, schema);
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          SqlText.escapeControlCharacters(
              "Cannot read the contract " + location + ": " + e.getMessage()),
          e);
    }
  }

  private static String readText(SparkSession spark, String location) throws IOException {
    if (location.matches("(?is)(https?|s?ftp):.*")) {
      throw new IOException("a URL is not fetched; download the file first");
    }
    Path path = new Path(location);
    try (InputStream input = path.getFileSystem(spark.sessionState().newHadoopConf()).open(path)) {
      byte[] bytes = input.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new IOException("the file exceeds " + MAX_FILE_BYTES + " bytes");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IOException("the file is not UTF-8", e);
    }
  }

  static List<ContractRule> translateContract(
      String text, @Nullable String objectName, TableName tableName, StructType schema) {
    ContractNode contract = ContractNode.parseYaml(text);
    contract
        .getChild("kind")
        .requireCondition(
            contract.getChild("kind").getText("").equals("DataContract"), "DataContract");
    contract
        .getChild("apiVersion")
        .requireCondition(
            contract.getChild("apiVersion").getText("").startsWith("v3."), "version v3.x");
    List<ContractObject> objects =
        contract.getChild("schema").getElements().stream().map(ContractObject::new).toList();
    ContractObject object = selectObject(objects, objectName, tableName);
    RuleCollector rules = new RuleCollector();
    PropertyScope row = PropertyScope.ofRow(schema);
    new ObjectRules(rules, object, row, new RelationshipRules(objects, object, row, tableName))
        .addRules();
    new ServiceLevelRules(objects, object, row).addRules(rules, contract);
    return rules.getRules();
  }

  private static ContractObject selectObject(
      List<ContractObject> objects, @Nullable String objectName, TableName tableName) {
    if (objectName == null && objects.size() == 1) {
      return objects.get(0);
    }
    String name =
        objectName != null ? objectName : tableName.parts().get(tableName.parts().size() - 1);
    List<ContractObject> matches = objects.stream().filter(object -> object.hasName(name)).toList();
    if (matches.size() != 1) {
      throw new IllegalArgumentException(
          "expected one object named %s in schema, but its objects are %s. To select one, append #NAME to the path"
              .formatted(name, objects.stream().map(ContractObject::getName).toList()));
    }
    return matches.get(0);
  }
}
