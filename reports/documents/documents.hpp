// The finished reports of `run`, `explain` and `explore`. Their text and JSON are made while the
// scenario is at hand, so that `idemsim report` can show them again without simulating.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/campaign/store.hpp"
#include "studies/explore.hpp"
#include "studies/story.hpp"

namespace idemsim::reports {

struct RunDocument {
  /// "run" or "explain".
  std::string kind;
  std::string text;
  std::string json;
  /// Empty if only the text or the JSON will be shown, because a story takes two more runs.
  studies::Story story;
  std::string title;
  Verdict verdict{};
  /// Each as KEY=VALUE.
  std::vector<std::string> changed_settings;
};

struct SearchDocument {
  Verdict verdict{};
  std::string text;
  std::string json;
  std::vector<harness::StoredCounterexample> counterexamples;
};

/// `paths` says where each counterexample was saved. It is empty if they were not saved.
SearchDocument document_of(const studies::Exploration& exploration,
                           const std::vector<std::string>& paths);

}  // namespace idemsim::reports
