#include "reports/data/json.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "harness/format/settings/settings.hpp"
#include "harness/search/fault_set.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/story/descriptions.hpp"
#include "reports/text/describe_table.hpp"

namespace idemsim::reports {
namespace {

using harness::name_of;
using harness::names_of;

Json orders_of(const harness::RunResult& result) {
  Json orders{{"total", result.orders}};
  for (std::size_t fate = 0; fate < harness::fate_count; ++fate) {
    orders[std::string(harness::names<harness::Fate>.at(fate))] = result.fates.at(fate);
  }
  return orders;
}

Json group_of(const harness::Scenario& scenario, const harness::GroupSnapshot& snapshot) {
  Json rows = Json::array();
  for (const auto& row : snapshot.rows) {
    rows.push_back(
        {{"partition", row.partition},
         {"current_offset", row.committed ? Json(*row.committed) : Json()},
         {"log_end_offset", row.end},
         {"lag", row.committed ? Json(row.end - *row.committed) : Json()},
         {"consumer_id", row.owner ? Json(consumer_id(scenario, row)) : Json()},
         {"client_id", row.owner ? Json(scenario.consumers[index(*row.owner)]) : Json()}});
  }
  return {{"state", name_of(snapshot.state)}, {"partitions", rows}};
}

Json trace_entry_of(Time at, const Line& line) {
  return {{"at_us", at.time_since_epoch().count()}, {"actor", line.actor}, {"text", line.text}};
}

}  // namespace

std::string run_json(const harness::Scenario& scenario, const harness::RunResult& result,
                     const TimedLines* trace) {
  Json json{{"format", result_format},
            {"scenario", scenario.name},
            {"strategy", scenario.strategy.name},
            {"charge", name_of(scenario.charge)},
            {"seed", scenario.seed},
            {"verdict", name_of(result.verdict)},
            {"violations", names_of(result.violations())},
            {"orders", orders_of(result)},
            {"unsent", result.unsent},
            {"charges", result.charges},
            {"redeliveries", result.redeliveries},
            {"rebalances", result.rebalances},
            {"lag", result.lag},
            {"metrics", encode(result.metrics)},
            {"unfired", result.unfired},
            {"without_effect", result.without_effect},
            {"ending", name_of(result.ending)},
            {"simulated_ms", result.simulated / std::chrono::milliseconds(1)},
            {"events", result.events},
            {"trace_hash", fmt::format("{:016x}", result.trace_hash)}};
  if (!result.not_understood.empty()) json["not_understood"] = result.not_understood;
  if (result.snapshot) json["describe"] = group_of(scenario, *result.snapshot);
  if (trace != nullptr) {
    Json& lines = json["trace"] = Json::array();
    for (const auto& [at, line] : *trace) lines.push_back(trace_entry_of(at, line));
  }
  return finished(json);
}

// The trace is the last member, so its entries go between the last brackets of an empty one.
void write_run_json(const harness::Scenario& scenario, const harness::RunResult& result,
                    const std::function<void(const TimedLineSink&)>& trace, const TextSink& out) {
  const TimedLines no_lines;
  const std::string frame = run_json(scenario, result, &no_lines);
  const std::size_t end_of_trace = frame.rfind(']');
  out(std::string_view(frame).substr(0, end_of_trace));
  bool is_first = true;
  trace([&](Time at, const Line& line) {
    std::string entry = finished(trace_entry_of(at, line));
    entry.pop_back();
    out(std::exchange(is_first, false) ? "\n    " : ",\n    ");
    out(boost::replace_all_copy(entry, "\n", "\n    "));
  });
  if (!is_first) out("\n  ");
  out(std::string_view(frame).substr(end_of_trace));
}

std::string check_json(std::span<const studies::Checked> checks) {
  Json entries = Json::array();
  std::size_t passed = 0;
  for (const studies::Checked& check : checks) {
    passed += check.passed() ? 1 : 0;
    entries.push_back({{"source", check.source},
                       {"line", check.expectation.line},
                       {"strategy", check.strategy},
                       {"passed", check.passed()},
                       {"verdict", name_of(check.result.verdict)},
                       {"violations", names_of(check.result.violations())},
                       {"orders", orders_of(check.result)},
                       {"metrics", encode(check.result.metrics)}});
  }
  return finished({{"format", result_format},
                   {"passed", passed},
                   {"failed", checks.size() - passed},
                   {"checks", entries}});
}

std::string catalogue_json(std::span<const harness::Scenario> scenarios) {
  Json json{{"format", result_format}};
  for (const harness::Scenario& scenario : scenarios) {
    json["scenarios"].push_back({{"name", scenario.name}, {"description", scenario.description}});
  }
  for (const auto& strategy : strategies::catalogue()) {
    json["strategies"].push_back({{"name", strategy.name},
                                  {"description", strategy.summary},
                                  {"options", strategy.options}});
  }
  for (const strategies::Guarantee& guarantee : strategies::guarantees()) {
    const auto kinds = [](std::string_view words) {
      const harness::FaultSet set =
          harness::read_faults(harness::flag_value(std::string(words), "guarantee"));
      Json names = Json::array();
      for (std::size_t kind = 0; kind < set.size(); ++kind) {
        if (set[kind]) names.push_back(harness::fault_kinds()[kind].name());
      }
      return names;
    };
    json["guarantees"].push_back(
        {{"strategy", guarantee.strategy},
         {"charge", guarantee.charge},
         {"assumes", strategies::common_assumptions},
         {"within", horizon_of(guarantee).empty() ? Json() : Json(horizon_of(guarantee))},
         {"survives",
          {{"double-charge", kinds(guarantee.no_double_charge)},
           {"lost-order", kinds(guarantee.no_lost_order)},
           {"stall", kinds(guarantee.no_stall)}}},
         {"stalls_on_a_declined_card", guarantee.stalls_on_a_declined_card}});
  }
  for (const harness::Setting& setting : harness::settings()) {
    json["settings"].push_back({{"name", setting.name},
                                {"default", setting.default_value},
                                {"description", setting.meaning}});
  }
  json["operations"] = harness::names<Operation>;
  json["actions"] = harness::names<harness::Action>;
  return finished(json);
}

// What only the HTML report needs is left out, so that the JSON is the same with and without --db.
std::string comparison_json(const studies::Comparison& comparison) {
  Json cells = encode(comparison.cells);
  for (Json& cell : cells) {
    cell.erase("diagram");
    cell.erase("fix");
  }
  return finished({{"format", result_format}, {"seeds", comparison.seeds}, {"cells", cells}});
}

std::string sweep_json(const studies::Sweep& sweep) { return finished(encode(sweep)); }

std::string finished_shard_json(const harness::Shard& shard) {
  return finished({{"format", result_format},
                   {"complete", false},
                   {"shard", shard.number},
                   {"shards", shard.count}});
}

std::string missing_shards_json(const std::vector<std::string>& missing) {
  return finished({{"format", result_format},
                   {"verdict", "inconclusive"},
                   {"complete", false},
                   {"missing_shards", missing}});
}

}  // namespace idemsim::reports
