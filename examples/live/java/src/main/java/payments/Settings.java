package payments;

import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The IDEMSIM_* environment variables. */
final class Settings {
  private Settings() {}

  static String get(String name) {
    return Objects.requireNonNull(System.getenv("IDEMSIM_" + name), "IDEMSIM_" + name);
  }

  static String oneOf(String name, String... choices) {
    if (!List.of(choices).contains(get(name))) {
      throw new IllegalArgumentException(
          "this consumer cannot do IDEMSIM_" + name + "=" + get(name));
    }
    return get(name);
  }

  static Duration duration(String name) {
    return Duration.ofMillis(Long.parseLong(get(name + "_MS")));
  }
}
