<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cellbus</groupId>
    <artifactId>cellbus-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>cellbus-engine</artifactId>
  <description>Runs compiled SQL queries a batch at a time. It does no I/O and reads no clock.</description>

  <dependencies>
    <dependency>
      <groupId>io.cellbus</groupId>
      <artifactId>cellbus-expr</artifactId>
    </dependency>
  </dependencies>
</project>
