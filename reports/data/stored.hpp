// The JSON that a results store keeps: each campaign's plan, its work units and its result.
#pragma once

#include <exception>
#include <span>
#include <string>
#include <vector>

#include "harness/campaign/store.hpp"
#include "harness/search/search_unit.hpp"
#include "reports/documents/formats.hpp"
#include "studies/explore.hpp"
#include "studies/verify/verification.hpp"
#include "studies/verify/world_search.hpp"

namespace idemsim::reports {

/// Call it while handling an exception. It throws an InputError that names `store` if that
/// exception comes from malformed stored data, and otherwise throws the exception again.
[[noreturn]] void rethrow_for_the_store(const std::string& store);

/// Returns `read()`. `store` names the store in the message, if that turns out to be damaged.
template <class Read>
auto reading_store(const std::string& store, Read read) {
  try {
    return read();
  } catch (const std::exception&) {
    rethrow_for_the_store(store);
  }
}

/// stored.cpp lists the types that these two exist for, so that each is compiled once.
template <class T>
std::string to_stored(const T& value);
/// Call this inside `reading_store`.
template <class T>
T from_stored(const std::string& json);

template <class Result>
harness::StoredResult stored_result(const Result& result) {
  if constexpr (requires { result.counterexamples; }) {
    return {to_stored(result), result.counterexamples};
  } else {
    return {to_stored(result)};
  }
}

/// The table `counterexamples` gets the first finding of each violation that is not a limit.
harness::StoredResult stored_verification(const VerifyDocument& document);

/// The plan of a comparison or a sweep.
template <class Result>
struct StoredStudy {
  std::string kind;
  Result heading;
  std::vector<studies::TrialSlot> trials;
};

template <class Result>
harness::CampaignPlan plan_of(const studies::Study<Result>& study);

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
