<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.arrowproof</groupId>
    <artifactId>arrowproof-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>arrowproof-engine</artifactId>
  <name>Arrowproof engine</name>
  <description>Validates Arrow arrays and IPC messages.</description>

  <properties>
    <!-- The kernels must be right as the optimising compiler builds them. -->
    <test.jvm.args>-Xmx1g</test.jvm.args>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-format</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-codec</groupId>
      <artifactId>commons-codec</artifactId>
      <version>1.19.0</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-6</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.17</version>
    </dependency>
    <!-- Arrow Java cannot build a vector without an allocator; this one has no dependencies. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-compression</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <!-- javac always warns about Unsafe and incubator modules, so the kernels compile apart. -->
          <execution>
            <id>kernels</id>
            <phase>process-resources</phase>
            <goals><goal>compile</goal></goals>
            <configuration>
              <includes><include>**/kernel/**/*.java</include></includes>
              <failOnWarning>false</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>--add-modules=jdk.incubator.vector</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <execution>
            <id>default-compile</id>
            <configuration>
              <excludes><exclude>**/kernel/**/*.java</exclude></excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <arrowproof.kernels.eager>true</arrowproof.kernels.eager>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>256-bit-vectors</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <includes><include>KernelsTest</include></includes>
              <argLine>${spark.jvm.args} -XX:MaxVectorSize=32</argLine>
            </configuration>
          </execution>
          <execution>
            <id>128-bit-vectors</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <includes><include>KernelsTest</include></includes>
              <argLine>${spark.jvm.args} -XX:MaxVectorSize=16</argLine>
            </configuration>
          </execution>
          <execution>
            <id>no-vector-module</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <excludes><exclude>KernelsTest</exclude></excludes>
              <argLine>${test.jvm.args} --add-opens=java.base/java.nio=ALL-UNNAMED</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
