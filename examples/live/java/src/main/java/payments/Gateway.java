package payments;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Charges a payment, with or without an idempotency key. */
final class Gateway {
  private final HttpClient http = HttpClient.newHttpClient();
  private final JsonMapper json = new JsonMapper();
  private final boolean keyed =
      Settings.oneOf("STRATEGY", "none", "gateway-key").equals("gateway-key")
          || Boolean.parseBoolean(Settings.get("STRATEGY_GATEWAY_KEY"));
  private final String keyField =
      Settings.oneOf("STRATEGY_KEY", "order-id", "event-id").replace('-', '_');

  void charge(String body) throws IOException, InterruptedException {
    JsonNode payment = json.readTree(body);
    var request =
        HttpRequest.newBuilder(URI.create(Settings.get("GATEWAY_URL") + "/charges"))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (!Settings.duration("GATEWAY_TIMEOUT").isZero()) {
      request.timeout(Settings.duration("GATEWAY_TIMEOUT"));
    }
    if (keyed) {
      request.header("Idempotency-Key", payment.get(keyField).asString());
    }
    var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException("the gateway said " + response.body());
    }
  }
}
