<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.arrowproof</groupId>
    <artifactId>arrowproof-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>arrowproof-tables</artifactId>
  <name>Arrowproof tables</name>
  <description>Lists the files of an Iceberg snapshot and audits its metadata, without Spark.</description>

  <dependencies>
    <dependency>
      <groupId>io.arrowproof</groupId>
      <artifactId>arrowproof-formats</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- In Spark, Iceberg's runtime jar provides these classes. -->
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-core</artifactId>
      <version>${iceberg.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-bundled-guava</artifactId>
      <version>${iceberg.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-common</artifactId>
      <version>${iceberg.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
