#include "studies/check.hpp"

#include <fmt/core.h>

#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::harness {
namespace {

std::vector<Expectation> about(const Value& strategy, std::vector<Expectation> all,
                               const ScenarioFile& file) {
  const Value chosen = with_handler_read(strategy);
  const std::string name = strategy_name(chosen);
  const auto subject = [&file](const Expectation& entry) {
    return entry.strategy ? strategy_name(with_handler_read(*entry.strategy))
                          : own_strategy(file.root());
  };
  const bool named = std::ranges::count(all, name, subject) > 0;
  std::erase_if(all, [&](const Expectation& entry) {
    return subject(entry) != (named ? name : own_strategy(file.root()));
  });
  if (all.empty()) {
    throw InputError(
        fmt::format("{}: it expects nothing of {}, or of its own strategy", file.source(), name));
  }
  // An entry about a built-in strategy keeps its options.
  if (!named || names_a_handler(strategy)) {
    for (Expectation& entry : all) entry.strategy = chosen;
  }
  return all;
}

void warn_of_shadows(const Expectation& expectation, const std::vector<Override>& given,
                     std::vector<std::string>& warnings) {
  for (const Override& own : expectation.settings) {
    const auto differs = [&own](const Override& other) {
      return other.section == own.section && other.value.key == own.value.key &&
             other.value.text != own.value.text;
    };
    if (std::ranges::any_of(given, differs))
      warnings.push_back(own.value.place.describe(
          "this entry keeps its own value, whatever --config or --set gives"));
  }
}

}  // namespace

std::vector<Checked> check(std::span<const ScenarioFile> files, const CheckPlan& plan,
                           std::vector<std::string>& warnings) {
  std::vector<Checked> all;
  std::vector<const ScenarioFile*> sources;
  for (const ScenarioFile& file : files) {
    std::vector<Expectation> expectations = read_expectations(file.root());
    // The file as it stands must be sound too, though no entry may run it so.
    const auto over_the_config = [&](const std::vector<Override>& later) {
      return plan.config != nullptr ? plan.config->under(file, later) : later;
    };
    file.read(over_the_config(plan.overrides), warnings);
    if (expectations.empty()) {
      throw InputError(file.source() + R"(: there is nothing to check; add an "expect", such as )"
                                       R"({"inbox": [], "none": ["double-charge"]})");
    }
    if (plan.strategy) expectations = about(*plan.strategy, std::move(expectations), file);
    for (Expectation& expectation : expectations) {
      warn_of_shadows(expectation, over_the_config(plan.overrides), warnings);
      std::vector<Override> changes = plan.overrides;
      changes.insert(changes.end(), expectation.settings.begin(), expectation.settings.end());
      changes = over_the_config(changes);
      if (expectation.strategy)
        changes.insert(changes.begin(), make_override("strategy", *expectation.strategy));
      const Scenario scenario = file.read(changes, warnings);
      all.push_back(
          {file.source(), scenario.strategy.name, std::move(changes), std::move(expectation)});
      sources.push_back(&file);
    }
  }
  // Each is read again, since thousands of large scenarios would not fit in memory together.
  auto next = all.begin();
  run_in_order<SimulatedExecutor>(
      all.size(), plan.jobs,
      [&](SimulatedExecutor& executor, std::uint64_t place) {
        return executor.run(sources[place]->read(all[place].changes));
      },
      [&next](RunResult result) {
        next++->result = std::move(result);
        return true;
      });
  return all;
}

}  // namespace idemsim::harness
