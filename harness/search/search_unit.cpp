#include "harness/search/search_unit.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/hash.hpp"

namespace idemsim::harness {
namespace {

using Json = nlohmann::json;

template <class Counted>
auto counts_of(Counted& coverage) {
  return std::tie(coverage.runs, coverage.unfinished, coverage.redeliveries,
                  coverage.runs_with_redelivery, coverage.runs_with_parked,
                  coverage.runs_with_dead_letters);
}

}  // namespace

Complexity complexity_of(const Scenario& scenario) {
  Duration length{};
  for (const Step& step : scenario.script)
    length += step.duration + step.restart_after.value_or(Duration::zero());
  return {scenario.script.size(), length.count(),
          -std::ranges::count(scenario.script, Action::crash, &Step::action)};
}

std::string encode(const SearchUnit& share) {
  const Coverage& coverage = share.coverage;
  Json json{{"counts", counts_of(coverage)},
            {"fired", coverage.fired},
            {"own_steps", coverage.own_steps_fired},
            {"operations", coverage.usage.operations.to_ulong()}};
  for (const auto& [length, limit] : coverage.usage.limits)
    json["limits"].push_back({length.count(), limit});
  for (const auto& found : coverage.plainest)
    json["finds"].push_back(found ? Json(complexity_of(*found)) : Json());
  for (const auto& [phase, operation, ordinal, action, cell] : share.marks)
    json["marks"].push_back(
        {phase, operation, ordinal, action, cell.unfinished, cell.violations.to_ulong()});
  return json.dump();
}

SearchUnit decode_share(const std::string& text) {
  Json json = Json::parse(text);
  SearchUnit share{.origin = SearchUnit::Origin::recalled};
  Coverage& coverage = share.coverage;
  std::apply([count = json.at("counts").begin()](
                 auto&... each) mutable { ((count++)->get_to(each), ...); },
             counts_of(coverage));
  json.at("fired").get_to(coverage.fired);
  json.at("own_steps").get_to(coverage.own_steps_fired);
  coverage.usage.operations = json.at("operations").get<std::uint64_t>();
  for (const Json& limit : json["limits"])
    coverage.usage.note(limit.at(1).get<Limit>(), Duration(limit.at(0).get<Duration::rep>()));
  for (std::size_t place = 0; place < violation_count; ++place) {
    if (const Json& found = json.at("finds").at(place); !found.is_null())
      share.finds.at(place) = found.get<Complexity>();
  }
  for (const Json& mark : json["marks"]) {
    share.marks.push_back({mark.at(0).get<sim::Phase>(),
                           mark.at(1).get<Operation>(),
                           mark.at(2).get<std::uint32_t>(),
                           mark.at(3).get<Action>(),
                           {true, mark.at(4).get<bool>(), mark.at(5).get<std::uint64_t>()}});
  }
  return share;
}

std::string key_of(const Alphabet& alphabet) {
  std::string text;
  for (const auto& [kind, duration, mode, new_event_id, broker, lag] : alphabet.faults)
    text += fmt::format("{} {} {} {} {} {};", kind, duration.count(), index(mode), new_event_id,
                        broker, lag.count());
  return fmt::format("{:016x}", sim::hash_text(text));
}

}  // namespace idemsim::harness
