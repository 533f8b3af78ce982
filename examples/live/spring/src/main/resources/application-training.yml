# For the run with which `consumer --build` lists the classes. It connects to none of the servers.
spring.datasource:
  # The driver rejects this sslmode before it opens a socket.
  url: jdbc:postgresql://localhost/none?sslmode=none
  hikari.connection-timeout: 250
idemsim:
  topic: none
  group: none
  charge: database
  strategy: inbox
  strategy.key: order-id
  strategy.pitfall: none
  strategy.ttl.ms: 1
  strategy.idle.timeout.ms: 1
  strategy.retry.after.ms: 1
  strategy.lock.timeout.ms: 1
  transactional.id: ""
  client:
    kind: spring
    listener: record
    retry: blocking
    workers: 1
    processing.time.ms: 0
    max.attempts: 1
    backoff.ms: 1
    backoff.multiplier: 1
    backoff.max.ms: 1
    on.exhausted: dead-letter
    stop.when.fenced: false
