#include "studies/check.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/commands/check_service.hpp"
#include "cli/search_options.hpp"
#include "reports/data/json.hpp"
#include "reports/data/junit.hpp"
#include "reports/text/check_text.hpp"

namespace idemsim::cli {
namespace {

// The file with one expectation, that the run is safe, in place of its own.
harness::ScenarioFile expecting_safe(const harness::ScenarioFile& file) {
  harness::Value root = file.root();
  harness::Value expect =
      harness::ScenarioFile(R"({"expect": [{"verdict": "safe"}]})", file.source()).root().items[0];
  // Reports know by the missing line that the expectation is the flag's.
  expect.items[0].place.line = 0;
  std::erase_if(root.items, [](const harness::Value& item) { return item.key == "expect"; });
  root.items.push_back(std::move(expect));
  return {std::move(root), file.source()};
}

std::vector<studies::Checked> check_in_the_simulator(const Invocation& call) {
  const auto configs = call.configs();
  const studies::CheckPlan plan{.strategy = call.value("strategy"),
                                .config = configs.empty() ? nullptr : configs.data(),
                                .overrides = call.overrides(),
                                .jobs = call.jobs()};
  std::vector<std::string> warnings;
  std::vector<harness::ScenarioFile> files = harness::ScenarioFile::load_all(call.operands);
  if (call.has("expect")) std::ranges::transform(files, files.begin(), expecting_safe);
  std::vector<studies::Checked> checks = studies::check(files, plan, warnings);
  call.warn(warnings);
  return checks;
}

Exit execute_check(const Invocation& call) {
  const std::string_view format = call.format(harness::spellings("text", "json", "junit"));
  if (const auto expected = call.value("expect"))
    harness::read_choice(*expected, "expectation", harness::spellings("safe"));
  if (!call.has("service")) call.refuse_any_of({"real-time"}, "this goes with --service");
  const auto checks =
      call.has("service") ? check_on_the_service(call) : check_in_the_simulator(call);
  if (format == "junit") {
    call.out << reports::check_junit(checks);
  } else {
    call.out << (format == "json" ? reports::check_json(checks) : reports::check_text(checks));
  }
  if (call.has("expect") || call.has("service")) {
    Verdict worst = Verdict::safe;
    for (const studies::Checked& each : checks) worst = std::max(worst, each.result.verdict);
    return exit_for(worst);
  }
  if (std::ranges::all_of(checks, &studies::Checked::passed)) return Exit::ok;
  const auto has_failed = [](const studies::Checked& each) {
    return !each.passed() && (each.result.verdict != Verdict::inconclusive ||
                              each.result.doubt != harness::Doubt::not_understood);
  };
  return std::ranges::any_of(checks, has_failed) ? Exit::violated : Exit::inconclusive;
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
              "With --expect safe, a saved counterexample guards its repair. The exit code is 1\n"
              "if a run is violated, and otherwise 3 if one is inconclusive, as it is when the\n"
              "handler no longer makes the call that a fault waits for.\n\n"
              "With --service, each file is played on your real service, and must be safe. A\n"
              "finding from a real service can be checked only in this way.\n\n"
              "  idemsim check found/ --strategy mine.lua --expect safe\n"
              "  idemsim check found/ --service payments.service.json\n"
              "  idemsim check scenarios/\n"
              "  idemsim check crash-after-charge --seed 7\n",
          .flags = with_config_flags(
              {{"strategy", "NAME",
                "Run only the entries about this strategy or FILE.lua. If a file has none, "
                "run this strategy in place of the file's own"},
               {"expect", "safe",
                "Run each file once and expect no violation, whatever its own \"expect\" says"},
               real_time_flag,
               {"service", "FILE",
                "Play the files on the service that this service file describes, with one start "
                "of the servers"},
               config_flag,
               set_flag,
               seed_flag,
               jobs_flag,
               {"format", "FORMAT", "text (the default), json or junit"}}),
          .execute = execute_check};
}

}  // namespace idemsim::cli
