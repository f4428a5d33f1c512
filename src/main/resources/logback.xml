<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>

  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{HH:mm:ss.SSS} %-5level %msg%n</pattern>
    </encoder>
  </appender>

  <logger name="io.weft" level="${WEFT_LOG_LEVEL:-INFO}"/>

  <!-- The libraries log each retry with a stack trace. Weft reports what matters of that once, in its own words. -->
  <root level="${WEFT_LIBRARY_LOG_LEVEL:-OFF}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
