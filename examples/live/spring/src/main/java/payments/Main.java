package payments;

import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.converter.StringJacksonJsonMessageConverter;

/** A Spring Boot payment consumer with a choice of deduplication recipes. */
@SpringBootApplication(proxyBeanMethods = false)
public class Main {
  private static final String WITHOUT_DATABASE =
      "none|gateway-key|exactly-once|redis-.*|" + BatchListener.FAIL_AT;

  /** Leaves JPA out if nothing needs the database. */
  public static void main(String[] arguments) {
    var application = new SpringApplication(Main.class);
    Map<String, Object> properties = new HashMap<>();
    if ("gateway".equals(System.getenv("IDEMSIM_CHARGE"))
        && System.getenv("IDEMSIM_STRATEGY").matches(WITHOUT_DATABASE)) {
      properties.put(
          "spring.autoconfigure.exclude",
          "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration");
    }
    if ("true".equals(System.getenv("IDEMSIM_CLIENT_DESERIALIZER_THROWS"))) {
      properties.put("spring.kafka.consumer.value-deserializer", JsonText.class.getName());
      // The container would log the same exception thousands of times a second.
      properties.put("logging.level.org.springframework.kafka.listener", "off");
    }
    application.setDefaultProperties(properties);
    application.run(arguments);
  }

  @Bean
  RecordMessageConverter converter() {
    return new StringJacksonJsonMessageConverter();
  }
}
