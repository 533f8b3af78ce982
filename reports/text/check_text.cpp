#include "reports/text/check_text.hpp"

#include <algorithm>

#include <fmt/format.h>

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
  return fmt::format("line {}, {}: expected {}; got {}", expected.line, check.strategy,
                     fmt::join(wanted, ", "), fmt::join(got, ", "));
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
      text += hanging("      ", expected_and_got(check)) + "        " +
              run_command(check.source, check.changes) + "\n";
    }
    first = last;
  }
  const auto passed = std::ranges::count_if(checks, &Checked::passed);
  return text + fmt::format("\n{} passed, {} failed\n", passed, std::ssize(checks) - passed);
}

}  // namespace idemsim::reports
