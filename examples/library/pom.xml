<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>allocations</artifactId>
  <version>1</version>
  <description>A project of its own that uses Kymo as a library. Run mvn install in Kymo first.</description>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>example.Main</exec.mainClass>
    <kymo.version>0.1.0-SNAPSHOT</kymo.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.kymo</groupId>
      <artifactId>kymo-processors</artifactId>
      <version>${kymo.version}</version>
    </dependency>
    <dependency>
      <groupId>io.kymo</groupId>
      <artifactId>kymo-sinks</artifactId>
      <version>${kymo.version}</version>
    </dependency>
    <dependency>
      <groupId>io.kymo</groupId>
      <artifactId>kymo-emitter</artifactId>
      <version>${kymo.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Kafka's client brings SLF4J, which complains unless there is some logger. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.3</version>
      </plugin>
    </plugins>
  </build>
</project>
