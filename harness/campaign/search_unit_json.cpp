#include "harness/campaign/search_unit_json.hpp"

#include <tuple>

#include <nlohmann/json.hpp>

namespace idemsim::harness {

namespace {

using UnitJson = nlohmann::json;

// The counts that are stored as one array, in this order.
template <class ConstOrNotCoverage>
auto counts_of(ConstOrNotCoverage& coverage) {
  return std::tie(coverage.runs, coverage.unfinished, coverage.redeliveries,
                  coverage.runs_with_redelivery, coverage.runs_with_parked,
                  coverage.runs_with_dead_letters);
}

}  // namespace

std::string encode(const SearchUnit& unit) {
  const Coverage& coverage = unit.coverage;
  UnitJson json{{"counts", counts_of(coverage)},
                {"fired", coverage.fired},
                {"own_steps", coverage.own_steps_fired},
                {"operations", coverage.usage.operations.to_ulong()}};
  json["own_script_had_effect"] = coverage.own_script_had_effect;
  json["had_valid_order"] = coverage.had_valid_order;
  if (coverage.not_fired > 0) json["not_fired"] = coverage.not_fired;
  for (const auto& [length, limit] : coverage.usage.limits)
    json["limits"].push_back({length.count(), limit});
  json["runs_with_skips"] = coverage.runs_with_skips;
  json["merged"] = coverage.merged;
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    std::optional<Complexity> simplest = unit.unconfirmed_failures.at(violation);
    const auto& found = coverage.simplest_failure.at(violation);
    if (found && (!simplest || complexity_of(*found) < *simplest)) simplest = complexity_of(*found);
    json["finds"].push_back(simplest ? UnitJson(*simplest) : UnitJson());
  }
  for (const auto& [phase, operation, ordinal, action, cell] : unit.single_faults)
    json["marks"].push_back({phase, operation, ordinal, action, cell.unfinished,
                             cell.violations.to_ulong(), cell.parks});
  return json.dump();
}

SearchUnit decode_search_unit(const std::string& text) {
  UnitJson json = UnitJson::parse(text);
  SearchUnit unit;
  Coverage& coverage = unit.coverage;
  std::size_t position = 0;
  std::apply([&](auto&... count) { (json.at("counts").at(position++).get_to(count), ...); },
             counts_of(coverage));
  coverage.not_fired = json.value("not_fired", std::uint64_t{0});
  coverage.runs_with_skips = json.value("runs_with_skips", std::uint64_t{0});
  coverage.merged = json.value("merged", std::uint64_t{0});
  coverage.own_script_had_effect = json.value("own_script_had_effect", false);
  coverage.had_valid_order = json.value("had_valid_order", false);
  json.at("fired").get_to(coverage.fired);
  json.at("own_steps").get_to(coverage.own_steps_fired);
  coverage.usage.operations = json.at("operations").get<std::uint64_t>();
  for (const UnitJson& limit : json["limits"])
    coverage.usage.note(limit.at(1).get<Limit>(), Duration(limit.at(0).get<Duration::rep>()));
  // A unit that an older version stored knows fewer violations.
  for (std::size_t violation = 0; violation < json.at("finds").size(); ++violation) {
    if (const UnitJson& found = json.at("finds").at(violation); !found.is_null())
      unit.unconfirmed_failures.at(violation) = found.get<Complexity>();
  }
  for (const UnitJson& mark : json["marks"]) {
    unit.single_faults.push_back({.phase = mark.at(0).get<sim::Phase>(),
                                  .operation = mark.at(1).get<Operation>(),
                                  .ordinal = mark.at(2).get<std::uint32_t>(),
                                  .action = mark.at(3).get<Action>(),
                                  .cell = {.tried = true,
                                           .unfinished = mark.at(4).get<bool>(),
                                           .violations = mark.at(5).get<std::uint64_t>(),
                                           .parks = mark.size() > 6 && mark.at(6).get<bool>()}});
  }
  return unit;
}

}  // namespace idemsim::harness
