#include "studies/service/service_fix.hpp"

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "live/stacks/calling_thread.hpp"
#include "studies/verify/changes.hpp"

namespace idemsim::studies {
namespace {

class FixWriter {
 public:
  FixWriter(const Mistake& mistake, const live::ServiceFile& service, ChargeKind charge,
            live::Platform platform, const live::Stack& libraries)
      : mistake_(mistake),
        service_(service),
        charge_(charge),
        platform_(platform),
        libraries_(libraries) {}

  ServiceFix write() const {
    using Kind = Mistake::Kind;
    switch (mistake_.kind) {
      case Kind::no_idempotency_key:
        return stable_key("The request has no idempotency key");
      case Kind::changing_idempotency_key:
        return stable_key("The request's idempotency key changes between attempts");
      case Kind::expired_idempotency_key:
        return advice(
            "The request has the same idempotency key each time, but the provider has forgotten it "
            "by then. Record in your database that the request has succeeded, and look that up "
            "before you send it. If an attempt is older than the provider keeps its keys, ask the "
            "provider what became of it.");
      case Kind::repeated_write:
        return advice(
            "The write is committed a second time when the record comes again. In the same "
            "transaction, first insert a key that is made from the order's id into a table where "
            "it is the primary key, and do nothing more if it is there already.",
            inbox_code());
      case Kind::repeated_message:
        return advice(
            "It is sent again each time that the order is handled again, and no sender can rule "
            "that "
            "out. Give it an id that is made from the order's, by which its receiver can drop a "
            R"(repeat. Then give the effect "times": "at-least-once" in the service file.)");
      case Kind::unacknowledged_send:
      case Kind::unawaited_send:
        return awaited_send();
      case Kind::commit_before_the_work:
        return advice(
            "The offset is committed before the work is done, so the record does not come again. "
            "Turn "
            "enable.auto.commit off, and commit only after the work, also if another thread does "
            "it.",
            for_spring("spring.kafka.consumer.enable-auto-commit=false\n"
                       "# With a manual ack mode, call acknowledge() last.",
                       "// After the loop over the records of a poll:\nconsumer.commitSync();"));
      case Kind::marker_before_the_work:
        return marker_after_the_work();
      case Kind::skipping_error_handler:
        return advice(
            "The service tries the order a few times, and then skips it. Retry for as long as the "
            "failure may pass, or send the record to a dead-letter topic.",
            for_spring(error_handler_code()));
      case Kind::swallowed_failure:
        return advice(
            "A call fails, and the service goes on as if the order were done. Either its code "
            "catches "
            "the error, or its error handler skips the record. Let the error end the listener's "
            "attempt, and retry the record or send it to a dead-letter topic.",
            for_spring("// Rethrow the exception from the listener, and declare:\n" +
                       error_handler_code()));
      case Kind::no_timeout:
        return timeout();
      case Kind::endless_retry:
        return advice(
            "The call fails in the same way at every attempt, and the service retries it for ever. "
            "Treat that answer as final: record it, or send the record to a dead-letter topic.",
            for_spring(
                "// With a DeadLetterPublishingRecoverer, and your exception for that answer:\n"
                "errorHandler.addNotRetryableExceptions(PaymentRefusedException.class);"));
      case Kind::unreadable_record:
        return advice(
            "The service never gets past a record that it cannot read. Catch that error, send the "
            "record to a dead-letter topic, and commit it.",
            for_spring("spring.kafka.consumer.value-deserializer="
                       "org.springframework.kafka.support.serializer.ErrorHandlingDeserializer\n"
                       "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                       "<your deserializer>"));
    }
    unknown_enumerator();
  }

 private:
  ServiceFix advice(std::string description, std::string java = "") const {
    if (platform_ < live::Platform::jvm) java.clear();
    return {{.description = std::move(description), .java = std::move(java)}};
  }
  std::string for_spring(const std::string& code, const std::string& otherwise = "") const {
    return platform_ == live::Platform::spring_kafka ? code : otherwise;
  }
  bool uses(std::string_view library) const { return live::passes_through(libraries_, library); }
  Service server() const { return service_of(mistake_.call->trigger.operation, charge_); }

  ServiceFix stable_key(std::string_view cause) const {
    const live::Effect& effect = *mistake_.effect;
    if (effect.idempotency_header.empty()) {
      return advice(
          "The request is sent again, and the service file names no header by which its receiver "
          "could tell a repeat. If the receiver takes an idempotency key, send one that is made "
          "from "
          R"(the order's id, and give the effect its "idempotency_header".)");
    }
    const std::string header = excerpt_of(effect.idempotency_header, 80);
    ServiceFix offer =
        advice(fmt::format(
                   "{}, so the provider takes a retry for a new request. Send the header {} with a "
                   "value that is made from the order's id.",
                   cause, header),
               key_code(header, key_expression()));
    offer.trial = {.effect_with_a_key = effect.name};
    offer.trial_text = "the proxy put such a key into each of those requests";
    return offer;
  }

  std::string key_code(const std::string& header, const std::string& key) const {
    if (uses("com.stripe.")) {
      return fmt::format(
          "// Pass this as the last argument of create():\n"
          "RequestOptions.builder().setIdempotencyKey({}).build()",
          key);
    }
    if (uses("feign.")) {
      return fmt::format(
          "// Add this parameter to the Feign method, and pass {}:\n"
          "@RequestHeader(\"{}\") String idempotencyKey",
          key, header);
    }
    if (uses(".RestTemplate."))
      return fmt::format("// In the request's HttpEntity:\nheaders.set(\"{}\", {});", header, key);
    return fmt::format("// On the request's builder:\n.header(\"{}\", {})", header, key);
  }

  // It has the effect's name, since a refund must not be taken for a repeat of its charge.
  std::string key_expression() const {
    return fmt::format(R"("{}-" + orderId)", excerpt_of(mistake_.effect->name, 80));
  }

  std::string inbox_code() const {
    if (service_.database == "MongoDB") {
      return for_spring(fmt::format(
          "// First in the @Transactional method. A DuplicateKeyException means that it is done.\n"
          R"(mongoTemplate.insert(new Document("_id", {}), "handled");)",
          key_expression()));
    }
    return for_spring(fmt::format(
        "// First in the @Transactional method:\nString sql = \"{}\";\nif "
        "(jdbcTemplate.update(sql, {}) == 0) return;",
        service_.database == "PostgreSQL" ? "INSERT INTO handled VALUES (?) ON CONFLICT DO NOTHING"
                                          : "INSERT IGNORE INTO handled VALUES (?)",
        key_expression()));
  }

  // The traffic does not show which of the service's errors are final, so the attempts are limited.
  std::string error_handler_code() const {
    return spring_error_handler(mistake_.uses_kafka_transactions,
                                "  var backOff = new FixedBackOff(1_000, 9);\n");
  }

  ServiceFix awaited_send() const {
    const int acks = mistake_.call->details.acks;
    std::string description =
        acks == 0
            ? "The record is sent with acks=0, so the producer never learns that it was lost. "
              "Set acks=all, and wait"
            : "The send fails, and the service goes on as if it had not. Wait";
    description +=
        " for the send's result before the order counts as done, and let a failure end "
        "the attempt.";
    if (acks == 1)
      description += " Also set acks=all: with acks=1, the crash of a broker can lose the record.";
    const bool needs_acks = acks >= 0;
    return advice(
        description,
        for_spring(
            fmt::format("{}kafkaTemplate.send(topic, key, value).get();",
                        needs_acks ? "// With spring.kafka.producer.acks=all:\n" : ""),
            fmt::format("{}producer.send(record).get();",
                        needs_acks ? "// With ProducerConfig.ACKS_CONFIG set to all:\n" : "")));
  }

  ServiceFix marker_after_the_work() const {
    std::string description =
        "A write marks the order as done before the work is. After a failure, the next attempt "
        "finds "
        "that mark and skips the rest. ";
    const live::Effect& effect = *mistake_.effect;
    if (effect.kind == live::Effect::Kind::query ||
        (effect.is_the_charge() && charge_ == ChargeKind::database)) {
      return advice(description + "Write the mark to the database, in the transaction of the work.",
                    inbox_code());
    }
    if (effect.kind == live::Effect::Kind::http) {
      return advice(
          description +
          "Write the mark only once the request has succeeded, and give the request an "
          "idempotency key that is made from the order's id, so that a retry is harmless.");
    }
    return advice(
        description +
        "Send it again when the mark is found, or write it to an outbox table in the mark's "
        "transaction, and send it from there.");
  }

  ServiceFix timeout() const {
    ServiceFix offer = advice(
        "The call has no timeout, so a connection that goes silent holds the listener up for ever. "
        "Give the client a read timeout, such as 30 seconds.",
        timeout_code());
    offer.trial = {.timeout = std::chrono::seconds(30)};
    offer.trial_text = "the proxy closed the silent connection after 30s, as a timeout would";
    return offer;
  }

  std::string timeout_code() const {
    if (server() == Service::redis) return for_spring("spring.data.redis.timeout=30s");
    if (server() == Service::database) {
      if (service_.database == "MongoDB")
        return "// In the connection string:\nsocketTimeoutMS=30000";
      const std::string setting =
          service_.database == "PostgreSQL" ? "socketTimeout=30" : "socketTimeout=30000";
      return for_spring("spring.datasource.hikari.data-source-properties." + setting,
                        "// In the JDBC URL:\n" + setting);
    }
    if (uses(".mail.")) return for_spring("spring.mail.properties.") + "mail.smtp.timeout=30000";
    if (uses("org.springframework.http.client."))
      return "// On the client's ClientHttpRequestFactory:\nrequestFactory.setReadTimeout(30_000);";
    if (uses("reactor.core.")) return ".block(Duration.ofSeconds(30))";
    if (uses("jdk.internal.net.http."))
      return "// On the HttpRequest's builder:\n.timeout(Duration.ofSeconds(30))";
    return uses("sun.net.www.") ? "connection.setReadTimeout(30_000);" : "";
  }

  const Mistake& mistake_;
  const live::ServiceFile& service_;
  ChargeKind charge_;
  live::Platform platform_;
  const live::Stack& libraries_;
};

}  // namespace

ServiceFix fix_for(const Mistake& mistake, const live::ServiceFile& service, ChargeKind charge,
                   live::Platform platform, const live::Stack& libraries) {
  return FixWriter(mistake, service, charge, platform, libraries).write();
}

}  // namespace idemsim::studies
