// Looks for the fewest edits of a Lua handler that remove all of its known failures.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "studies/verify/edit_tester.hpp"

namespace idemsim::studies {

struct EditedHandler {
  EditedSource source;
  harness::Strategy handler;
  /// As `Edit::advice`, for each edit.
  std::vector<std::string> advice;
};

/// Each edit is taken only because it removes a failure. No result has a source that is among
/// `rejected`. The likeliest edits are those on the `guilty_lines`.
std::optional<EditedHandler> search_for_edits(EditTester& tester,
                                              std::span<const FailingRun> failures,
                                              const std::set<int>& guilty_lines,
                                              const std::set<std::string>& rejected);

}  // namespace idemsim::studies
