#include "studies/exploration.hpp"

#include "harness/spec/names.hpp"
#include "reports/data/search_json.hpp"
#include "sdk/story.hpp"

namespace idemsim::studies {
namespace {

using harness::Value;

// With its place, since a report names the lines of a script.
Json kept(const Value& value) {
  Json items = Json::array();
  for (const Value& item : value.items) items.push_back(kept(item));
  return Json::array({value.kind, value.text, items, value.key, value.place.line, value.place.path,
                      value.overrides});
}

Value restored(const Json& json, const std::shared_ptr<const std::string>& source) {
  Value value{json.at(0).get<Value::Kind>(),
              json.at(1).get<std::string>(),
              {},
              json.at(3).get<std::string>(),
              {source, json.at(4).get<int>(), json.at(5).get<std::string>()},
              json.at(6).get<bool>()};
  for (const Json& item : json.at(2)) value.items.push_back(restored(item, source));
  return value;
}

Json kept(const harness::SearchPlan& search) {
  return {{"faults", search.faults.to_string()},
          {"max_faults", search.max_faults},
          {"seeds", search.seeds.value_or(0)},
          {"longest_us", search.longest.value_or(Duration::zero()).count()},
          {"stop_at", search.stop_at.to_ulong()}};
}

}  // namespace

Expedition Expedition::from_plan(const Json& plan) {
  const auto source = std::make_shared<const std::string>(reports::text_in(plan, "source"));
  const Json& search = plan.at("search");
  Expedition expedition{{restored(plan.at("scenario"), source), *source},
                        {},
                        {.faults = harness::FaultSet(reports::text_in(search, "faults")),
                         .max_faults = search.at("max_faults").get<std::uint32_t>(),
                         .stop_at = search.at("stop_at").get<std::uint64_t>()}};
  if (search.at("seeds") != 0) expedition.search.seeds = search.at("seeds").get<std::uint64_t>();
  if (search.at("longest_us") != 0)
    expedition.search.longest = Duration(search.at("longest_us").get<Duration::rep>());
  for (const Json& change : plan.at("overrides"))
    expedition.overrides.push_back(
        {change.at(0).get<std::string>(), restored(change.at(1), source)});
  return expedition;
}

Json Expedition::plan() const {
  Json changes = Json::array();
  for (const auto& [section, value] : overrides)
    changes.push_back(Json::array({section, kept(value)}));
  return {{"kind", "explore"},
          {"source", file.source()},
          {"scenario", kept(file.root())},
          {"overrides", changes},
          {"search", kept(search)}};
}

std::string Expedition::fingerprint() const {
  return fingerprint_of(kept(search).dump() + contents_of(file, overrides));
}

Json document_of(const harness::Exploration& exploration, const std::vector<std::string>& paths) {
  harness::SimulatedExecutor executor;
  std::vector<reports::Exhibit> exhibits;
  Json counterexamples = Json::array();
  for (const harness::Counterexample& found : exploration.counterexamples) {
    harness::RunResult result = found.result;
    if (const auto victim = result.find(found.violation)->first) result.focus = victim;
    exhibits.push_back({sdk::story_of(executor, found.scenario, result),
                        paths.empty() ? "" : paths[exhibits.size()]});
    counterexamples.push_back({{"violation", harness::name_of(found.violation)},
                               {"faults", found.faults},
                               {"scenario", found.text}});
  }
  return {{"kind", "explore"},
          {"verdict", harness::name_of(exploration.verdict)},
          {"text", reports::search_text(exploration, exhibits)},
          {"json", reports::search_json(exploration, exhibits)},
          {"counterexamples", counterexamples}};
}

}  // namespace idemsim::studies
