#include "studies/compare/compare.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"
#include "reports/text/catalogue_text.hpp"
#include "reports/text/coverage.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using harness::Comparison;
using harness::name_of;
using harness::Scenario;
using harness::ScenarioFile;
using Wants = Trial::Wants;

constexpr std::uint32_t seeds_for_costs = 5;
// Rates and percentiles say nothing of fewer.
constexpr std::uint32_t orders_for_costs = 20;

void add_trials(Study& study, const char* section, std::span<const ScenarioFile> files,
                const Comparison& layout, std::uint32_t seeds, Wants wants) {
  std::vector<std::shared_ptr<const ScenarioFile>> shared;
  shared.reserve(files.size());
  for (const ScenarioFile& file : files)
    shared.push_back(std::make_shared<const ScenarioFile>(file));
  for (const harness::Cell& cell : layout.cells) {
    study.trials.push_back({section,
                            {{"scenario", layout.scenarios[cell.scenario].name},
                             {"strategy", layout.strategies[cell.strategy]},
                             {"charge", name_of(cell.charge)}},
                            shared[cell.scenario],
                            cell.changes,
                            seeds,
                            wants});
  }
}

// The same strategies in a world of ours, with the settings that describe the user's consumer.
Scenario add_world(Study& study, const char* section, const std::string& name,
                   const harness::ComparisonPlan& plan, std::uint32_t seeds, Wants wants) {
  const std::array files{ScenarioFile::built_in_named(name)};
  std::vector<std::string> said_before;
  Comparison layout = harness::lay_out(files, plan, said_before);
  add_trials(study, section, files, layout, seeds, wants);
  return std::move(layout.scenarios.front());
}

std::string latency_of(const sim::Latency& latency) {
  if (latency.low() == latency.high()) return format_duration(latency.low());
  return fmt::format(fmt::runtime(latency.has_long_tail() ? "median {}, p99 {}" : "{} to {}"),
                     format_duration(latency.low()), format_duration(latency.high()));
}

Json world_of(const Scenario& world, std::uint32_t seeds) {
  std::vector<std::string> steps;
  for (const harness::Step& step :
       std::span(world.script).first(std::min<std::size_t>(world.script.size(), 5)))
    steps.push_back(reports::summarise_step(world, step));
  if (world.script.size() > steps.size()) steps.emplace_back("and more");
  if (steps.empty()) steps.emplace_back("no fault");
  return {
      {"name", world.name},
      {"about",
       fmt::format(
           "{}{}, {}, {}; {}.", counted(world.workload.size(), "order"),
           world.workload.listed.empty() ? fmt::format(" at {} a second", world.workload.rate) : "",
           counted(world.members, "consumer"), counted(world.kafka.partitions, "partition"),
           fmt::join(steps, "; "))},
      {"seeds", counted(seeds, "seed")},
      {"latencies",
       fmt::format("Kafka {}, Redis {}, the database {}, the gateway {}",
                   latency_of(world.kafka.broker.latency), latency_of(world.redis.latency),
                   latency_of(world.database.latency), latency_of(world.gateway.latency))}};
}

Json guarantees_of(const Comparison& layout) {
  Json all = Json::array();
  for (const strategies::Guarantee& row : strategies::guarantees()) {
    if (std::ranges::count(layout.built_ins, strategies::find(row.strategy)) == 0) continue;
    if (layout.charges.size() == 1 && name_of(layout.charges.front()) != row.charge) continue;
    all.push_back({{"strategy", row.strategy},
                   {"charge", row.charge},
                   {"no_double_charge", reports::survived_faults(row.no_double_charge)},
                   {"no_lost_order", reports::survived_faults(row.no_lost_order)},
                   {"no_stall", reports::survived_faults(row.no_stall)},
                   {"within", reports::horizon_of(row)}});
  }
  return all;
}

void add_outage(Study& study, harness::ComparisonPlan plan, ChargeKind charge) {
  const auto stands = [](const harness::Value& choice) {
    return choice.kind == harness::Value::Kind::string &&
           (choice.text.ends_with("fail-fast") || choice.text.ends_with("bypass"));
  };
  if (std::ranges::none_of(plan.strategies, stands)) return;
  std::erase_if(plan.strategies, std::not_fn(stands));
  std::erase_if(plan.overrides,
                [](const harness::Override& change) { return change.section == "strategy"; });
  plan.overrides.push_back(harness::parse_override(fmt::format("charge={}", name_of(charge))));
  const Scenario world =
      add_world(study, "outage", "redis-outage-under-load", plan, seeds_for_costs, Wants::lag);
  const harness::Step& outage = world.script.at(0);
  Json& shown = study.heading["outage_world"] = world_of(world, seeds_for_costs);
  shown["about"] =
      fmt::format("{} The charge is a {} one.", reports::text_in(shown, "about"), name_of(charge));
  shown["from_ms"] = outage.at.time_since_epoch() / 1ms;
  shown["to_ms"] = (outage.at + outage.duration).time_since_epoch() / 1ms;
}

void add_the_rest(Study& study, const Comparison& layout, harness::ComparisonPlan plan,
                  std::uint32_t seeds) {
  plan.strategies = layout.choices;
  std::erase_if(plan.overrides, [](const harness::Override& change) {
    const auto kept = harness::spellings("strategy", "client", "consumer", "broker", "redis",
                                         "database", "gateway");
    return std::ranges::count(kept, change.section) == 0 && change.value.key != "charge";
  });
  add_world(study, "windows", "baseline", plan, 1, Wants::crash_windows);
  study.heading.update({{"window_bound", format_duration(window_bound)},
                        {"guarantees", guarantees_of(layout)},
                        {"guarantees_assume", strategies::common_assumptions}});

  const auto busiest = std::ranges::max_element(
      layout.scenarios, {}, [](const Scenario& each) { return each.workload.size(); });
  const bool own = busiest->workload.size() >= orders_for_costs;
  Json world = own ? world_of(*busiest, seeds)
                   : world_of(add_world(study, "costs", "steady-load", plan, seeds_for_costs,
                                        Wants::figures),
                              seeds_for_costs);
  world["scenario"] = own ? Json(busiest - layout.scenarios.begin()) : Json();
  study.heading["cost_world"] = std::move(world);
  add_outage(study, plan, layout.charges.front());
}

}  // namespace

Study comparison(std::span<const ScenarioFile> files, const harness::ComparisonPlan& plan,
                 std::uint32_t seeds, bool in_full, std::vector<std::string>& warnings) {
  const Comparison layout = harness::lay_out(files, plan, warnings);
  Study study{{{"kind", "compare"},
               {"version", IDEMSIM_VERSION},
               {"seeds", seeds},
               {"charges", harness::names_of(layout.charges)}}};
  for (const Scenario& scenario : layout.scenarios) {
    study.heading["scenarios"].push_back({{"name", scenario.name},
                                          {"description", scenario.description},
                                          {"client", reports::client_of(scenario.kafka.client)}});
  }
  for (std::size_t place = 0; place < layout.strategies.size(); ++place) {
    const strategies::BuiltIn* built_in = layout.built_ins[place];
    study.heading["strategies"].push_back(
        {{"name", layout.strategies[place]},
         {"description", built_in != nullptr ? built_in->summary : "A handler in Lua"}});
  }
  add_trials(study, "cells", files, layout, seeds, in_full ? Wants::story : Wants::figures);
  if (in_full) add_the_rest(study, layout, plan, seeds);
  return study;
}

void add_first_story(const Study& study, Json& document) {
  Json& cells = document.at("cells");
  for (std::size_t place = 0; place < cells.size(); ++place) {
    if (cells[place].at("verdict") != "violated") continue;
    if (cells[place].contains("diagram")) return;
    Scenario scenario = study.trials[place].file->read(study.trials[place].changes);
    scenario.seed = cells[place].at("seed").get<std::uint64_t>();
    harness::SimulatedExecutor executor;
    cells[place]["diagram"] = diagram_of(executor, scenario, executor.run(scenario));
    return;
  }
}

}  // namespace idemsim::studies
