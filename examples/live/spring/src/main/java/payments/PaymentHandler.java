package payments;

import static payments.RedisRecipes.OnError.BYPASS;
import static payments.RedisRecipes.OnError.FAIL_FAST;
import static payments.RedisRecipes.OnError.THROW;

import java.time.Duration;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** What every kind of listener does with one payment. */
@Component
class PaymentHandler {
  private final Duration processingTime;
  private final Consumer<Payment> recipe;

  PaymentHandler(
      Options options,
      Charges charges,
      KafkaTemplate<String, String> template,
      ObjectProvider<UniqueKeyRecipes> uniqueKey,
      ObjectProvider<InboxRecipes> inbox,
      ObjectProvider<RedisRecipes> redis) {
    if (!options.is("client.kind", "spring")) {
      throw options.cannotDo("client.kind");
    }
    if (!options.is("client.workers", "1")
        && !options.environment().containsProperty("spring.kafka.listener.async-acks")) {
      throw options.cannotDo("client.workers");
    }
    processingTime = options.duration("client.processing.time");
    String strategy = options.get("strategy");
    // These recipes rely on the DefaultErrorHandler of a record listener to wait for Redis.
    boolean isPlain =
        options.is("client.listener", "record")
            && !options.is("client.retry", "topics")
            && options.get("transactional.id").isEmpty();
    if (strategy.endsWith("fail-fast") && !isPlain) {
      throw options.cannotDo("strategy");
    }
    Consumer<Payment> work =
        strategy.startsWith("layered") ? uniqueKey.getObject()::insertAndCharge : charges::charge;
    recipe = switch (strategy) {
      case "none", BatchListener.FAIL_AT -> work;
      case "exactly-once" -> payment -> chargeAndPublish(payment, charges, template);
      case "gateway-key" -> charges::chargeWithKey;
      case "db-unique-key" -> uniqueKey.getObject()::insertAndCharge;
      case "db-separate-txn" -> uniqueKey.getObject()::insertSeparately;
      case "inbox" -> inbox.getObject()::inOneTransaction;
      case "inbox-gateway-key" -> inbox.getObject()::withGatewayKey;
      case "redis-setnx" -> redis.getObject().claiming(work, THROW);
      case "redis-setnx-no-release" -> redis.getObject().marking(work);
      case "redis-fail-fast", "layered-fail-fast" -> redis.getObject().claiming(work, FAIL_FAST);
      case "redis-bypass", "layered-bypass" -> redis.getObject().claiming(work, BYPASS);
      default -> throw options.cannotDo("strategy");
    };
  }

  void on(Payment payment) throws InterruptedException {
    Thread.sleep(processingTime.toMillis());
    recipe.accept(payment);
  }

  // The send joins the container's Kafka transaction, if there is one. The charge cannot.
  private static void chargeAndPublish(
      Payment payment, Charges charges, KafkaTemplate<String, String> template) {
    try {
      charges.charge(payment);
    } catch (Charges.Declined e) {
      return;
    }
    String value = JsonMapper.shared().writeValueAsString(payment);
    template.send("payments-done", payment.orderId(), value).join();
  }
}
