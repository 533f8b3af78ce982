package payments;

import java.time.Duration;
import java.util.Optional;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The idemsim.* properties, which arrive as IDEMSIM_* environment variables. */
@Component
record Options(Environment environment) {
  String get(String name) {
    return environment.getRequiredProperty("idemsim." + name);
  }

  boolean is(String name, String value) {
    return get(name).equals(value);
  }

  boolean hasMySql() {
    return get("jdbc.url").startsWith("jdbc:mysql:");
  }

  Duration duration(String name) {
    return Duration.ofMillis(Long.parseLong(get(name + ".ms")));
  }

  String keyOf(Payment payment) {
    return switch (get("strategy.key")) {
      case "order-id" -> payment.orderId();
      case "event-id" -> payment.eventId();
      case "offset" ->
          Optional.ofNullable(payment.position()).orElseThrow(() -> cannotDo("strategy.key"));
      default -> throw cannotDo("strategy.key");
    };
  }

  RuntimeException cannotDo(String name) {
    return new IllegalArgumentException("this consumer cannot do " + name + "=" + get(name));
  }
}
