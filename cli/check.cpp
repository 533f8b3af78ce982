#include "harness/check.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "reports/check_text.hpp"
#include "reports/json.hpp"

namespace idemsim::cli {
namespace {

Exit execute(const Invocation& call) {
  const bool json = call.wants_json();
  std::vector<std::string> warnings;
  const auto checks = harness::check(harness::ScenarioFile::load_all(call.operands),
                                     call.overrides(), call.jobs(), warnings);
  call.warn(warnings);
  call.out << (json ? reports::check_json(checks) : reports::check_text(checks));
  return std::ranges::all_of(checks, &harness::Checked::passed) ? Exit::ok : Exit::violated;
}

}  // namespace

Command check_command() {
  return {"check",
          "PATH...",
          1,
          SIZE_MAX,
          "Run every \"expect\" entry of scenario files, as a regression test",
          "A PATH is a file, a folder of .json and .jsonc files, or a built-in name. The\n"
          "exit code is 0 if every result is as expected, and 1 if any is not. A file that\n"
          "expects nothing is an error.\n\n"
          "  idemsim check scenarios/\n"
          "  idemsim check crash-after-charge --seed 7\n",
          {set_flag, seed_flag, jobs_flag, format_flag},
          execute};
}

}  // namespace idemsim::cli
