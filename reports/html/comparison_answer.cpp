#include "reports/html/comparison_answer.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/figure_text.hpp"
#include "reports/text/outcome_text.hpp"
#include "strategies/catalogue/catalogue.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::reports {
namespace {

using studies::Comparison;
using Candidate = Comparison::Candidate;

bool passes(const Candidate& candidate) { return candidate.verified->verdict == Verdict::safe; }

std::vector<Candidate> candidates_with_a_column(const Comparison& comparison, std::size_t charge) {
  std::vector<Candidate> all = comparison.candidates(charge);
  std::erase_if(all, [](const Candidate& candidate) { return !candidate.strategy; });
  return all;
}

std::string costs_in_words(const Candidate& candidate) {
  const auto cost = [&candidate](std::string_view key) {
    return median_text(studies::figure(key), candidate.costs->spreads);
  };
  std::string text =
      fmt::format("median latency {}, {} database operations, {} overcharged or not collected",
                  cost("latency_p50_ms"), cost("database_operations"), cost("cents_at_risk"));
  if (studies::figure("peak_redis_bytes").in(candidate.costs->spreads).max > 0)
    text += fmt::format(", Redis memory {}", cost("peak_redis_bytes"));
  return text;
}

std::string_view parking_in_words(const Candidate& candidate) {
  return candidate.verified->parked_by.empty()
             ? "No single fault leaves an order for a person to settle."
             : "Some faults get an order parked: it is set aside, and a person must settle it.";
}

bool no_strategy_is_safe_in(const Comparison& comparison, std::size_t charge,
                            std::size_t scenario) {
  for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy) {
    if (comparison.cell(charge, scenario, strategy).outcome.verdict != Verdict::violated)
      return false;
  }
  return comparison.strategies.size() > 1;
}

// Such as "In the matrix: double charge in ttl-expiry." A scenario can go beyond verify's bound, or
// have other settings.
std::string exceptions_in_words(const Comparison& comparison, std::size_t charge,
                                const Candidate& candidate) {
  if (!candidate.strategy) return "";
  std::map<std::string, std::vector<std::string_view>> exceptions;
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    const studies::Outcome& outcome =
        comparison.cell(charge, scenario, *candidate.strategy).outcome;
    if (outcome.verdict == Verdict::violated &&
        !no_strategy_is_safe_in(comparison, charge, scenario))
      exceptions[outcome_text(outcome)].emplace_back(comparison.scenarios[scenario].name);
  }
  std::vector<std::string> parts;
  parts.reserve(exceptions.size());
  for (const auto& [what, where] : exceptions)
    parts.push_back(fmt::format("{} in {}", what, fmt::join(where, ", ")));
  return parts.empty() ? "" : fmt::format("The matrix shows {}.", fmt::join(parts, "; "));
}

// The copy must state the settings that the strategy was verified with, so it gets the flags of
// that command. The result is empty if `idemsim new` has no Lua version of the strategy and its
// options.
std::string copy_command_of(const studies::VerifiedStrategy& verified) {
  constexpr std::string_view verb = "idemsim verify ";
  if (!verified.command.starts_with(verb)) return "";
  const std::string words = verified.command.substr(verb.size());
  const std::string name = words.substr(0, words.find(' '));
  const strategies::BuiltIn* recipe = strategies::find(name);
  const bool has_lua = recipe != nullptr ? !recipe->has_relay
                                         : std::ranges::count(strategies::lua::safe_handlers(),
                                                              name, &Embedded::name) > 0;
  if (!has_lua || words.find("--set strategy.") != std::string::npos) return "";
  return "idemsim new mine.lua --like " + words;
}

Json candidate_view(const Comparison& comparison, std::size_t charge, const Candidate& candidate) {
  const studies::VerifiedStrategy& verified = *candidate.verified;
  return {{"name", verified.label.strategy},
          {"description",
           candidate.strategy
               ? comparison.strategies[*candidate.strategy].description
               : std::string(studies::description_of_a_handler(verified.label.strategy))},
          {"verdict", encode(verified.verdict)},
          {"passes", passes(candidate)},
          {"summary", verified.summary},
          {"settings", fmt::format("{}", fmt::join(verified.settings, "; "))},
          {"depends_on", fmt::format("{}", fmt::join(verified.depends_on, ", and if "))},
          {"needs_retries", verified.default_policy_loses_an_order},
          {"costs", costs_in_words(candidate)},
          {"parking", parking_in_words(candidate)},
          {"exceptions", exceptions_in_words(comparison, charge, candidate)},
          {"command", verified.command},
          {"copy_command", copy_command_of(verified)}};
}

}  // namespace

Json answer_view(const Comparison& comparison, std::size_t charge) {
  const std::vector<Candidate> candidates = comparison.candidates(charge);
  const auto passing = static_cast<std::size_t>(std::ranges::count_if(candidates, passes));
  Json view{{"was_verified", !candidates.empty()},
            {"in_the_matrix", best_sentence(comparison, charge)},
            {"passing", fmt::format("{} of {}", passing, candidates.size())},
            {"best", nullptr},
            {"candidates", Json::array()}};
  for (const Candidate& candidate : candidates)
    view["candidates"].push_back(candidate_view(comparison, charge, candidate));
  if (passing > 0) view["best"] = view["candidates"].front();
  if (!candidates.empty()) view["tried_with"] = view["candidates"].back()["settings"];
  return view;
}

Json fix_view(const Comparison& comparison, std::size_t charge, std::size_t scenario,
              std::size_t strategy) {
  const studies::TrialResult& cell = comparison.cell(charge, scenario, strategy);
  if (cell.outcome.verdict != Verdict::violated) return nullptr;
  std::vector<Candidate> others = candidates_with_a_column(comparison, charge);
  // Parking the order is a fix only if nothing else is, since its money is then not collected.
  std::ranges::stable_partition(others, [&](const Candidate& other) {
    return !comparison.cell(charge, scenario, *other.strategy).outcome.parks;
  });
  for (const Candidate& other : others) {
    if (!passes(other) && cell.fix) continue;
    const studies::TrialResult& safe = comparison.cell(charge, scenario, *other.strategy);
    if (safe.outcome.verdict != Verdict::safe) continue;
    return {{"description",
             fmt::format(
                 "Under {} this scenario is safe{}. That strategy {} verify.", safe.label.strategy,
                 safe.outcome.parks ? ", but an order is parked for a person to settle" : "",
                 passes(other) ? "passes" : "does not pass")},
            {"command", safe.command},
            {"story", &safe - comparison.cells.data()}};
  }
  return encode(cell.fix);
}

Json fix_of_crash_windows(const Comparison& comparison, std::size_t charge) {
  for (const Candidate& other : candidates_with_a_column(comparison, charge)) {
    const studies::CrashWindowMap& map = comparison.windows_of(charge, *other.strategy);
    if (map.outcome.verdict != Verdict::safe) continue;
    return {{"description",
             fmt::format("Under {} every cell of this table is safe. That strategy {} verify. {}",
                         map.label.strategy, passes(other) ? "passes" : "does not pass",
                         passes(other) ? parking_in_words(other) : "")},
            {"command", map.command}};
  }
  return nullptr;
}

Json beyond_every_strategy(const Comparison& comparison) {
  Json all = Json::array();
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    bool for_every_charge = true;
    std::optional<studies::CheckedFix> fix;
    for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge) {
      for_every_charge = for_every_charge && no_strategy_is_safe_in(comparison, charge, scenario);
      if (!fix) fix = comparison.cell(charge, scenario, 0).fix;
    }
    if (!for_every_charge) continue;
    all.push_back({{"name", comparison.scenarios[scenario].name},
                   {"description", comparison.scenarios[scenario].description},
                   {"fix", fix ? fix->description : ""}});
  }
  return all;
}

}  // namespace idemsim::reports
