package payments;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import tools.jackson.databind.json.JsonMapper;

/** Moves the money: a call to the gateway, or a row in the current transaction. */
@Service
class Charges {
  static class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final HttpClient http = HttpClient.newHttpClient();
  private final JsonMapper json = new JsonMapper();
  private final Options options;
  private final ObjectProvider<JdbcClient> jdbc;

  Charges(Options options, ObjectProvider<JdbcClient> jdbc) {
    this.options = options;
    this.jdbc = jdbc;
  }

  void charge(Payment payment) {
    send(payment, options.is("strategy.gateway.key", "true"));
  }

  void chargeWithKey(Payment payment) {
    send(payment, true);
  }

  private void send(Payment payment, boolean keyed) {
    if (options.is("charge", "database")) {
      jdbc.getObject()
          .sql("INSERT INTO charges (payment_id, order_id, amount) VALUES (?, ?, ?)")
          .params(payment.paymentId(), payment.orderId(), payment.amount())
          .update();
      return;
    }
    var request =
        HttpRequest.newBuilder(URI.create(options.get("gateway.url") + "/charges"))
            .POST(HttpRequest.BodyPublishers.ofString(json.writeValueAsString(payment)));
    if (!options.duration("gateway.timeout").isZero()) {
      request.timeout(options.duration("gateway.timeout"));
    }
    if (keyed) {
      request.header("Idempotency-Key", options.keyOf(payment));
    }
    try {
      var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() == 402) {
        throw new Declined();
      }
      if (response.statusCode() != 200) {
        throw new IOException("the gateway said " + response.body());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
