// A search as a campaign: all that it needs, in a form that a store can keep and `merge` take up.
#pragma once

#include "studies/explore.hpp"
#include "studies/trials/trial.hpp"

namespace idemsim::studies {

struct Expedition {
  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::SearchPlan search;

  static Expedition from_plan(const Json& plan);
  Json plan() const;
  std::string fingerprint() const;
};

/// `paths` has where each counterexample was saved, or is empty.
Json document_of(const harness::Exploration& exploration, const std::vector<std::string>& paths);

}  // namespace idemsim::studies
