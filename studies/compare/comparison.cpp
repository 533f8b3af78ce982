#include "studies/compare/comparison.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "studies/verify/fixes.hpp"

namespace idemsim::studies {

std::string_view description_of_a_handler(std::string_view name) {
  if (name == safe_handler_for(ChargeKind::gateway))
    return "Writes a PENDING row, charges with the order id as the idempotency key, and parks an "
           "order whose outcome it cannot learn";
  if (name == safe_handler_for(ChargeKind::database))
    return "Inserts an inbox row and the charge in one transaction";
  return "A handler in Lua";
}

void Comparison::add(Section section, std::vector<TrialUnit> units) {
  if (section == Section::windows) {
    windows.push_back(std::get<CrashWindowMap>(std::move(units.at(0))));
  } else if (section == Section::costs) {
    costs.push_back(combine_seeds(std::move(units)));
  } else if (section == Section::outage) {
    outage.push_back(combine_seeds(std::move(units)));
  } else if (section == Section::verified) {
    verified.push_back(std::get<VerifiedStrategy>(std::move(units.at(0))));
  } else if (section == Section::shipped_costs) {
    shipped_costs.push_back(combine_seeds(std::move(units)));
  } else {
    cells.push_back(combine_seeds(std::move(units)));
  }
}

const TrialResult& Comparison::cell(std::size_t charge, std::size_t scenario,
                                    std::size_t strategy) const {
  return cells.at((charge * scenarios.size() + scenario) * strategies.size() + strategy);
}

const CrashWindowMap& Comparison::windows_of(std::size_t charge, std::size_t strategy) const {
  return windows.at(charge * strategies.size() + strategy);
}

const TrialResult& Comparison::costs_of(std::size_t charge, std::size_t strategy) const {
  if (details && details->cost_scenario.compared)
    return cell(charge, *details->cost_scenario.compared, strategy);
  return costs.at(charge * strategies.size() + strategy);
}

std::size_t Comparison::safe_count(std::size_t charge, std::size_t strategy) const {
  std::size_t count = 0;
  for (std::size_t scenario = 0; scenario < scenarios.size(); ++scenario) {
    if (cell(charge, scenario, strategy).outcome.verdict == Verdict::safe) ++count;
  }
  return count;
}

std::vector<std::size_t> Comparison::best_strategies(std::size_t charge) const {
  std::vector<std::size_t> best;
  std::pair<std::size_t, std::size_t> most{1, 0};
  for (std::size_t strategy = 0; strategy < strategies.size(); ++strategy) {
    std::pair<std::size_t, std::size_t> score{safe_count(charge, strategy), 0};
    for (std::size_t scenario = 0; scenario < scenarios.size(); ++scenario) {
      if (!cell(charge, scenario, strategy).outcome.only_parks()) ++score.second;
    }
    if (score > most) best.clear();
    if (score >= most) best.push_back(strategy);
    most = std::max(most, score);
  }
  return best;
}

std::vector<Comparison::Candidate> Comparison::candidates(std::size_t charge) const {
  std::vector<Candidate> all;
  if (verified.empty()) return all;
  all.reserve(strategies.size() + 1);
  for (std::size_t strategy = 0; strategy < strategies.size(); ++strategy) {
    all.push_back({&verified.at(charge * strategies.size() + strategy), &costs_of(charge, strategy),
                   strategy});
  }
  if (!shipped_costs.empty()) {
    all.push_back(
        {&verified.at(charges.size() * strategies.size() + charge), &shipped_costs.at(charge)});
  }
  std::ranges::sort(all, {}, [](const Candidate& candidate) {
    const bool passes = candidate.verified->verdict == Verdict::safe;
    const auto cost = [&](std::string_view key) {
      return passes ? figure(key).in(candidate.costs->spreads).median : 0;
    };
    return std::tuple(!passes, cost("cents_at_risk"),
                      passes ? candidate.verified->parked_by.size() : 0,
                      cost("peak_redis_bytes") > 0, cost("database_operations"),
                      cost("latency_p50_ms"), candidate.strategy.value_or(SIZE_MAX));
  });
  return all;
}

std::optional<std::size_t> Comparison::first_violated_cell() const {
  for (std::size_t place = 0; place < cells.size(); ++place) {
    if (cells[place].outcome.verdict == Verdict::violated) return place;
  }
  return std::nullopt;
}

}  // namespace idemsim::studies
