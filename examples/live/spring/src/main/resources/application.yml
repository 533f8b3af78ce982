# Addresses and Kafka's settings come from the environment.
spring:
  main.banner-mode: "off"
  data.redis.repositories.enabled: false
  jpa:
    open-in-view: false
    database-platform: org.hibernate.dialect.PostgreSQLDialect
    # So that a restart does not need the database to be up.
    properties.hibernate.boot.allow_jdbc_metadata_access: false
  datasource.hikari.initialization-fail-timeout: -1
