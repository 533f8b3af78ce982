# Try: idemsim config application.yml --profile prod
spring:
  kafka:
    bootstrap-servers: ${KAFKA_SERVERS:localhost:9092}
    consumer:
      group-id: payment-service
      auto-offset-reset: earliest
      max-poll-records: ${BATCH_SIZE:200}
      # This looks right, but Spring Boot has no such key and ignores it.
      session-timeout-ms: 10000
    listener:
      ack-mode: record
---
spring:
  config.activate.on-profile: prod
  kafka:
    consumer.properties:
      max.poll.interval.ms: 30000
    listener:
      ack-mode: batch
      concurrency: 3
