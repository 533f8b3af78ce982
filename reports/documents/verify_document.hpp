// The finished report of `verify`. It holds everything that any format shows, so that `idemsim
// report` can write it again without simulating.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "studies/service/accounted_call.hpp"
#include "studies/story.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::reports {

struct VerifyDocument {
  /// A failure that has the same cause as the finding under which it is listed.
  struct OtherWay {
    Violation violation{};
    std::string summary;
    /// As for a finding.
    std::string scenario;
    std::string path;
  };
  struct Finding {
    Violation violation{};
    studies::Cause cause{};
    std::string summary;
    /// The number and the text of the Lua handler's line, or zero and nothing.
    int line = 0;
    std::string code;
    /// The Lua file or the real service's source file that `line` is in. It may be known without
    /// the line.
    std::string file;
    std::string world;
    std::uint32_t faults = 0;
    /// The text of the scenario file.
    std::string scenario;
    /// Where --save wrote that file, and the command that runs it. Both are empty without --save.
    std::string path;
    std::string command;
    std::string timeline;
    /// Empty unless the diagrams were asked for.
    Diagram diagram;
    std::optional<studies::Fix> fix;
    /// As `VerifyFinding::reason`.
    std::string reason;
    std::vector<OtherWay> other_ways;
    bool is_accepted = false;

    bool is_limit() const { return cause == studies::Cause::limit; }
  };

  /// The command line that repeats the verification.
  std::string command;
  /// Each as KEY=VALUE.
  std::vector<std::string> changed_settings;
  /// Its `findings` are empty, because they are kept below in a form that can be stored.
  studies::Verification result;
  std::vector<Finding> findings;
  /// For a real service, every call that was seen.
  std::vector<studies::AccountedCall> calls;
};

/// `paths` says where each finding was saved, and is empty if they were not saved. Each diagram
/// takes two more runs. Once `out_of_time` returns true, the remaining findings get no story.
VerifyDocument document_of(const studies::VerifyRequest& request, studies::Verification done,
                           const std::vector<std::string>& paths, bool with_diagrams,
                           std::function<bool()> out_of_time = {});

}  // namespace idemsim::reports
