<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kymo</groupId>
    <artifactId>kymo</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kymo-emitter</artifactId>
  <description>The C connector, the ring's reader and the callbacks for Java callers</description>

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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>sh</executable>
        </configuration>
        <executions>
          <execution>
            <id>connector</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <!-- nodelete: its thread and fork handlers must outlast a dlclose. -->
              <arguments>
                <argument>-ec</argument>
                <argument>
                  ${c.compile} -shared -fPIC -fvisibility=hidden -fno-plt -Wl,-z,nodelete,--as-needed \
                    src/main/c/*.c -ldl -o target/libkp_kymo.so
                </argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
