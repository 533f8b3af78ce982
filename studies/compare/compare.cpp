#include "studies/compare/compare.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/campaign/fingerprint.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/descriptions.hpp"
#include "reports/story/step_text.hpp"
#include "strategies/catalogue/guarantees.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {
namespace {

using harness::name_of;
using harness::Scenario;
using harness::ScenarioFile;

constexpr std::uint32_t seeds_for_costs = 5;
// Rates and percentiles mean nothing with fewer orders.
constexpr std::uint32_t orders_for_costs = 20;
constexpr std::size_t steps_described = 5;

void add_trials(Study<Comparison>& study, Section section, std::span<const ScenarioFile> files,
                const ComparisonGrid& grid, std::uint32_t seeds, TrialKind kind) {
  std::vector<std::shared_ptr<const ScenarioFile>> shared;
  shared.reserve(files.size());
  for (const ScenarioFile& file : files)
    shared.push_back(std::make_shared<const ScenarioFile>(file));
  for (const ComparisonGrid::Cell& cell : grid.cells) {
    study.trials.push_back({.section = section,
                            .label = {.scenario = grid.scenarios[cell.scenario].name,
                                      .strategy = grid.strategies[cell.strategy],
                                      .charge = cell.charge},
                            .file = shared[cell.scenario],
                            .changes = cell.changes,
                            .seeds = seeds,
                            .kind = kind,
                            .not_understood = grid.not_understood[cell.strategy]});
  }
}

// Adds trials of the same strategies in a built-in scenario, and returns that scenario.
Scenario add_built_in_scenario(Study<Comparison>& study, Section section, const std::string& name,
                               const ComparisonPlan& plan, std::uint32_t seeds, TrialKind kind) {
  const std::array files{ScenarioFile::built_in_named(name)};
  std::vector<std::string> repeated_warnings;
  ComparisonGrid grid = lay_out(files, plan, repeated_warnings);
  add_trials(study, section, files, grid, seeds, kind);
  return std::move(grid.scenarios.front());
}

std::string latency_of(const sim::Latency& latency) {
  if (latency.low() == latency.high()) return format_duration(latency.low());
  return fmt::format(fmt::runtime(latency.has_long_tail() ? "median {}, p99 {}" : "{} to {}"),
                     format_duration(latency.low()), format_duration(latency.high()));
}

// Such as " (of which 4 are malformed)". Those explain some of the costs.
std::string unusual_orders(const Workload& workload) {
  std::map<std::string_view, std::uint32_t> counts;
  for (std::uint32_t number = 0; number < workload.size(); ++number) {
    const Payment order = workload[PaymentId{number}];
    if (order.duplicated) ++counts["sent twice"];
    if (order.malformed) ++counts["malformed"];
    if (order.declined) ++counts["declined"];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [what, count] : counts)
    parts.push_back(fmt::format("{} {}", counted(count, "is", "are"), what));
  return parts.empty() ? "" : fmt::format(" (of which {})", fmt::join(parts, " and "));
}

LoadScenario describe_load(const Scenario& scenario, std::uint32_t seeds) {
  std::vector<std::string> steps;
  for (const harness::Step& step :
       std::span(scenario.script).first(std::min(scenario.script.size(), steps_described)))
    steps.push_back(reports::summarise_step(scenario, step));
  if (scenario.script.size() > steps.size()) steps.emplace_back("and more");
  if (steps.empty()) steps.emplace_back("no fault");
  const std::string rate = scenario.workload.listed.empty()
                               ? fmt::format(" at {} a second", scenario.workload.rate)
                               : "";
  return {
      .name = scenario.name,
      .about = fmt::format("{}{}{}, {}, {}; {}.", counted(scenario.workload.size(), "order"), rate,
                           unusual_orders(scenario.workload), counted(scenario.members, "consumer"),
                           counted(scenario.kafka.partitions, "partition"), fmt::join(steps, "; ")),
      .seeds = counted(seeds, "seed"),
      .latencies =
          fmt::format("Kafka {}, Redis {}, the database {}, the gateway {}",
                      latency_of(scenario.kafka.broker.latency), latency_of(scenario.redis.latency),
                      latency_of(scenario.database.latency), latency_of(scenario.gateway.latency))};
}

std::vector<GuaranteeRow> guarantees_of(const ComparisonGrid& grid) {
  std::vector<GuaranteeRow> rows;
  for (const strategies::Guarantee& row : strategies::guarantees()) {
    if (std::ranges::count(grid.built_ins, strategies::find(row.strategy)) == 0) continue;
    if (grid.charges.size() == 1 && name_of(grid.charges.front()) != row.charge) continue;
    rows.push_back({.strategy = std::string(row.strategy),
                    .charge = std::string(row.charge),
                    .no_double_charge = reports::survived_faults(row.no_double_charge),
                    .no_lost_order = reports::survived_faults(row.no_lost_order),
                    .no_stall = reports::faults_without_a_stall(row),
                    .within = std::string(reports::horizon_of(row))});
  }
  return rows;
}

// The costs are those of the compared scenario with the most orders, if that one has enough.
CostScenario add_costs(Study<Comparison>& study, const ComparisonGrid& grid,
                       const ComparisonPlan& plan) {
  const auto busiest = std::ranges::max_element(
      grid.scenarios, {}, [](const Scenario& each) { return each.workload.size(); });
  if (busiest->workload.size() >= orders_for_costs) {
    return {describe_load(*busiest, study.heading.seeds),
            static_cast<std::size_t>(busiest - grid.scenarios.begin())};
  }
  const Scenario load = add_built_in_scenario(study, Section::costs, "steady-load", plan,
                                              seeds_for_costs, TrialKind::figures);
  return {describe_load(load, seeds_for_costs)};
}

std::optional<OutageScenario> add_outage(Study<Comparison>& study, ComparisonPlan plan,
                                         ChargeKind charge) {
  const auto has_outage_policy = [](const harness::Value& choice) {
    return choice.kind == harness::Value::Kind::string &&
           (choice.text.ends_with("fail-fast") || choice.text.ends_with("bypass"));
  };
  std::erase_if(plan.strategies, std::not_fn(has_outage_policy));
  if (plan.strategies.empty()) return std::nullopt;
  std::erase_if(plan.overrides,
                [](const harness::Override& change) { return change.section == "strategy"; });
  plan.overrides.push_back(harness::parse_override(fmt::format("charge={}", name_of(charge))));
  const Scenario scenario = add_built_in_scenario(study, Section::outage, "redis-outage-under-load",
                                                  plan, seeds_for_costs, TrialKind::lag);

  using std::chrono::duration_cast;
  using std::chrono::milliseconds;
  const harness::Step& step = scenario.script.at(0);
  OutageScenario outage{describe_load(scenario, seeds_for_costs)};
  outage.about += fmt::format(" It uses a {} charge.", name_of(charge));
  outage.from = duration_cast<milliseconds>(step.at.time_since_epoch());
  outage.to = duration_cast<milliseconds>((step.at + step.duration).time_since_epoch());
  return outage;
}

std::vector<std::string> changed_settings_of(const ComparisonPlan& plan) {
  const std::vector<std::string> from_flags = reports::settings_in(plan.overrides);
  std::vector<std::string> all;
  for (const harness::config::Import& config : plan.configs) {
    const std::string origin = plan.configs.size() > 1 ? " (" + config.path + ")" : "";
    for (const harness::config::ImportedSetting& setting : config.settings) {
      const auto is_set = [&setting](const std::string& given) {
        return given.starts_with(setting.name + "=");
      };
      if (!setting.source.empty() && std::ranges::none_of(from_flags, is_set))
        all.push_back(fmt::format("{}={}{}", setting.name, setting.value.text, origin));
    }
  }
  all.insert(all.end(), from_flags.begin(), from_flags.end());
  return all;
}

ComparisonDetails add_details(Study<Comparison>& study, const ComparisonGrid& grid,
                              ComparisonPlan plan) {
  plan.strategies = grid.choices;
  // Only the settings that describe the user's consumer and services carry over to other scenarios.
  std::erase_if(plan.overrides, [](const harness::Override& change) {
    const auto kept = harness::spellings("strategy", "client", "consumer", "broker", "redis",
                                         "database", "gateway");
    return std::ranges::count(kept, change.section) == 0 && change.value.key != "charge";
  });
  add_built_in_scenario(study, Section::windows, "baseline", plan, 1, TrialKind::crash_windows);
  ComparisonDetails details{.window_bound = format_duration(window_bound),
                            .guarantees = guarantees_of(grid),
                            .guarantees_assume = std::string(strategies::common_assumptions)};
  details.cost_scenario = add_costs(study, grid, plan);
  details.outage_scenario = add_outage(study, plan, grid.charges.front());
  if (grid.charges.front() != ChargeKind::none)
    add_built_in_scenario(study, Section::verified, "baseline", plan, 1, TrialKind::verification);
  return details;
}

}  // namespace

Study<Comparison> compare(std::span<const ScenarioFile> files, const ComparisonPlan& plan,
                          std::uint32_t seeds, bool with_details,
                          std::vector<std::string>& warnings) {
  const ComparisonGrid grid = lay_out(files, plan, warnings);
  Study<Comparison> study{{.version = std::string(harness::program_version()),
                           .seeds = seeds,
                           .charges = grid.charges,
                           .changed_settings = changed_settings_of(plan)}};
  for (const Scenario& scenario : grid.scenarios) {
    study.heading.scenarios.push_back(
        {scenario.name, scenario.description, reports::client_of(scenario.kafka.client)});
  }
  for (std::size_t place = 0; place < grid.strategies.size(); ++place)
    study.heading.strategies.push_back({grid.strategies[place], grid.descriptions[place]});
  add_trials(study, Section::cells, files, grid, seeds,
             with_details ? TrialKind::story : TrialKind::figures);
  if (with_details) study.heading.details = add_details(study, grid, plan);
  return study;
}

void add_first_failure_diagram(const Study<Comparison>& study, Comparison& comparison) {
  const std::optional<std::size_t> place = comparison.first_violated_cell();
  if (!place || comparison.cells[*place].diagram) return;
  const Trial& trial = study.trials[*place];
  Scenario scenario = trial.file->read(trial.changes);
  scenario.seed = comparison.cells[*place].seed;
  harness::SimulatedExecutor executor;
  comparison.cells[*place].diagram = diagram_of(
      executor, scenario, with_focus_on_the_cause(executor, scenario, executor.run(scenario)));
}

}  // namespace idemsim::studies
