<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kymo</groupId>
    <artifactId>kymo</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kymo-sinks</artifactId>
  <description>The Sink contract, the console report and the file formats</description>

  <dependencies>
    <dependency>
      <groupId>io.kymo</groupId>
      <artifactId>kymo-events</artifactId>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-test</artifactId>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.1.0</version>
    </dependency>
  </dependencies>
</project>
