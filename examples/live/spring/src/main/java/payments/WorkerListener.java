package payments;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** With asyncAcks, hands each record to a worker, which retries it and then acknowledges it. */
@Component
@ConditionalOnBooleanProperty("spring.kafka.listener.async-acks")
class WorkerListener implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerListener.class);

  private final Options options;
  private final PaymentHandler handler;
  private final DeadLetterPublishingRecoverer deadLetters;
  private final ExecutorService workers;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private volatile boolean running;

  WorkerListener(Options options, PaymentHandler handler, KafkaTemplate<?, ?> template) {
    this.options = options;
    this.handler = handler;
    deadLetters = new DeadLetterPublishingRecoverer(template);
    workers = Executors.newFixedThreadPool(Integer.parseInt(options.get("client.workers")));
  }

  @KafkaListener(topics = "${idemsim.topic}")
  synchronized void on(ConsumerRecord<String, String> record, Acknowledgment acknowledgment) {
    if (!workers.isShutdown()) {
      workers.submit(() -> work(record, acknowledgment));
    }
  }

  private Void work(ConsumerRecord<String, String> record, Acknowledgment acknowledgment)
      throws InterruptedException {
    int maxAttempts = Integer.parseInt(options.get("client.max.attempts"));
    long backoff = options.duration("client.backoff").toMillis();
    int attempts = 0;
    do {
      try {
        handler.on(JsonMapper.shared().readValue(record.value(), Payment.class));
        acknowledgment.acknowledge();
        return null;
      } catch (RuntimeException e) {
        LOG.warn("Offset {} of {} failed: {}", record.offset(), record.partition(), e.toString());
        if (ErrorHandling.isRedisDown(e)) {
          acknowledgment.nack(options.duration("strategy.retry.after"));
          return null;
        }
        if (++attempts == maxAttempts || e instanceof JacksonException) {
          if (giveUp(record, e)) {
            acknowledgment.acknowledge();
            return null;
          }
          attempts = 0;
        }
      }
    } while (!stopping.await(backoff, TimeUnit.MILLISECONDS));
    return null;
  }

  private boolean giveUp(ConsumerRecord<String, String> record, RuntimeException cause) {
    try {
      if (options.is("client.on.exhausted", "dead-letter")) {
        deadLetters.accept(record, cause);
      }
      return true;
    } catch (RuntimeException e) {
      LOG.warn("The dead letter was not sent: {}", e.toString());
      return false;
    }
  }

  /** Spring stops this bean before the listener container, which can thus commit the last acks. */
  @Override
  public void stop(Runnable done) {
    stop();
    new Thread(() -> drain(done)).start();
  }

  @Override
  public synchronized void stop() {
    running = false;
    stopping.countDown();
    workers.shutdown();
  }

  private void drain(Runnable done) {
    try {
      if (options.is("client.drain.workers", "true")) {
        workers.awaitTermination(1, TimeUnit.DAYS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    done.run();
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
