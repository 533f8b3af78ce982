// The JSON fields of each typed result. `--format json` prints them and stores keep them, so a
// field is never renamed or removed. A new field must be optional, so that old stores still open.
#pragma once

#include <string>
#include <variant>

#include "reports/data/json_codec.hpp"
#include "reports/documents/documents.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/story.hpp"
#include "studies/sweep.hpp"

namespace idemsim::reports {

// A run's metrics.

template <>
struct Fields<harness::Sample> {
  static void list(auto& field, auto& sample) {
    field("at_ms", sample.at);
    field("lag_by_partition", sample.lag);
    field("peak_lag", sample.meter.peak_lag);
    field("charges", sample.charges);
    field("rebalances", sample.rebalances);
    field("poll_evictions", sample.meter.poll_evictions);
    field("session_evictions", sample.meter.session_evictions);
    field("dead_letters", sample.dead_letters);
    field("database_operations", sample.meter.database_operations);
    field("pool_wait_ms", sample.meter.pool_wait);
    field("longest_pool_wait_ms", sample.meter.longest_pool_wait);
    field("pool_timeouts", sample.meter.pool_timeouts);
    field("redis_operations", sample.meter.redis_operations);
    field("redis_bytes", sample.redis_bytes);
    field("redis_evictions", sample.redis_evictions);
  }
};

template <>
struct Fields<harness::Metrics::Latency> {
  static void list(auto& field, auto& latency) {
    field("p50", latency.median);
    field("p95", latency.p95);
    field("p99", latency.p99);
    field("max", latency.most);
  }
};

template <>
struct Fields<harness::Metrics> {
  static void list(auto& field, auto& metrics) {
    field("overcharged_cents", metrics.overcharged);
    field("uncollected_cents", metrics.uncollected);
    field("orders_per_second", metrics.throughput);
    field("latency_ms", metrics.latency);
    field("time_to_recover_ms", metrics.time_to_recover);
    field("dead_letters_charged", metrics.dead_letters_charged);
    field("unrecorded_charges", metrics.unrecorded_charges);
    field("peak_redis_bytes", metrics.peak_redis_bytes);
    field.include(metrics.at_end);
    field.unless_empty("series", metrics.series);
  }
};

// Diagrams. reports/html/pages/story.js reads these too.

template <>
struct Fields<Diagram::Message> {
  static void list(auto& field, auto& message) {
    field("at", message.at);
    field("actor", message.actor);
    field("from", message.from);
    field("to", message.to);
  }
};

template <>
struct Fields<Diagram::Step> {
  static void list(auto& field, auto& step) {
    field("kind", step.kind);
    field("text", step.text);
    field.include_if_has("at", step.message);
    field.unless_empty("why", step.why);
    field("state", step.state);
    field.unless_empty("window", step.in_window);
    field.unless_empty("line", step.line);
    field.unless_empty("note", step.note);
    field.unless_empty("matters", step.matters);
  }
};

template <>
struct Fields<Diagram::ServerState> {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& state) {
    field("offsets", state.offsets);
    field("owners", state.owners);
    field("redis_keys", state.redis_keys);
    field("rows", state.rows);
    field("ledger", state.ledger);
  }
};

template <>
struct Fields<Diagram> {
  static void list(auto& field, auto& diagram) {
    field("order", diagram.order);
    field.unless_empty("cause", diagram.cause);
    field("lanes", diagram.lanes);
    field("steps", diagram.steps);
    field("states", diagram.states);
  }
};

template <>
struct Fields<studies::CheckedFix> {
  static void list(auto& field, auto& fix) {
    field("description", fix.description);
    field("command", fix.command);
  }
};

template <>
struct Fields<studies::Story> {
  static void list(auto& field, auto& story) {
    field("summary", story.summary);
    field("command", story.command);
    field("diagram", story.diagram);
    field.unless_empty("fix", story.fix);
  }
};

// Trials.

template <>
struct Fields<studies::Spread> {
  static void list(auto& field, auto& spread) {
    field("min", spread.min);
    field("median", spread.median);
    field("max", spread.max);
  }
};

template <>
struct Fields<studies::Spreads> {
  static void list(auto& field, auto& spreads) {
    if constexpr (requires { spreads.by_figure.clear(); })
      spreads.by_figure.resize(studies::figures().size());
    for (std::size_t place = 0; place < spreads.by_figure.size(); ++place)
      field(std::string(studies::figures()[place].key).c_str(), spreads.by_figure[place]);
  }
};

template <>
struct Fields<studies::TrialLabel> {
  static void list(auto& field, auto& label) {
    field.unless_empty("values", label.values);
    field("scenario", label.scenario);
    field("strategy", label.strategy);
    field("charge", label.charge);
  }
};

template <>
struct Fields<studies::Outcome> {
  static void list(auto& field, auto& outcome) {
    field("verdict", outcome.verdict);
    field("violations", outcome.violations);
    field.unless_empty("parks", outcome.parks);
  }
};

template <>
struct Fields<studies::LagSample> {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& sample) {
    field("at_ms", sample.at);
    field("lag", sample.lag);
  }
};

template <>
struct Fields<studies::WorstRun> {
  static void list(auto& field, auto& run) {
    field.include(run.label);
    field.include(run.outcome);
    field("exercised", run.outcome.exercised);
    field("applicable", run.outcome.applicable);
    field("seed", run.seed);
    field("summary", run.summary);
    field("command", run.command);
    field.unless_empty("lag", run.lag);
    field("metrics", run.metrics);
    field.unless_empty("diagram", run.diagram);
    field.unless_empty("fix", run.fix);
  }
};

template <>
struct Fields<studies::TrialResult> {
  static void list(auto& field, auto& trial) {
    Fields<studies::WorstRun>::list(field, trial);
    field("violated_runs", trial.violated_runs);
    field("spread", trial.spreads);
  }
};

template <>
struct Fields<studies::FaultExample> {
  static void list(auto& field, auto& example) {
    field("fault", example.fault);
    field("flag", example.flag);
    field.unless_empty("diagram", example.diagram);
  }
};

template <>
struct Fields<studies::CrashWindowRow> {
  static void list(auto& field, auto& row) {
    field("step", row.step);
    field("faults", row.faults);
    field.unless_empty("examples", row.examples);
  }
};

template <>
struct Fields<studies::CrashWindowMap> {
  static void list(auto& field, auto& map) {
    field.include(map.label);
    field.include(map.outcome);
    field("runs", map.runs);
    field("map", map.rows);
    field("command", map.command);
    field.unless_empty("run_command", map.run_command);
    field.unless_empty("settings", map.settings);
  }
};

template <>
struct Fields<studies::VerifiedStrategy> {
  static void list(auto& field, auto& verified) {
    field.include(verified.label);
    field("verdict", verified.verdict);
    field("summary", verified.summary);
    field("command", verified.command);
    field("settings", verified.settings);
    field.unless_empty("depends_on", verified.depends_on);
    field("parked_by", verified.parked_by);
    field("default_policy_loses_an_order", verified.default_policy_loses_an_order);
  }
};

// Work units, which only stores keep.

/// A run is an array of its seed, verdict and violations, followed by its figures.
template <>
struct Codec<studies::RunSummary> {
  static Json write(const studies::RunSummary& run) {
    Json json = Json::array({run.seed, encode(run.verdict), encode(run.violations)});
    for (const double figure : run.figures) json.push_back(figure);
    return json;
  }
  static studies::RunSummary read(const Json& json) {
    studies::RunSummary run{.seed = json.at(0).get<std::uint64_t>(),
                            .verdict = decode<Verdict>(json.at(1)),
                            .violations = decode<std::vector<Violation>>(json.at(2))};
    for (std::size_t place = 3; place < json.size(); ++place)
      run.figures.push_back(json.at(place).get<double>());
    return run;
  }
};

template <>
struct Fields<studies::LabelledRuns> {
  static void list(auto& field, auto& unit) {
    field.include(unit.label);
    field("runs", unit.runs);
  }
};

template <>
struct Fields<studies::SeedRuns> {
  static void list(auto& field, auto& unit) {
    Fields<studies::WorstRun>::list(field, unit);
    field("runs", unit.runs);
  }
};

template <>
struct Codec<studies::TrialUnit> {
  static Json write(const studies::TrialUnit& unit) {
    return std::visit([](const auto& each) { return encode(each); }, unit);
  }
  static studies::TrialUnit read(const Json& json) {
    if (json.contains("map")) return decode<studies::CrashWindowMap>(json);
    if (json.contains("parked_by")) return decode<studies::VerifiedStrategy>(json);
    return decode<studies::SeedRuns>(json);
  }
};

template <>
struct Fields<studies::TrialSlot> {
  static void list(auto& field, auto& slot) {
    field("section", slot.section);
    field("pieces", slot.units);
  }
};

// Comparisons and sweeps. A stored plan has the same fields, before the trials have been added.

template <>
struct Fields<studies::ComparedScenario> {
  static void list(auto& field, auto& scenario) {
    field("name", scenario.name);
    field("description", scenario.description);
    field("client", scenario.client);
  }
};

template <>
struct Fields<studies::ComparedStrategy> {
  static void list(auto& field, auto& strategy) {
    field("name", strategy.name);
    field("description", strategy.description);
  }
};

template <>
struct Fields<studies::GuaranteeRow> {
  static void list(auto& field, auto& row) {
    field("strategy", row.strategy);
    field("charge", row.charge);
    field("no_double_charge", row.no_double_charge);
    field("no_lost_order", row.no_lost_order);
    field("no_stall", row.no_stall);
    field("within", row.within);
  }
};

template <>
struct Fields<studies::LoadScenario> {
  static void list(auto& field, auto& load) {
    field("name", load.name);
    field("about", load.about);
    field("seeds", load.seeds);
    field("latencies", load.latencies);
  }
};

template <>
struct Fields<studies::CostScenario> {
  static void list(auto& field, auto& load) {
    Fields<studies::LoadScenario>::list(field, load);
    field("scenario", load.compared);
  }
};

template <>
struct Fields<studies::OutageScenario> {
  static void list(auto& field, auto& load) {
    Fields<studies::LoadScenario>::list(field, load);
    field("from_ms", load.from);
    field("to_ms", load.to);
  }
};

template <>
struct Fields<studies::ComparisonDetails> {
  static void list(auto& field, auto& details) {
    field("window_bound", details.window_bound);
    field("guarantees", details.guarantees);
    field("guarantees_assume", details.guarantees_assume);
    field("cost_world", details.cost_scenario);
    field.unless_empty("outage_world", details.outage_scenario);
  }
};

template <>
struct Fields<studies::Comparison> {
  static void list(auto& field, auto& comparison) {
    field.constant("kind", "compare");
    field("version", comparison.version);
    field("seeds", comparison.seeds);
    field("charges", comparison.charges);
    field("scenarios", comparison.scenarios);
    field("strategies", comparison.strategies);
    field.unless_empty("changed_settings", comparison.changed_settings);
    field.include_if_has("window_bound", comparison.details);
    field.unless_empty("cells", comparison.cells);
    field.unless_empty("windows", comparison.windows);
    field.unless_empty("costs", comparison.costs);
    field.unless_empty("outage", comparison.outage);
    field.unless_empty("verified", comparison.verified);
    field.unless_empty("shipped_costs", comparison.shipped_costs);
  }
};

template <>
struct Fields<studies::Sweep> {
  static void list(auto& field, auto& sweep) {
    field.constant("format", result_format);
    field.constant("kind", "sweep");
    field("scenario", sweep.scenario);
    field("strategy", sweep.strategy);
    field("seeds", sweep.seeds);
    field("settings", sweep.settings);
    field("values", sweep.values);
    field.unless_empty("changed_settings", sweep.changed_settings);
    field.unless_empty("points", sweep.points);
  }
};

// The reports of `run`, `explain` and `explore`, as stores keep them.

template <>
struct Fields<RunDocument> {
  static void list(auto& field, auto& document) {
    field("kind", document.kind);
    field("text", document.text);
    field("json", document.json);
    field.include(document.story);
    field("title", document.title);
    field("verdict", document.verdict);
    field.unless_empty("changed_settings", document.changed_settings);
  }
};

template <>
struct Fields<harness::StoredCounterexample> {
  static void list(auto& field, auto& found) {
    field("violation", found.violation);
    field("faults", found.faults);
    field("scenario", found.scenario);
  }
};

template <>
struct Fields<SearchDocument> {
  static void list(auto& field, auto& document) {
    field.constant("kind", "explore");
    field("verdict", document.verdict);
    field("text", document.text);
    field("json", document.json);
    field("counterexamples", document.counterexamples);
  }
};

}  // namespace idemsim::reports
