#include "reports/text/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/fault_point.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/descriptions.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {
namespace {

using harness::name_of;
using studies::Exploration;
using End = harness::SearchResult::End;

// Why a search ended early. Empty for one that ran every script.
std::string_view early_end_text(End end) {
  switch (end) {
    case End::covered:
      return "";
    case End::found:
      return "the search was stopped at the first violation";
    case End::interrupted:
      return "the search was stopped before it had finished";
    case End::too_many_scripts:
      return "there are too many combinations of faults to try them all (use --seeds for a random "
             "search)";
    case End::one_shard:
      return "this is only one shard of the search (`idemsim merge` joins the shards)";
  }
  unknown_enumerator();
}

}  // namespace

std::vector<std::string> never_reached(const Exploration& exploration) {
  const harness::Coverage& coverage = exploration.search.coverage;
  std::vector<std::string> all;
  for (std::size_t place = 0; place < operation_count; ++place) {
    const auto operation = static_cast<Operation>(place);
    if (info_of(operation).is_rare) continue;
    const bool expected = !is_handler_operation(operation) || operation == Operation::charge;
    if (expected && harness::is_searched(operation) && !coverage.usage.operations[place]) {
      all.emplace_back(name_of(operation));
    }
  }
  harness::FaultSet never_fired = exploration.plan.faults;
  for (std::size_t kind = 0; kind < never_fired.size(); ++kind) {
    if (coverage.fired.at(kind) > 0) never_fired.reset(kind);
  }
  for (const Service service : {Service::redis, Service::database, Service::gateway}) {
    if (harness::uses(exploration.world, coverage.usage, service)) continue;
    all.push_back(fmt::format("any call to {}", name_of(service)));
    for (std::size_t kind = 0; kind < never_fired.size(); ++kind) {
      if (harness::fault_kinds()[kind].service == service) never_fired.reset(kind);
    }
  }
  std::ranges::move(harness::words_for(never_fired), std::back_inserter(all));
  for (std::uint32_t step = 0; step < coverage.own_steps_fired.size(); ++step) {
    if (!coverage.own_steps_fired[step]) all.push_back(describe_step(exploration.world, step));
  }
  return all;
}

std::vector<std::string> assumptions_of(const Exploration& exploration) {
  const harness::Scenario& world = exploration.world;
  const harness::SearchResult& search = exploration.search;
  std::vector<std::string> all{client_of(world.kafka.client)};
  for (const auto& [length, limit] : search.coverage.usage.limits) {
    if (limit == Limit::key_retention)
      all.push_back("the gateway keeps an idempotency key for " + format_duration(length));
    if (limit == Limit::redis_ttl)
      all.push_back("Redis keeps a key for its TTL of " + format_duration(length));
  }
  if (world.strategy.lua) all.emplace_back("the Lua handler does what the real listener does");
  if (!exploration.plan.seeds && exploration.plan.max_faults > 1 &&
      std::ranges::count(search.alphabet.faults, true, &harness::Fault::from_ladder) > 0) {
    all.emplace_back(
        "in a script of several faults, none lasts much longer than the time limits that are "
        "known, "
        "which include those that the handler declares with millis()");
  }
  if (std::ranges::any_of(search.alphabet.faults, [](const harness::Fault& fault) {
        return fault.from_ladder && fault.duration > harness::longest_read_only_kafka;
      })) {
    all.emplace_back(
        "Kafka is never read-only for much longer than the time limits that are known");
  }
  for (const harness::TimeLimit& limit : search.alphabet.out_of_reach) {
    all.push_back(fmt::format("no fault lasts longer than {} ({})", limit.name,
                              format_duration(limit.length)));
  }
  if (!exploration.plan.seeds) all.push_back(retry_bound_text());
  if (search.coverage.merged > 0) all.push_back(merging_bound_text());
  all.push_back(fmt::format("Kafka keeps records for {} and committed offsets for {}",
                            format_duration(world.kafka.broker.log_retention),
                            format_duration(world.kafka.broker.offsets_retention)));
  if (world.tolerance > 0)
    all.push_back(
        fmt::format("a fraction of up to {} of the orders may be charged twice", world.tolerance));
  if (const harness::FaultSet left_out = ~exploration.plan.faults; left_out.any()) {
    all.push_back(fmt::format("these faults do not happen: {}",
                              fmt::join(harness::words_for(left_out), ", ")));
  }
  return all;
}

std::vector<std::string> shortfalls_of(const Exploration& exploration) {
  const harness::SearchResult& search = exploration.search;
  const harness::Coverage& coverage = search.coverage;
  std::vector<std::string> all;
  if (search.end != End::covered) all.emplace_back(early_end_text(search.end));
  if (coverage.unfinished > 0) {
    all.push_back(
        counted(coverage.unfinished, "run") +
        " reached the limit of simulated events (raise max_events, or set client.backoff)");
  }
  if (coverage.not_fired > 0) {
    all.push_back(counted(coverage.not_fired, "failing run") +
                  " with skipped retries did not fail when played in full (add --plain, or try "
                  "another --seed)");
  }
  for (const std::string& part : exploration.not_understood)
    all.push_back("a part of the configuration was not understood: " + part);
  if (search.end != End::covered) return all;
  if (const auto unfired = std::ranges::count(coverage.own_steps_fired, false)) {
    all.push_back(counted(unfired, "step") +
                  " of the scenario's own script never fired in any run");
  }
  if (!coverage.had_valid_order) all.emplace_back("no valid order reached the topic in any run");
  if (!coverage.own_script_had_effect && std::ranges::count(coverage.own_steps_fired, false) == 0)
    all.emplace_back("no step of the scenario's own script had any effect in any run");
  if (coverage.faults_fired() == 0 && (exploration.plan.seeds || exploration.plan.max_faults > 0)) {
    all.emplace_back("none of the chosen faults could be applied to this scenario");
  }
  return all;
}

}  // namespace idemsim::reports
