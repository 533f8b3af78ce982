// One row for each built-in strategy: its name, summary, options, defaults and recipe.
#include "strategies/catalogue/catalogue.hpp"

#include <algorithm>

#include "strategies/catalogue/program.hpp"
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {
namespace {

// No recipe remembers anything from one record to the next.
std::optional<std::uint64_t> no_memory(const Handler& /*handler*/) { return 0; }

template <Recipe& Steps>
std::shared_ptr<const Program> bind(const Options& options) {
  const auto handler = [options](Services& io, const Record& record) {
    return Steps(io, record, options);
  };
  return std::make_shared<Program>(Program{.handler = handler, .memory_of = no_memory});
}

std::shared_ptr<const Program> bind_outbox(const Options& options) {
  return std::make_shared<Program>(Program{.handler = bind<outbox>(options)->handler,
                                           .relay = bind<outbox_relay>(options),
                                           .relay_table = "outbox",
                                           .memory_of = no_memory});
}

}  // namespace

std::span<const BuiltIn> catalogue() {
  constexpr Options by_event{.key = KeyKind::event_id};
  constexpr Options by_event_for_an_hour{.key = KeyKind::event_id, .ttl = std::chrono::hours(1)};
  // clang-format off
  static const std::vector<BuiltIn> all{
      {"none", "Charges without checking for duplicates",
       {}, {}, bind<none>},
      {"db-unique-key", "Inserts a unique key and charges, in one transaction",
       {"key", "gateway_key", "pitfall"}, {}, bind<db_unique_key>},
      {"db-separate-txn", "Commits a unique key first, then charges",
       {"key", "gateway_key"}, by_event, bind<db_separate_txn>},
      {"redis-setnx", "Sets a Redis key (SET NX), deletes it on an error",
       {"key", "gateway_key", "ttl"}, {}, bind<redis_setnx>},
      {"redis-setnx-no-release", "Sets a Redis key (SET NX), keeps it on an error",
       {"key", "gateway_key", "ttl"}, by_event_for_an_hour, bind<redis_setnx_no_release>},
      {"redis-fail-fast", "redis-setnx that waits while Redis is down",
       {"key", "gateway_key", "ttl", "retry_after"}, {}, bind<redis_fail_fast>},
      {"redis-bypass", "redis-setnx that carries on while Redis is down",
       {"key", "gateway_key", "ttl"}, {}, bind<redis_bypass>},
      {"layered-fail-fast", "redis-fail-fast in front of db-unique-key",
       {"key", "gateway_key", "ttl", "retry_after"}, {}, bind<layered_fail_fast>},
      {"layered-bypass", "redis-bypass in front of db-unique-key",
       {"key", "gateway_key", "ttl"}, {}, bind<layered_bypass>},
      {"gateway-key", "Sends the gateway an Idempotency-Key",
       {"key"}, by_event, bind<gateway_key>},
      {"inbox", "Inserts an inbox row and charges in one transaction",
       {"key", "gateway_key", "lock_timeout", "idle_timeout"}, {}, bind<inbox>},
      {"inbox-gateway-key", "Tracks a PENDING row and sends an Idempotency-Key",
       {"key", "park_after"}, {}, bind<inbox_gateway_key>},
      {"cached-inbox", "Checks a Redis cache first, then uses an inbox",
       {"key", "ttl", "redis_timeout", "lock_timeout", "idle_timeout", "park_after"}, {},
       bind<cached_inbox>},
      {"redis-lease", "Holds a Redis lock that expires while it charges",
       {"key", "gateway_key", "ttl", "lease", "retry_after"}, {}, bind<redis_lease>},
      {"outbox", "Commits an outbox row; a relay process charges",
       {"key", "lock_timeout", "idle_timeout", "park_after"}, {}, bind_outbox, true},
      {"claim-and-park", "Charges at most once; parks unknown outcomes",
       {"key"}, {}, bind<claim_and_park>},
  };
  // clang-format on
  return all;
}

const BuiltIn* find(std::string_view name) {
  const auto all = catalogue();
  const auto found = std::ranges::find(all, name, &BuiltIn::name);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace idemsim::strategies
