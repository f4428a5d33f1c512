<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.weft" level="${WEFT_LOG_LEVEL:-ERROR}"/>
  <root level="${WEFT_LIBRARY_LOG_LEVEL:-OFF}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
