// The worlds that `verify` searches, and which faults it tries in each. The worlds are the scenario
// files in worlds/, and each one's description says why it is there.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/embedded.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// A world with the user's handler and settings laid over it.
struct VerifyWorld {
  std::string name;
  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::Scenario scenario;
};

/// One search of one world. Each of its `plan.slices` is a work unit.
struct WorldSearch {
  VerifyWorld world;
  harness::SearchPlan plan;
  /// If this is not empty, a failure counts only in a run that reaches one of these lines.
  std::vector<int> wanted_lines;
};

/// The file's settings, without its strategy and without what the worlds choose themselves.
std::vector<harness::Override> settings_to_verify_in(const harness::ScenarioFile& file);

VerifyWorld load_world(const VerifyRequest& request, std::string_view name);

/// The main search. The long faults, which cost the most, come after the short ones.
std::vector<WorldSearch> searches_for(const VerifyRequest& request);

/// Pairs of short faults on one order, to reach the lines that no single fault reached.
WorldSearch search_for_lines(const VerifyRequest& request, std::vector<int> lines);

/// Short single faults on one order. That is enough to show whether a setting does harm.
WorldSearch quick_search(const VerifyRequest& request, std::string_view world = "one-order");

/// Whether the request has a setting for anything but the kind of charge and the recipe's options.
bool has_own_settings(const VerifyRequest& request);

/// Whether the request gives this setting a value.
bool is_set(const VerifyRequest& request, std::string_view setting);

/// Whether the settings say that an order can have more than one payment.
bool has_second_payments(const VerifyRequest& request);

/// The request with these settings, each KEY=VALUE, added last.
VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings);

std::span<const Embedded> verify_worlds();

}  // namespace idemsim::studies
