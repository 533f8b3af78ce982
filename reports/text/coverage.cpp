#include "reports/text/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/fault_point.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {
namespace {

using harness::Exploration;
using harness::name_of;
using End = harness::SearchResult::End;

}  // namespace

std::string client_of(const kafka::ClientSettings& client) {
  const std::string commits = client.kind == kafka::ClientKind::spring
                                  ? fmt::format("Spring's ack mode {}", name_of(client.ack_mode))
                                  : fmt::format("{} commits from the {} client",
                                                name_of(client.commit), name_of(client.kind));
  if (!client.max_attempts) return commits + ", and unlimited attempts at a record";
  return fmt::format("{}, and {} at a record before it comes to {}", commits,
                     counted(*client.max_attempts, "attempt"), name_of(client.on_exhausted));
}

std::vector<std::string> never_reached(const Exploration& exploration) {
  const harness::Coverage& coverage = exploration.search.coverage;
  std::vector<std::string> all;
  for (std::size_t place = 0; place < operation_count; ++place) {
    const auto operation = static_cast<Operation>(place);
    const bool expected = !is_handler_operation(operation) || operation == Operation::charge;
    if (expected && harness::is_searched(operation) && !coverage.usage.operations[place]) {
      all.emplace_back(name_of(operation));
    }
  }
  harness::FaultSet idle = exploration.plan.faults;
  for (std::size_t kind = 0; kind < idle.size(); ++kind) {
    if (coverage.fired.at(kind) > 0) idle.reset(kind);
  }
  for (const Service service : {Service::redis, Service::database, Service::gateway}) {
    if (harness::uses(exploration.world, coverage.usage, service)) continue;
    all.push_back(fmt::format("any call to {}", name_of(service)));
    for (std::size_t kind = 0; kind < idle.size(); ++kind) {
      if (harness::fault_kinds()[kind].service == service) idle.reset(kind);
    }
  }
  std::ranges::move(harness::words_for(idle), std::back_inserter(all));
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
      all.push_back("the gateway keeps a key for " + format_duration(length));
    if (limit == Limit::redis_ttl)
      all.push_back("Redis keeps a key for its TTL of " + format_duration(length));
  }
  if (world.strategy.lua) {
    all.emplace_back(
        "the Lua says what the real listener does, and gives its own time limits through millis()");
  }
  for (const harness::TimeLimit& limit : search.alphabet.out_of_reach) {
    all.push_back(
        fmt::format("no fault outlasts {} ({})", limit.name, format_duration(limit.length)));
  }
  if (std::ranges::count(search.alphabet.faults, harness::Action::fail, &harness::Fault::action) >
      0) {
    all.emplace_back("a call that fails gets an error that a retry can get past");
  }
  all.push_back(fmt::format("Kafka keeps records for {} and offsets for {}",
                            format_duration(world.kafka.broker.log_retention),
                            format_duration(world.kafka.broker.offsets_retention)));
  if (world.tolerance > 0)
    all.push_back(fmt::format("a share of {} of the orders may be charged twice", world.tolerance));
  if (const harness::FaultSet left_out = ~exploration.plan.faults; left_out.any()) {
    all.push_back(
        fmt::format("none of these faults: {}", fmt::join(harness::words_for(left_out), ", ")));
  }
  return all;
}

std::vector<std::string> shortfalls_of(const Exploration& exploration) {
  const harness::SearchResult& search = exploration.search;
  const harness::Coverage& coverage = search.coverage;
  std::vector<std::string> all;
  if (search.end == End::interrupted) all.emplace_back("the search was stopped before its end");
  if (search.end == End::one_shard)
    all.emplace_back("this is one shard (`idemsim merge` joins them)");
  if (search.end == End::found) all.emplace_back("the search was stopped at its first find");
  if (search.end == End::too_many_scripts)
    all.emplace_back("there are too many scripts to go on (try --seeds)");
  if (coverage.unfinished > 0) {
    all.push_back(counted(coverage.unfinished, "run") +
                  " ran out of events (raise max_events, or set client.backoff)");
  }
  if (search.end != End::covered) return all;
  if (const auto unfired = std::ranges::count(coverage.own_steps_fired, false)) {
    all.push_back(counted(unfired, "step") + " of the scenario's own script fired in no run");
  }
  if (coverage.faults_fired() == 0 && (exploration.plan.seeds || exploration.plan.max_faults > 0)) {
    all.emplace_back("none of the chosen faults had anything to strike");
  }
  return all;
}

}  // namespace idemsim::reports
