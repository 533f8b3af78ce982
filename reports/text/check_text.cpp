#include "reports/text/check_text.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::reports {
namespace {

using harness::name_of;
using studies::Checked;

std::string outcome(harness::Verdict verdict, const std::vector<harness::Violation>& violations) {
  if (violations.empty()) return std::string(name_of(verdict));
  return fmt::format("{}", fmt::join(harness::names_of(violations), " and "));
}

std::string doubt_text(const Checked& check) {
  const harness::RunResult& result = check.result;
  switch (*result.doubt) {
    case harness::Doubt::cut_short:
      if (!check.service.empty()) return "the run was interrupted, or reached its time limit";
      return "the run reached its limit of simulated events; raise max_events";
    case harness::Doubt::step_unfired:
      return "a step of the script never fired, so the file no longer tests this handler. If the "
             "handler no longer makes the call that the step waits for, run `idemsim verify` and "
             "then replace or delete the file";
    case harness::Doubt::no_valid_order:
      return "no valid order reached the topic";
    case harness::Doubt::script_had_no_effect:
      return "no step of the script had any effect, so the file no longer tests this handler. Run "
             "`idemsim verify` and then replace or delete the file";
    case harness::Doubt::not_understood:
      return fmt::format("a part of the configuration was not understood: {}",
                         fmt::join(result.not_understood, "; "));
  }
  unknown_enumerator();
}

}  // namespace

std::string expected_and_got(const Checked& check) {
  const harness::Expectation& expected = check.expectation;
  std::vector<std::string> wanted;
  std::vector<std::string> got{outcome(check.result.verdict, check.result.violations())};
  if (expected.verdict) {
    wanted.push_back(outcome(*expected.verdict,
                             expected.violations.value_or(std::vector<harness::Violation>())));
  }
  for (const auto& [fate, count] : expected.orders) {
    const std::string_view heading = fate ? name_of(*fate) : "total";
    wanted.push_back(fmt::format("{} {}", count, heading));
    got.push_back(
        fmt::format("{} {}", fate ? check.result.count(*fate) : check.result.orders, heading));
  }
  if (check.result.verdict == Verdict::inconclusive &&
      (expected.line == 0 || check.result.doubt == harness::Doubt::not_understood))
    got.front() += ": " + doubt_text(check);
  if (expected.line == 0)
    return fmt::format("{}: expected safe; got {}", check.strategy, got.front());
  return fmt::format("line {}, {}: expected {}; got {}", expected.line, check.strategy,
                     fmt::join(wanted, ", "), fmt::join(got, ", "));
}

std::string replay_command(const Checked& check) {
  if (check.service.empty()) return run_command(check.source, check.changes);
  return run_command(check.source, check.changes, "live") + " --service " +
         path_word(check.service);
}

std::string check_text(std::span<const Checked> checks) {
  std::string text;
  for (auto first = checks.begin(); first != checks.end();) {
    const auto last = std::find_if(
        first, checks.end(), [&](const Checked& check) { return check.source != first->source; });
    const std::span file(first, last);
    const auto met = std::ranges::count_if(file, &Checked::passed);
    text +=
        fmt::format("{}  {} ({} of {} as expected)\n", met == std::ssize(file) ? "ok  " : "FAIL",
                    printable(first->source), met, file.size());
    for (const Checked& check : file) {
      if (check.passed()) continue;
      text +=
          hanging("      ", expected_and_got(check)) + "        " + replay_command(check) + "\n";
    }
    first = last;
  }
  const auto passed = std::ranges::count_if(checks, &Checked::passed);
  return text + fmt::format("\n{} passed, {} failed\n", passed, std::ssize(checks) - passed);
}

}  // namespace idemsim::reports
