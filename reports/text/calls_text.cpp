#include "reports/text/calls_text.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace idemsim::reports {
namespace {

using studies::AccountedCall;

// The JSON has the whole text. Both ends of a long statement are needed to recognise it.
std::string shortened_call(const std::string& text) {
  constexpr std::size_t kept = 60;
  if (text.size() <= 2 * kept + 5) return text;
  return text.substr(0, kept) + " ... " + text.substr(text.size() - kept);
}

std::string line_for_call(const AccountedCall& call) {
  std::string text = fmt::format("{}: {} (seen {}", harness::name_of(call.server),
                                 shortened_call(call.text()), counted(call.seen, "time"));
  if (call.faults > 0) text += ", " + counted(call.faults, "fault");
  if (!call.violations.empty())
    text += fmt::format(", led to {}", fmt::join(harness::names_of(call.violations), " and "));
  return hanging("  - ", text + ")");
}

std::string lines_for_rule(const std::string& rule, const std::vector<AccountedCall>& calls) {
  constexpr std::size_t most_listed = 5;
  std::vector<std::string> texts;
  for (std::size_t place = 0; place < std::min(calls.size(), most_listed); ++place)
    texts.push_back(shortened_call(calls[place].text()));
  if (calls.size() > most_listed) {
    texts.push_back(
        fmt::format("and {} more, which --format json lists", calls.size() - most_listed));
  }
  return hanging("  - ", fmt::format("Because {}: {}", rule, fmt::join(texts, "; ")));
}

}  // namespace

std::string calls_text(const std::vector<AccountedCall>& calls) {
  if (calls.empty()) return "";
  std::string struck;
  std::string not_covered;
  std::map<std::string, std::vector<AccountedCall>> by_rule;
  for (const AccountedCall& call : calls) {
    if (call.status == AccountedCall::Status::left_out) {
      by_rule[fmt::format("{}", fmt::join(call.rules, ", or "))].push_back(call);
    } else {
      (call.status == AccountedCall::Status::struck ? struck : not_covered) += line_for_call(call);
    }
  }
  std::string text = "\n";
  if (!struck.empty()) text += "Calls that faults struck:\n" + struck;
  if (!not_covered.empty()) text += "Calls that needed a fault, and got none:\n" + not_covered;
  if (!by_rule.empty()) text += "Calls that were left out:\n";
  for (const auto& [rule, left_out] : by_rule) text += lines_for_rule(rule, left_out);
  return text;
}

}  // namespace idemsim::reports
