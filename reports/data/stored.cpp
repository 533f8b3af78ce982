#include "reports/data/stored.hpp"

#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "harness/campaign/fingerprint.hpp"
#include "reports/data/stored_service.hpp"
#include "sim/hash.hpp"

namespace idemsim::reports {
namespace {

// A value is stored with its line and path, because a report names the lines of a script.
Json stored_value(const harness::Value& value) {
  Json items = Json::array();
  for (const harness::Value& item : value.items) items.push_back(stored_value(item));
  return Json::array({value.kind, value.text, items, value.key, value.place.line, value.place.path,
                      value.overrides});
}

harness::Value restored_value(const Json& json, const std::shared_ptr<const std::string>& source) {
  harness::Value value{.kind = json.at(0).get<harness::Value::Kind>(),
                       .text = json.at(1).get<std::string>(),
                       .key = json.at(3).get<std::string>(),
                       .place = {source, json.at(4).get<int>(), json.at(5).get<std::string>()},
                       .overrides = json.at(6).get<bool>()};
  for (const Json& item : json.at(2)) value.items.push_back(restored_value(item, source));
  return value;
}

Json stored_overrides(std::span<const harness::Override> overrides) {
  Json json = Json::array();
  for (const auto& [section, value, is_default] : overrides)
    json.push_back(Json::array({section, stored_value(value), is_default}));
  return json;
}

std::vector<harness::Override> restored_overrides(
    const Json& json, const std::shared_ptr<const std::string>& source) {
  std::vector<harness::Override> overrides;
  for (const Json& change : json)
    overrides.push_back({change.at(0).get<std::string>(), restored_value(change.at(1), source),
                         change.size() > 2 && change.at(2).get<bool>()});
  return overrides;
}

// Zero stands for no seeds, and for no limit on a fault's duration.
Json stored_search_plan(const harness::SearchPlan& plan) {
  return {{"faults", plan.faults.to_string()},
          {"max_faults", plan.max_faults},
          {"seeds", plan.seeds.value_or(0)},
          {"longest_us", plan.longest.value_or(Duration::zero()).count()},
          {"stop_at", plan.stop_at.to_ulong()},
          {"plain", plan.plain}};
}

harness::SearchPlan restored_search_plan(const Json& json) {
  harness::SearchPlan plan{.faults = harness::FaultSet(text_in(json, "faults")),
                           .max_faults = json.at("max_faults").get<std::uint32_t>(),
                           .stop_at = json.at("stop_at").get<std::uint64_t>(),
                           .plain = json.value("plain", false)};
  if (json.at("seeds") != 0) plan.seeds = json.at("seeds").get<std::uint64_t>();
  if (json.at("longest_us") != 0)
    plan.longest = Duration(json.at("longest_us").get<Duration::rep>());
  return plan;
}

std::string study_fingerprint(const std::string& heading, std::span<const studies::Trial> trials) {
  std::string text = heading;
  const harness::ScenarioFile* last = nullptr;
  const harness::ScenarioFile nothing("{}", "");
  for (const studies::Trial& trial : trials) {
    // Neighbouring trials share a file, which is hashed only once because it may be large.
    const bool same_file = std::exchange(last, trial.file.get()) == trial.file.get();
    const std::string contents =
        harness::contents_of(same_file ? nothing : *trial.file, trial.changes);
    text += fmt::format("{} {} {} {} {}\n", trial.file->source(), trial.seeds, index(trial.kind),
                        sim::hash_text(contents), trial.not_understood.size());
  }
  return harness::fingerprint_of(text);
}

}  // namespace

template <class Result>
struct Fields<StoredStudy<Result>> {
  static void list(auto& field, auto& study) {
    field("kind", study.kind);
    field("heading", study.heading);
    field("trials", study.trials);
  }
};

void rethrow_for_the_store(const std::string& store) {
  const std::string damaged =
      store + " is damaged; delete it, and run the command that wrote it again";
  try {
    throw;
  } catch (const Json::exception&) {
    throw InputError(damaged);
  } catch (const std::out_of_range&) {
    throw InputError(damaged);
  } catch (const std::bad_variant_access&) {
    throw InputError(damaged);
  }
}

template <class T>
std::string to_stored(const T& value) {
  return compact(encode(value));
}

template <class T>
T from_stored(const std::string& json) {
  return decode<T>(Json::parse(json));
}

template std::string to_stored(const std::string&);
template std::string to_stored(const std::map<std::string, std::string>&);
template std::string to_stored(const harness::SearchUnit&);
template std::string to_stored(const studies::VerifyUnit&);
template std::string to_stored(const studies::TrialUnit&);
template std::string to_stored(const studies::LabelledRuns&);
template std::string to_stored(const live::CaseSummary&);
template std::string to_stored(const ServiceShard&);
template std::string to_stored(const RunDocument&);
template std::string to_stored(const SearchDocument&);
template std::string to_stored(const VerifyDocument&);
template std::string to_stored(const studies::Comparison&);
template std::string to_stored(const studies::Sweep&);

template std::string from_stored(const std::string&);
template std::map<std::string, std::string> from_stored(const std::string&);
template harness::SearchUnit from_stored(const std::string&);
template studies::VerifyUnit from_stored(const std::string&);
template studies::TrialUnit from_stored(const std::string&);
template live::CaseSummary from_stored(const std::string&);
template ServiceShard from_stored(const std::string&);
template RunDocument from_stored(const std::string&);
template SearchDocument from_stored(const std::string&);
template VerifyDocument from_stored(const std::string&);
template studies::Comparison from_stored(const std::string&);
template studies::Sweep from_stored(const std::string&);
template StoredStudy<studies::Comparison> from_stored(const std::string&);
template StoredStudy<studies::Sweep> from_stored(const std::string&);

harness::StoredResult stored_verification(const VerifyDocument& document) {
  harness::StoredResult stored{to_stored(document)};
  std::set<Violation> seen;
  for (const VerifyDocument::Finding& finding : document.findings) {
    if (finding.is_limit() || !seen.insert(finding.violation).second) continue;
    stored.counterexamples.push_back(
        {std::string(harness::name_of(finding.violation)), finding.faults, finding.scenario});
  }
  return stored;
}

template <class Result>
harness::CampaignPlan plan_of(const studies::Study<Result>& study) {
  const Json heading = encode(study.heading);
  const StoredStudy<Result> stored{text_in(heading, "kind"), study.heading,
                                   studies::slots_of(study.trials)};
  return {.kind = stored.kind,
          .fingerprint = study_fingerprint(compact(heading), study.trials),
          .json = to_stored(stored)};
}

template harness::CampaignPlan plan_of(const studies::Study<studies::Comparison>&);
template harness::CampaignPlan plan_of(const studies::Study<studies::Sweep>&);

harness::CampaignPlan plan_of(const studies::SearchRequest& request) {
  const Json search = stored_search_plan(request.plan);
  return {.kind = "explore",
          .fingerprint = harness::fingerprint_of(
              search.dump() + harness::contents_of(request.file, request.overrides) +
              std::to_string(request.not_understood.size())),
          .json = compact({{"kind", "explore"},
                           {"source", request.file.source()},
                           {"scenario", stored_value(request.file.root())},
                           {"overrides", stored_overrides(request.overrides)},
                           {"not_understood", request.not_understood},
                           {"search", search}})};
}

studies::SearchRequest search_request_from(const std::string& plan) {
  const Json json = Json::parse(plan);
  const auto source = std::make_shared<const std::string>(text_in(json, "source"));
  return {.file = {restored_value(json.at("scenario"), source), *source},
          .overrides = restored_overrides(json.at("overrides"), source),
          .plan = restored_search_plan(json.at("search")),
          .not_understood = json.value("not_understood", std::vector<std::string>())};
}

harness::CampaignPlan plan_of(const studies::VerifyRequest& request) {
  Json plan{{"kind", "verify"},
            {"not_understood", request.not_understood},
            {"has_config", request.has_config},
            {"faults", request.faults.to_string()},
            {"max_faults", encode(request.max_faults)},
            {"longest_ms", encode(request.longest)},
            {"fail_fast", request.fail_fast},
            {"find_fixes", request.find_fixes},
            {"plain", request.plain},
            {"effort", encode(request.effort)},
            {"accepted", encode(request.accepted)}};
  const std::string fingerprint = harness::fingerprint_of(
      plan.dump() + harness::contents_of({request.strategy, "verify"}, request.settings));
  plan.update({{"strategy", stored_value(request.strategy)},
               {"settings", stored_overrides(request.settings)},
               {"flags", request.flags}});
  if (!request.scenario_path.empty()) plan["scenario_path"] = request.scenario_path;
  return {.kind = "verify", .fingerprint = fingerprint, .json = compact(plan)};
}

studies::VerifyRequest verify_request_from(const std::string& plan) {
  const Json json = Json::parse(plan);
  const auto source = std::make_shared<const std::string>("verify");
  return {.strategy = restored_value(json.at("strategy"), source),
          .settings = restored_overrides(json.at("settings"), source),
          .not_understood = json.value("not_understood", std::vector<std::string>()),
          .has_config = json.value("has_config", false),
          .flags = json.at("flags").get<std::vector<std::string>>(),
          .faults = harness::FaultSet(text_in(json, "faults")),
          .max_faults = decode<std::optional<std::uint32_t>>(json.at("max_faults")),
          .longest = decode<std::optional<Duration>>(json.at("longest_ms")),
          .fail_fast = json.at("fail_fast").get<bool>(),
          .find_fixes = json.at("find_fixes").get<bool>(),
          .plain = json.value("plain", false),
          .scenario_path = json.value("scenario_path", ""),
          .effort = decode<studies::Effort>(json.value("effort", Json("normal"))),
          .accepted =
              decode<std::vector<studies::AcceptedFailure>>(json.value("accepted", Json::array()))};
}

harness::CampaignPlan single_run_plan(const std::string& kind, const harness::ScenarioFile& file,
                                      std::span<const harness::Override> overrides) {
  return {.kind = kind,
          .fingerprint = harness::fingerprint_of(kind + harness::contents_of(file, overrides)),
          .json = compact({{"kind", kind}})};
}

std::vector<harness::StoredRun> runs_in_unit(const std::string& json) {
  const Json unit = Json::parse(json);
  if (!unit.contains("runs") || !unit.at("runs").is_array()) return {};
  const auto [label, runs] = decode<studies::LabelledRuns>(unit);
  std::vector<harness::StoredRun> rows;
  for (const studies::RunSummary& run : runs) {
    Json figures;
    for (std::size_t place = 0; place < std::min(run.figures.size(), studies::figures().size());
         ++place)
      figures[std::string(studies::figures()[place].key)] = run.figures[place];
    rows.push_back({.scenario = label.scenario,
                    .strategy = label.strategy,
                    .charge = std::string(harness::name_of(label.charge)),
                    .settings_json = to_stored(label.values),
                    .seed = run.seed,
                    .verdict = std::string(harness::name_of(run.verdict)),
                    .violations_json = to_stored(run.violations),
                    .figures_json = compact(figures)});
  }
  return rows;
}

}  // namespace idemsim::reports
