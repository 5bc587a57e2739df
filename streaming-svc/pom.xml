<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cellbus</groupId>
    <artifactId>cellbus-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>streaming-svc</artifactId>
  <description>Streams, and SQL over them: saved, ad hoc and live.</description>

  <dependencies>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-platform</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-sql</artifactId>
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
