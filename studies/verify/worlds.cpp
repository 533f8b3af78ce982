#include "studies/verify/worlds.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "studies/verify/paths.hpp"

namespace idemsim::studies {

namespace {

using harness::Ladder;

enum class Needs : std::uint8_t { nothing, gateway_charge, second_payments, cancellations };

struct SearchRow {
  std::string_view world;
  /// As for --faults. It narrows what the user has chosen.
  std::string_view faults = "all";
  /// `Ladder::added` stands for the faults of up to ten minutes.
  Ladder lengths = Ladder::added;
  /// The most faults in one script, whatever --max-faults says.
  std::uint32_t most_faults = 1;
  std::uint32_t slices = 2;
  Needs needs = Needs::nothing;
  Duration longest = Duration::max();
};

// An outage of Kafka is costly to play, and to a handler it is a redelivery, as a lost commit is.
constexpr std::string_view all_but_kafka_outages = "all,-outage:kafka";
// These cause no retry loop that lasts as long as they do, so they are cheap at any length.
constexpr std::string_view late_redeliveries = "crash,pause,resend,rewind";
constexpr std::uint32_t any_number = UINT32_MAX;

// docs/internals/search.md has this table too.
constexpr auto search_rows = std::to_array<SearchRow>({
    {.world = "one-order", .most_faults = any_number, .slices = 8},
    {.world = "one-poll", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "two-consumers", .faults = all_but_kafka_outages},
    {.world = "threads", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "declined-card",
     .faults = all_but_kafka_outages,
     .slices = 4,
     .needs = Needs::gateway_charge},
    {.world = "one-consumer", .most_faults = any_number, .slices = 8},
    {.world = "resent-event", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "second-payment", .faults = all_but_kafka_outages, .needs = Needs::second_payments},
    {.world = "cancellation",
     .faults = all_but_kafka_outages,
     .slices = 4,
     .needs = Needs::cancellations},
    {.world = "midnight", .faults = all_but_kafka_outages},
    {.world = "end-of-hour", .faults = all_but_kafka_outages},
    {.world = "malformed-record", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "hours-apart", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "days-apart", .faults = all_but_kafka_outages, .slices = 4},
    {.world = "unusual-values",
     .faults = "crash,drop,fail,reset,resend,rewind,lose-data",
     .slices = 4},
    {.world = "backlog", .most_faults = 0, .slices = 1},
    {.world = "backlog-replayed", .most_faults = 0, .slices = 1},
    {.world = "one-consumer", .faults = late_redeliveries, .lengths = Ladder::long_faults_only},
    {.world = "one-poll", .faults = late_redeliveries, .lengths = Ladder::long_faults_only},
    {.world = "threads", .faults = late_redeliveries, .lengths = Ladder::long_faults_only},
    {.world = "two-consumers",
     .faults = "outage,-outage:kafka",
     .lengths = Ladder::long_faults_only,
     .slices = 8,
     .longest = std::chrono::hours(3)},
    {.world = "lost-reply",
     .faults = "outage,-outage:kafka",
     .lengths = Ladder::long_faults_only,
     .slices = 4,
     .needs = Needs::gateway_charge,
     .longest = std::chrono::hours(50)},
    {.world = "one-order", .lengths = Ladder::long_faults_only, .slices = 24},
});

harness::FaultSet faults_named(std::string_view words) {
  return harness::read_faults(harness::flag_value(std::string(words), "verify"));
}

bool applies(const SearchRow& row, const VerifyRequest& request, const harness::Scenario& world,
             harness::SimulatedExecutor& executor) {
  if (row.lengths == Ladder::long_faults_only &&
      (request.max_faults == 0U ||
       request.longest.value_or(Duration::max()) <= harness::short_fault))
    return false;
  switch (row.needs) {
    case Needs::nothing:
      return true;
    case Needs::gateway_charge:
      return world.charge == ChargeKind::gateway;
    case Needs::second_payments:
      return has_second_payments(request, world);
    case Needs::cancellations:
      return acts_on_cancellations(load_world(request, row.world), executor);
  }
  unknown_enumerator();
}

WorldSearch search_of(const SearchRow& row, const VerifyRequest& request) {
  WorldSearch search{load_world(request, row.world)};
  harness::SearchPlan& plan = search.plan;
  plan.faults = request.faults & faults_named(row.faults);
  plan.max_faults = std::min(request.max_faults.value_or(1), row.most_faults);
  plan.longest = request.longest;
  if (row.longest < request.longest.value_or(Duration::max())) plan.longest = row.longest;
  if (row.lengths != Ladder::long_faults_only)
    plan.longest = std::min(request.longest.value_or(Duration::max()), harness::short_fault);
  // A rewind delivers the first order again as late as the last one comes.
  if (span_of(search.world.scenario.workload) >
      std::max(request.longest.value_or(Duration::max()), harness::short_fault))
    plan.faults &= ~faults_named("rewind");
  plan.ladder = row.lengths;
  plan.plain = request.plain;
  plan.slices = plan.max_faults == 0 ? 1 : row.slices * (plan.max_faults > 1 ? 8 : 1);
  return search;
}

// A world's own step is a fault too, so the world is left out if the user has ruled that fault out.
bool has_only_chosen_faults(const harness::Scenario& world, const VerifyRequest& request) {
  return std::ranges::all_of(world.script, [&request](const harness::Step& step) {
    const auto is_its_kind = [&step](harness::FaultKind kind) {
      return kind.action == step.action;
    };
    return request.max_faults != 0U &&
           (request.faults & harness::fault_kinds_where(is_its_kind)).any();
  });
}

// Such a world is a finding as it is. Every fault in it would lead to the same stall, at the cost
// of an hour of retries each.
bool stalls_with_no_fault(const harness::Scenario& world, harness::SimulatedExecutor& executor) {
  try {
    return executor.play(world, {.skip_repeats_with_exact_steps = world.script.size()})
               .result.find(Violation::stall) != nullptr;
  } catch (const InputError& error) {
    const auto* refused = dynamic_cast<const harness::HandlerRefused*>(&error);
    if (refused != nullptr && refused->output) throw;
    throw InputError(fmt::format("{}. That happens with no fault, in this world: {}", error.what(),
                                 world.description));
  }
}

// The world one-order, with the amount and the time at which the handler takes another path.
WorldSearch search_of_path(const PathExample& example, std::size_t number,
                           const VerifyRequest& request) {
  WorldSearch search = search_of({.world = "one-order", .faults = all_but_kafka_outages}, request);
  VerifyWorld& world = search.world;
  world.name = fmt::format("other-path-{}", number);
  Payment& order = world.scenario.workload.listed.front();
  order.amount = example.amount;
  order.at = example.at;
  world.scenario.description =
      fmt::format("An order of {} at {}, for which the handler takes another path.",
                  money(example.amount), format_duration(example.at.time_since_epoch()));
  return search;
}

}  // namespace

Duration span_of(const Workload& workload) {
  return workload.time_of(PaymentId{workload.size() - 1}) - workload.time_of(PaymentId{0});
}

VerifyWorld load_world(const VerifyRequest& request, std::string_view name) {
  return with_settings_of(request, {text_of(harness::world_files(), name), std::string(name)});
}

std::vector<WorldSearch> searches_for(const VerifyRequest& request,
                                      harness::SimulatedExecutor& executor) {
  const VerifyWorld one_order = load_world(request, "one-order");
  std::vector<WorldSearch> searches;
  for (const SearchRow& row : search_rows) {
    if (!applies(row, request, one_order.scenario, executor)) continue;
    WorldSearch search = search_of(row, request);
    if (has_only_chosen_faults(search.world.scenario, request))
      searches.push_back(std::move(search));
  }
  std::size_t paths = 0;
  for (const PathExample& example : examples_of_other_paths(one_order, executor))
    searches.push_back(search_of_path(example, ++paths, request));
  for (WorldSearch& search : searches) {
    if (search.plan.max_faults == 0 || !stalls_with_no_fault(search.world.scenario, executor))
      continue;
    search.plan.max_faults = 0;
    search.plan.slices = 1;
  }
  return searches;
}

WorldSearch search_of_pairs(const VerifyRequest& request) {
  VerifyRequest pairs = request;
  pairs.max_faults = 2;
  pairs.longest =
      std::min(request.longest.value_or(Duration::max()), Duration(std::chrono::seconds(10)));
  return search_of({.world = "one-order",
                    .faults = "crash,drop,fail,reset,resend,lose-data",
                    .lengths = Ladder::none,
                    .most_faults = 2},
                   pairs);
}

WorldSearch quick_search(const VerifyRequest& request, std::string_view world) {
  return search_of({.world = world, .faults = all_but_kafka_outages}, request);
}

}  // namespace idemsim::studies
