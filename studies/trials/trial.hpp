// A list of trials that are played in independent pieces, and put together into one document.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/journal.hpp"
#include "harness/spec/result.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {

struct Trial {
  enum class Wants : std::uint8_t { figures, story, lag, crash_windows };

  /// The list of the document that it goes in, and the fields that it starts with.
  std::string section;
  Json label;
  std::shared_ptr<const harness::ScenarioFile> file;
  std::vector<harness::Override> changes;
  /// Counted up from the scenario's own.
  std::uint32_t seeds = 1;
  Wants wants = Wants::figures;
};

/// No fault of a crash-window map lasts longer.
inline constexpr Duration window_bound = std::chrono::minutes(10);

struct Study {
  /// The document without its trials. It has a `kind`.
  Json heading;
  std::vector<Trial> trials;

  /// All that `assemble` needs but the pieces. Refuses a study of too many runs.
  Json plan() const;
  std::string fingerprint() const;
  /// Plays and records the pieces that are the journal's and not yet in it.
  void conduct(harness::Journal& journal, unsigned jobs) const;
};

/// Null if a piece is missing. It simulates nothing.
Json assemble(const Json& plan, const harness::Journal& journal);

/// Its seed, verdict, violations and figures, as a piece lists them.
Json row_of(std::uint64_t seed, const harness::RunResult& result);

/// What the file and the changes say, wherever they are kept.
std::string contents_of(const harness::ScenarioFile& file,
                        std::span<const harness::Override> changes);
/// Differs between versions too, since their results may.
std::string fingerprint_of(std::string_view contents);

}  // namespace idemsim::studies
