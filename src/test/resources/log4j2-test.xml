<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <Console name="console" target="SYSTEM_ERR" follow="true">
      <PatternLayout pattern="%d{HH:mm:ss} %-5p %c{1} %m%ex{8}%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="io.indexstats" level="info"/>
    <Root level="error">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
