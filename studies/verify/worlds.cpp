#include "studies/verify/worlds.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/paths.hpp"

namespace idemsim::studies {

namespace {

using harness::Ladder;
using harness::Override;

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

// docs/verify.md has this table too.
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
    {.world = "one-order", .lengths = Ladder::long_faults_only, .slices = 24},
});

harness::FaultSet faults_named(std::string_view words) {
  return harness::read_faults(harness::flag_value(std::string(words), "verify"));
}

std::string name_of_setting(const Override& setting) {
  return setting.section.empty() ? setting.value.key
                                 : fmt::format("{}.{}", setting.section, setting.value.key);
}

// The last value that the request gives a setting, or null.
const harness::Value* setting_in(const VerifyRequest& request, std::string_view name) {
  const harness::Value* last = nullptr;
  for (const Override& setting : request.settings) {
    if (name_of_setting(setting) == name) last = &setting.value;
  }
  return last;
}

constexpr std::string_view second_payment_setting = "workload.second_payment_share";

bool changes_the_world(const Override& setting) {
  const std::string name = name_of_setting(setting);
  return setting.section == "workload" || name == "script" || name == "group.members" ||
         name == "topic.partitions";
}

bool describes_the_pipeline(const Override& setting) {
  const std::string name = name_of_setting(setting);
  return name == "topics" || name == "effects" || name.starts_with("applications");
}

void refuse_if_it_changes_the_world(const Override& setting) {
  const std::string name = name_of_setting(setting);
  if (changes_the_world(setting)) {
    setting.value.refuse(
        "verify chooses the orders, consumers, partitions and faults itself; to search a world of "
        "your own, use `idemsim explore`");
  }
  if (name == "strategy") setting.value.refuse("give the handler as verify's first argument");
}

// What verify assumes unless the user's settings say otherwise.
std::vector<std::string_view> assumed_settings(const VerifyRequest& request) {
  std::vector<std::string_view> assumed{"redis.timeout=60s", "database.timeout=30s",
                                        "gateway.timeout=80s"};
  const harness::Value* attempts = setting_in(request, "client.max_attempts");
  const harness::Value* retry = setting_in(request, "client.retry");
  if (retry != nullptr && harness::is_word(*retry, "topics")) return assumed;
  const bool retries_for_ever =
      attempts != nullptr ? harness::is_word(*attempts, "unlimited") : !request.has_config;
  if (!retries_for_ever) return assumed;
  assumed.emplace_back("client.max_attempts=unlimited");
  if (!request.has_config) assumed.emplace_back("client.on_exhausted=dead-letter");
  // A back-off that grows keeps an outage of days quick to play, and is what production code has.
  if (setting_in(request, "client.backoff") == nullptr) {
    assumed.insert(assumed.end(),
                   {"client.backoff=1s", "client.backoff_multiplier=2", "client.backoff_max=1m"});
  }
  return assumed;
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
      return has_second_payments(request);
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
bool stalls_with_no_fault(const harness::Scenario& world) {
  return harness::make_simulated_executor()->play(world, {}).result.find(Violation::stall) !=
         nullptr;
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

// The topics that the handler sends to, and that the world lacks.
harness::Value topics_to_add(const harness::Scenario& world) {
  harness::Value topics{harness::Value::Kind::array};
  for (const std::string& name : world.strategy.program->topics) {
    if (std::ranges::count(harness::pipeline_of(world).topics, name, &kafka::TopicSettings::name) ==
        0)
      topics.items.push_back(harness::flag_value(name, "verify"));
  }
  return topics;
}

}  // namespace

std::vector<Override> settings_to_verify_in(const harness::ScenarioFile& file) {
  constexpr auto left_out = harness::spellings("format", "$schema", "name", "description",
                                               "strategy", "expect", "workload", "script");
  constexpr auto whole = harness::spellings("topics", "applications", "effects");
  file.read();
  std::vector<Override> settings;
  for (const harness::Value& member : file.root().items) {
    if (std::ranges::count(left_out, member.key) > 0) continue;
    if (member.kind != harness::Value::Kind::object || std::ranges::count(whole, member.key) > 0) {
      settings.push_back({"", member});
      continue;
    }
    for (const harness::Value& setting : member.items) settings.push_back({member.key, setting});
  }
  std::erase_if(settings, changes_the_world);
  return settings;
}

VerifyWorld load_world(const VerifyRequest& request, std::string_view name) {
  std::vector<Override> overrides{harness::make_override("strategy", request.strategy)};
  for (const std::string_view setting : assumed_settings(request))
    overrides.push_back(harness::parse_override(setting));
  for (const Override& setting : request.settings) {
    if (name_of_setting(setting) == second_payment_setting) continue;
    refuse_if_it_changes_the_world(setting);
    overrides.push_back(setting);
  }
  harness::ScenarioFile file(text_of(verify_worlds(), name), std::string(name));
  harness::Scenario scenario = file.read(overrides);
  if (request.own_handler) scenario.strategy = *request.own_handler;
  // A handler on its own has no scenario to list its topics in.
  if (request.scenario_path.empty() && !is_set(request, "topics")) {
    if (harness::Value topics = topics_to_add(scenario); !topics.items.empty()) {
      overrides.push_back(harness::make_override("topics", std::move(topics)));
      scenario = file.read(overrides);
    }
  }
  return {.name = std::string(name),
          .file = std::move(file),
          .overrides = std::move(overrides),
          .scenario = std::move(scenario)};
}

std::vector<WorldSearch> searches_for(const VerifyRequest& request) {
  const VerifyWorld one_order = load_world(request, "one-order");
  harness::SimulatedExecutor executor;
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
    if (search.plan.max_faults == 0 || !stalls_with_no_fault(search.world.scenario)) continue;
    search.plan.max_faults = 0;
    search.plan.slices = 1;
  }
  return searches;
}

WorldSearch search_for_lines(const VerifyRequest& request, std::vector<int> lines) {
  VerifyRequest pairs = request;
  pairs.max_faults = 2;
  pairs.longest =
      std::min(request.longest.value_or(Duration::max()), Duration(std::chrono::seconds(10)));
  WorldSearch search = search_of({.world = "one-order",
                                  .faults = "crash,drop,fail,reset,resend,lose-data",
                                  .lengths = Ladder::none,
                                  .most_faults = 2},
                                 pairs);
  search.wanted_lines = std::move(lines);
  return search;
}

WorldSearch quick_search(const VerifyRequest& request, std::string_view world) {
  return search_of({.world = world, .faults = all_but_kafka_outages}, request);
}

bool has_own_settings(const VerifyRequest& request) {
  return request.has_config || std::ranges::any_of(request.settings, [](const Override& setting) {
           return setting.section != "strategy" && name_of_setting(setting) != "charge" &&
                  !describes_the_pipeline(setting);
         });
}

bool is_set(const VerifyRequest& request, std::string_view setting) {
  return setting_in(request, setting) != nullptr;
}

bool has_second_payments(const VerifyRequest& request) {
  const harness::Value* share = setting_in(request, second_payment_setting);
  return share != nullptr && harness::read_real(*share, 0, 0.5) > 0;
}

VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    request.settings.push_back(harness::parse_override(setting));
    request.flags.push_back("--set " + setting);
  }
  return request;
}

}  // namespace idemsim::studies
