<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cellbus</groupId>
    <artifactId>cellbus-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>pubsub-svc</artifactId>
  <description>Topics, the log, subscriptions, workspaces and tokens.</description>

  <dependencies>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-expr</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-platform</artifactId>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>2.0.8</version>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
    </dependency>
    <dependency>
      <!-- For its parser of .proto files; the rest generates code. -->
      <groupId>com.squareup.wire</groupId>
      <artifactId>wire-schema-jvm</artifactId>
      <version>7.2.2</version>
      <exclusions>
        <exclusion>
          <groupId>com.squareup</groupId>
          <artifactId>kotlinpoet-jvm</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.palantir.javapoet</groupId>
          <artifactId>javapoet</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.smallrye</groupId>
        <artifactId>jandex-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
