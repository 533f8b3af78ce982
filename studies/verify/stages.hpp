// All the searches of one verification, in the order in which they are played. Which of the later
// ones are needed depends only on what the earlier ones have found.
#pragma once

#include <string_view>
#include <vector>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

/// The premise of the searches that look for the bugs that a default setting hides.
inline constexpr std::string_view once_the_settings_are_mended =
    "This shows once the error handler retries and dead-letters as recommended.";

struct Searched {
  std::vector<WorldSearch> searches;
  /// It has a part for each of `searches`.
  WorldsResult result{.complete = true};
  /// The search was interrupted while it chose further worlds, so `searches` lacks those.
  bool lacks_worlds = false;
};

/// `stage` is for the progress bar.
Searched search_in_stages(const Subject& subject, VerifyControl control, std::string_view stage);

}  // namespace idemsim::studies
