package binder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Asks Spring Boot which Kafka settings a folder of configuration files gives. */
public final class Main {
  private Main() {}

  /** Each argument is a folder with a file "variables". A file "bound" is written beside it. */
  public static void main(String[] folders) throws IOException {
    for (String folder : folders) {
      KafkaProperties kafka = bind(Path.of(folder));
      Map<String, Object> settings = new HashMap<>();
      kafka.buildConsumerProperties().forEach((key, value) -> put(settings, key, value));
      kafka.buildProducerProperties().forEach((key, to) -> settings.put("producer." + key, to));
      KafkaProperties.Listener listener = kafka.getListener();
      settings.put("client.ack_mode", listener.getAckMode());
      settings.put("client.concurrency", listener.getConcurrency());
      if (listener.getPollTimeout() != null) {
        settings.put("client.poll_timeout", listener.getPollTimeout().toMillis());
      }
      List<String> lines = new ArrayList<>();
      settings.values().removeIf(value -> value == null);
      settings.forEach((key, value) -> lines.add(key + "=" + value));
      Files.write(Path.of(folder, "bound"), lines);
    }
  }

  private static void put(Map<String, Object> settings, String key, Object value) {
    settings.put("consumer." + key, value);
  }

  private static KafkaProperties bind(Path folder) throws IOException {
    Map<String, Object> variables = new HashMap<>();
    for (String line : Files.readAllLines(folder.resolve("variables"))) {
      variables.put(line.split("=", 2)[0], line.split("=", 2)[1]);
    }
    var environment = new StandardEnvironment();
    var sources = environment.getPropertySources();
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    sources.replace(name, new SystemEnvironmentPropertySource(name, variables));
    sources.addFirst(
        new MapPropertySource("folder", Map.of("spring.config.location", "file:" + folder + "/")));
    ConfigurationPropertySources.attach(environment);
    ConfigDataEnvironmentPostProcessor.applyTo(environment);
    return Binder.get(environment).bindOrCreate("spring.kafka", KafkaProperties.class);
  }
}
