// The JSON that a results store keeps: each campaign's plan, its work units and its result.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/campaign/store.hpp"
#include "reports/data/result_fields.hpp"
#include "studies/explore.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::reports {

/// Returns `read()`, and turns the exceptions that malformed stored data causes into an InputError.
/// `store` names the store in the message.
template <class Read>
auto reading_store(const std::string& store, Read read) {
  const auto damaged = [&store] {
    return InputError(store + " is damaged; delete it, and run the command that wrote it again");
  };
  try {
    return read();
  } catch (const Json::exception&) {
    throw damaged();
  } catch (const std::out_of_range&) {
    throw damaged();
  } catch (const std::bad_variant_access&) {
    throw damaged();
  }
}

template <class T>
std::string to_stored(const T& value) {
  return compact(encode(value));
}

/// Call this inside `reading_store`.
template <class T>
T from_stored(const std::string& json) {
  return decode<T>(Json::parse(json));
}

template <class Result>
harness::StoredResult stored_result(const Result& result) {
  if constexpr (requires { result.counterexamples; }) {
    return {to_stored(result), result.counterexamples};
  } else {
    return {to_stored(result)};
  }
}

/// The plan of a comparison or a sweep.
template <class Result>
struct StoredStudy {
  std::string kind;
  Result heading;
  std::vector<studies::TrialSlot> trials;
};

template <class Result>
struct Fields<StoredStudy<Result>> {
  static void list(auto& field, auto& study) {
    field("kind", study.kind);
    field("heading", study.heading);
    field("trials", study.trials);
  }
};

std::string study_fingerprint(const std::string& heading, std::span<const studies::Trial> trials);

template <class Result>
harness::CampaignPlan plan_of(const studies::Study<Result>& study) {
  const Json heading = encode(study.heading);
  const StoredStudy<Result> stored{text_in(heading, "kind"), study.heading,
                                   studies::slots_of(study.trials)};
  return {.kind = stored.kind,
          .fingerprint = study_fingerprint(compact(heading), study.trials),
          .json = to_stored(stored)};
}

harness::CampaignPlan plan_of(const studies::SearchRequest& request);
studies::SearchRequest search_request_from(const std::string& plan);

harness::CampaignPlan plan_of(const studies::VerifyRequest& request);
studies::VerifyRequest verify_request_from(const std::string& plan);

/// `kind` is "run" or "explain". Such a campaign has one work unit, which is a `LabelledRuns`.
harness::CampaignPlan single_run_plan(const std::string& kind, const harness::ScenarioFile& file,
                                      std::span<const harness::Override> overrides);

/// The rows that a work unit adds to the table `runs`. The units of a search add none.
std::vector<harness::StoredRun> runs_in_unit(const std::string& json);

}  // namespace idemsim::reports
