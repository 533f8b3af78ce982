package payments;

import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** A hand-written poll loop on the Java client, with the usual ways to commit. */
public final class Main implements ConsumerRebalanceListener {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);

  private final String mode =
      Settings.oneOf(
          "CLIENT_COMMIT", "auto", "sync-record", "sync-batch", "interval", "before-processing");
  private final Gateway gateway = new Gateway();
  private final Map<TopicPartition, OffsetAndMetadata> handled = new HashMap<>();
  private final Map<String, Integer> failures = new HashMap<>();
  private final KafkaConsumer<String, String> consumer;
  private volatile boolean stopping;

  private Main() throws IOException {
    var properties = new Properties();
    properties.load(new StringReader(Settings.get("KAFKA_PROPERTIES")));
    properties.put("bootstrap.servers", Settings.get("BOOTSTRAP_SERVERS"));
    properties.put("group.id", Settings.get("GROUP"));
    properties.put("client.id", Settings.get("CONSUMER"));
    consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
  }

  /** Consumes until SIGTERM, and then closes the consumer. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Settings.oneOf("CLIENT_KIND", "java");
    Settings.oneOf("CHARGE", "gateway");
    Settings.oneOf("CLIENT_ON_EXHAUSTED", "skip");
    var main = new Main();
    Runtime.getRuntime().addShutdownHook(new Thread(main::stop));
    main.run();
  }

  private void stop() {
    stopping = true;
    synchronized (this) {
      LOG.info("The loop has ended");
    }
  }

  private synchronized void run() throws InterruptedException {
    try (consumer) {
      consumer.subscribe(List.of(Settings.get("TOPIC")), this);
      Duration interval = Settings.duration("CLIENT_COMMIT_INTERVAL");
      Instant due = Instant.now().plus(interval);
      while (!stopping) {
        ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(100));
        if (mode.equals("before-processing") && !commit(records.nextOffsets())) {
          continue;
        }
        for (TopicPartition partition : records.partitions()) {
          handle(partition, records.records(partition));
        }
        if (mode.equals("sync-batch") && !records.isEmpty()) {
          commit(handled);
        }
        if (mode.equals("interval") && Instant.now().isAfter(due)) {
          due = Instant.now().plus(interval);
          commit(handled);
        }
      }
    }
  }

  private void handle(TopicPartition partition, List<ConsumerRecord<String, String>> records)
      throws InterruptedException {
    for (var record : records) {
      Thread.sleep(Settings.duration("CLIENT_PROCESSING_TIME").toMillis());
      try {
        gateway.charge(record.value());
      } catch (IOException | JacksonException e) {
        LOG.warn("Offset {} of {} failed: {}", record.offset(), partition, e.toString());
        int attempts = failures.merge(partition + "@" + record.offset(), 1, Integer::sum);
        if (attempts != Integer.parseInt(Settings.get("CLIENT_MAX_ATTEMPTS"))) {
          Thread.sleep(Settings.duration("CLIENT_BACKOFF").toMillis());
          consumer.seek(partition, record.offset());
          return;
        }
      }
      handled.put(partition, new OffsetAndMetadata(record.offset() + 1));
      if (mode.equals("sync-record")) {
        commit(Map.of(partition, handled.get(partition)));
      }
    }
  }

  private boolean commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    try {
      if (!offsets.isEmpty()) {
        consumer.commitSync(offsets);
      }
      return true;
    } catch (KafkaException e) {
      LOG.warn("The commit failed: {}", e.toString());
      return false;
    }
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (Boolean.parseBoolean(Settings.get("CLIENT_COMMIT_ON_REVOKE"))) {
      commit(handled);
    }
    handled.keySet().removeAll(partitions);
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    LOG.info("Assigned {}", partitions);
  }
}
