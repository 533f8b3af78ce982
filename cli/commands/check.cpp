#include "studies/check.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "reports/data/json.hpp"
#include "reports/data/junit.hpp"
#include "reports/text/check_text.hpp"

namespace idemsim::cli {
namespace {

Exit execute_check(const Invocation& call) {
  const std::string_view format = call.format(harness::spellings("text", "json", "junit"));
  const auto configs = call.configs();
  const studies::CheckPlan plan{.strategy = call.value("strategy"),
                                .config = configs.empty() ? nullptr : configs.data(),
                                .overrides = call.overrides(),
                                .jobs = call.jobs()};
  std::vector<std::string> warnings;
  const auto checks =
      studies::check(harness::ScenarioFile::load_all(call.operands), plan, warnings);
  call.warn(warnings);
  if (format == "junit") {
    call.out << reports::check_junit(checks);
  } else {
    call.out << (format == "json" ? reports::check_json(checks) : reports::check_text(checks));
  }
  return std::ranges::all_of(checks, &studies::Checked::passed) ? Exit::ok : Exit::violated;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .operands = "PATH...",
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .summary = "Run every \"expect\" entry of scenario files, as a regression test",
          .details =
              "A PATH is a file, a folder of .json and .jsonc files, or a built-in name. The\n"
              "exit code is 0 if every result is as expected, and 1 if any is not. A file that\n"
              "expects nothing is an error.\n\n"
              "  idemsim check scenarios/\n"
              "  idemsim check crash-after-charge --seed 7\n",
          .flags = {{"strategy", "NAME",
                     "Run only the entries about this strategy or FILE.lua. If a file has none, "
                     "run this strategy in place of the file's own"},
                    config_flag,
                    profile_flag,
                    binding_flag,
                    dialect_flag,
                    set_flag,
                    seed_flag,
                    jobs_flag,
                    {"format", "FORMAT", "text (the default), json or junit"}},
          .execute = execute_check};
}

}  // namespace idemsim::cli
