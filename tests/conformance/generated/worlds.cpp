#include "tests/conformance/generated/worlds.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/conformance/generated/draws.hpp"

namespace idemsim::conformance {
namespace {

using Json = nlohmann::ordered_json;

// A fault lasts a second longer than some timeout. No two timeouts are a second apart, so that the
// end of a fault seldom ties with another timeout.
constexpr const char* shared_settings = R"({
  "deadline": "25s",
  "client": {"max_attempts": 3, "backoff": "200ms"},
  "consumer": {"max.poll.interval.ms": 9000, "request.timeout.ms": 3000,
               "default.api.timeout.ms": 7000},
  "producer": {"request.timeout.ms": 3000},
  "broker": {"group.initial.rebalance.delay.ms": 0, "group.min.session.timeout.ms": 1000},
  "redis": {"timeout": "1500ms"},
  "database": {"timeout": "3s", "pool_timeout": "3s"},
  "gateway": {"timeout": "3s"},
  "workload": {"count": 1}
})";

void draw_group(Draws& draws, bool is_librdkafka, Json& world) {
  world["topic"]["partitions"] = draws.one_in(4) ? 1 : 2;
  world["group"]["members"] = draws.one_in(2) ? Json{"A"} : Json{"A", "B"};
  Json& consumer = world["consumer"];
  if (draws.one_in(5)) consumer["group.instance.id"] = "static";
  if (draws.one_in(12)) world["broker"].update({{"count", 3}, {"broker.session.timeout.ms", 5000}});

  if (draws.one_in(3)) {
    consumer["group.protocol"] = "consumer";
    consumer["group.remote.assignor"] = draws.one_of({"uniform", "range"});
    world["broker"].update({{"group.consumer.session.timeout.ms", 5000},
                            {"group.consumer.heartbeat.interval.ms", 700}});
    return;
  }
  consumer.update({{"session.timeout.ms", 5000}, {"heartbeat.interval.ms", 700}});
  // librdkafka has no eager sticky assignor.
  consumer["partition.assignment.strategy"] =
      draws.one_of({"range", "roundrobin", is_librdkafka ? "cooperative-sticky" : "sticky",
                    "cooperative-sticky"});
}

// Three worlds in ten have one of the Spring listeners other than the plain one.
enum class Listener : std::uint8_t { plain, transactional, retry_topics, batch };

Listener listener_of_world(std::uint32_t number) {
  return static_cast<Listener>(std::max(number % 10, 6U) - 6);
}

// The same handler as examples/live/spring/batch-fail-at.lua.
constexpr const char* batch_fail_at = R"(function handle_batch(records)
  for index, record in ipairs(records) do
    local charged, err = pcall(charge, record)
    if not charged then return fail_at(index, err) end
  end
end)";

// The reference consumer has the fail-fast recipes only in its plain listener.
void draw_recipe(Draws& draws, Listener listener, Json& world) {
  std::string recipe;
  do {
    recipe =
        draws.one_of({"none", "gateway-key", "db-unique-key", "db-separate-txn", "inbox",
                      "inbox-gateway-key", "redis-setnx", "redis-setnx-no-release",
                      "redis-fail-fast", "redis-bypass", "layered-fail-fast", "layered-bypass"});
  } while (listener != Listener::plain && recipe.ends_with("fail-fast"));
  world["strategy"]["name"] = recipe;
  if (recipe == "db-unique-key" && draws.one_in(2)) {
    world["strategy"]["pitfall"] =
        draws.one_of({"rollback-only", "merge", "deferred-insert", "check-then-insert"});
  }
  if (!recipe.ends_with("gateway-key") && draws.one_in(3)) world["charge"] = "database";
}

void draw_transactions(Draws& draws, Json& world) {
  world["strategy"] = "exactly-once";
  world["topics"] = Json::array({"payments-done"});
  world["producer"].update(
      {{"transactional.id", "payments"}, {"transaction.timeout.ms", 4000}, {"max.block.ms", 6500}});
  world["broker"]["transaction.abort.timed.out.transaction.cleanup.interval.ms"] = 500;
  if (draws.one_in(2)) world["consumer"]["isolation.level"] = "read_committed";
  if (draws.one_in(2)) world["client"]["listener"] = "batch";
  world["client"]["error_handler_in_transaction"] = draws.one_in(2);
  if (!draws.one_in(3)) return;
  world["producer"]["shared_transactional_id"] = true;
  world["topic"]["partitions"] = 2;
  world["group"]["members"] = Json{"A", "B"};
}

void draw_retry_topics(Draws& draws, Json& world) {
  draw_recipe(draws, Listener::retry_topics, world);
  world["client"].update({{"retry", "topics"}, {"on_exhausted", "skip"}});
  if (draws.one_in(2)) world["client"]["backoff_multiplier"] = 2;
  // `live` cannot give each group the coordinator that it has in the model.
  world["broker"].erase("count");
  world["broker"].erase("broker.session.timeout.ms");
}

void draw_batches(Draws& draws, Json& world) {
  world["client"]["listener"] = "batch";
  if (draws.one_in(2)) return draw_recipe(draws, Listener::batch, world);
  world["strategy"] = {{"name", "batch-fail-at"}, {"lua", batch_fail_at}};
}

bool is_possible(const std::string& mode, Listener listener, const Json& client) {
  if (mode == "async-acks") return listener == Listener::plain;
  if (mode == "auto-commit") return listener == Listener::plain || listener == Listener::batch;
  return mode != "record" || !client.contains("listener");
}

void draw_spring(Draws& draws, Listener listener, Json& world) {
  if (listener == Listener::plain) draw_recipe(draws, listener, world);
  if (listener == Listener::transactional) draw_transactions(draws, world);
  if (listener == Listener::retry_topics) draw_retry_topics(draws, world);
  if (listener == Listener::batch) draw_batches(draws, world);
  Json& client = world["client"];
  client["poll_timeout"] = "1s";
  if (draws.one_in(3)) client["on_exhausted"] = "dead-letter";
  if (draws.one_in(4)) client["shutdown_timeout"] = "2s";
  std::string mode;
  do {
    mode = draws.one_of({"batch", "batch", "record", "record", "manual", "manual-immediate",
                         "count", "time", "count-time", "auto-commit", "async-acks", "async-acks"});
  } while (!is_possible(mode, listener, client));
  if (mode == "auto-commit") {
    world["consumer"].update({{"enable.auto.commit", true}, {"auto.commit.interval.ms", 2000}});
  } else if (mode == "async-acks") {
    client["ack_mode"] = draws.one_of({"manual", "manual-immediate"});
    client.update({{"async_acks", true}, {"workers", 2}});
    client["drain_workers"] = draws.one_in(2);
  } else {
    client["ack_mode"] = mode;
    if (mode.starts_with("count")) client["ack_count"] = 2;
    if (mode.ends_with("time")) client["ack_time"] = "2s";
  }
}

void draw_poll_loop(Draws& draws, bool is_librdkafka, Json& world) {
  world["strategy"] = draws.one_of({"none", "none", "gateway-key"});
  Json& client = world["client"];
  client["poll_timeout"] = "100ms";
  const std::string mode =
      is_librdkafka ? draws.one_of({"auto", "auto", "sync-record", "async-record"})
                    : draws.one_of({"auto", "sync-record", "sync-batch", "async-record",
                                    "async-batch", "interval", "before-processing", "on-read"});
  client["commit"] = mode;
  if (mode == "auto") world["consumer"]["auto.commit.interval.ms"] = 2000;
  if (mode == "interval") client["commit_interval"] = "2s";
  if (is_librdkafka) world["consumer"].erase("default.api.timeout.ms");
  if (is_librdkafka && mode == "auto")
    world["consumer"]["enable.auto.offset.store"] = draws.one_in(2);
  if (!is_librdkafka && draws.one_in(3)) client["commit_on_revoke"] = true;
}

}  // namespace

harness::ScenarioFile generate_world(std::uint64_t seed, std::uint32_t number) {
  Draws draws(sim::key_of(seed, number));
  Json world = Json::parse(shared_settings);
  const Listener listener = listener_of_world(number);
  const std::string kind =
      listener != Listener::plain
          ? "spring"
          : draws.one_of({"spring", "spring", "spring", "java", "java", "librdkafka"});
  const bool is_librdkafka = kind == "librdkafka";
  world["client"]["kind"] = kind;
  draw_group(draws, is_librdkafka, world);
  kind == "spring" ? draw_spring(draws, listener, world)
                   : draw_poll_loop(draws, is_librdkafka, world);
  if (draws.one_in(4) && listener != Listener::retry_topics)
    world["client"]["max_attempts"] = "unlimited";
  if (draws.one_in(4)) world["client"]["processing_time"] = "500ms";
  if (!is_librdkafka && draws.one_in(6)) world["client"]["deserializer_throws"] = true;
  return {world.dump(), fmt::format("seed-{}-world-{}", seed, number)};
}

}  // namespace idemsim::conformance
