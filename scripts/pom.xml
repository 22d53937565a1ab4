<?xml version="1.0" encoding="UTF-8"?>
<!-- The libraries that make up Beam's job servers. Nothing is compiled: downloads.py only copies the jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>beamsum</groupId>
  <artifactId>job-servers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <beam.version>2.77.0</beam.version>
    <spark.version>3.5.10</spark.version>
  </properties>

  <profiles>
    <profile>
      <id>flink</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.beam</groupId>
          <artifactId>beam-runners-flink-1.20</artifactId>
          <version>${beam.version}</version>
          <exclusions>
            <!-- Flink itself comes from its own distribution. -->
            <exclusion><groupId>org.apache.flink</groupId><artifactId>*</artifactId></exclusion>
            <!-- Google Cloud's clients are not used, and every jar is uploaded again for each job. -->
            <exclusion><groupId>com.google.api</groupId><artifactId>*</artifactId></exclusion>
            <exclusion><groupId>com.google.api.grpc</groupId><artifactId>*</artifactId></exclusion>
            <exclusion><groupId>com.google.cloud</groupId><artifactId>*</artifactId></exclusion>
            <exclusion><groupId>io.grpc</groupId><artifactId>*</artifactId></exclusion>
            <exclusion><groupId>io.opencensus</groupId><artifactId>*</artifactId></exclusion>
            <exclusion><groupId>org.conscrypt</groupId><artifactId>*</artifactId></exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>spark</id>
      <dependencies>
        <!-- Spark comes first, so that its versions of shared libraries win. -->
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-streaming_2.12</artifactId>
          <version>${spark.version}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.beam</groupId>
          <artifactId>beam-runners-spark-3</artifactId>
          <version>${beam.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
