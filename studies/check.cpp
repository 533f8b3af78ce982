#include "studies/check.hpp"

#include <fmt/core.h>

#include "base/work_units.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::studies {
namespace {

// The entries about `strategy`. If there are none, the entries about the file's own strategy are
// applied to `strategy` instead.
std::vector<harness::Expectation> expectations_about(const harness::Value& strategy,
                                                     std::vector<harness::Expectation> all,
                                                     const harness::ScenarioFile& file) {
  const harness::Value chosen = harness::with_handler_read(strategy);
  const std::string name = harness::strategy_name(chosen);
  const auto strategy_of = [&file](const harness::Expectation& entry) {
    return entry.strategy ? harness::strategy_name(harness::with_handler_read(*entry.strategy))
                          : harness::own_strategy(file.root());
  };
  const bool named = std::ranges::count(all, name, strategy_of) > 0;
  std::erase_if(all, [&](const harness::Expectation& entry) {
    return strategy_of(entry) != (named ? name : harness::own_strategy(file.root()));
  });
  if (all.empty()) {
    throw InputError(
        fmt::format("{}: no \"expect\" entry is about {} or about the file's own strategy; add one",
                    file.source(), name));
  }
  // An entry about a built-in strategy keeps its options.
  if (!named || harness::names_a_handler(strategy)) {
    for (harness::Expectation& entry : all) entry.strategy = chosen;
  }
  return all;
}

void warn_of_ignored_settings(const harness::Expectation& expectation,
                              const std::vector<harness::Override>& given,
                              std::vector<std::string>& warnings) {
  for (const harness::Override& own : expectation.settings) {
    const auto differs = [&own](const harness::Override& other) {
      return other.section == own.section && other.value.key == own.value.key &&
             other.value.text != own.value.text;
    };
    if (std::ranges::any_of(given, differs))
      warnings.push_back(own.value.place.describe(
          "this entry keeps its own value, whatever --config or --set gives"));
  }
}

}  // namespace

std::vector<Checked> check(std::span<const harness::ScenarioFile> files, const CheckPlan& plan,
                           std::vector<std::string>& warnings) {
  std::vector<Checked> all;
  std::vector<const harness::ScenarioFile*> sources;
  for (const harness::ScenarioFile& file : files) {
    std::vector<harness::Expectation> expectations = harness::read_expectations(file.root());
    // The file must be valid as it is written, even if every entry overrides a part of it.
    const auto with_config = [&](const std::vector<harness::Override>& later) {
      return plan.config != nullptr ? plan.config->under(file, later) : later;
    };
    file.read(with_config(plan.overrides), warnings);
    if (expectations.empty()) {
      throw InputError(file.source() + R"(: there is nothing to check; add an "expect", such as )"
                                       R"({"inbox": [], "none": ["double-charge"]})");
    }
    if (plan.strategy)
      expectations = expectations_about(*plan.strategy, std::move(expectations), file);
    for (harness::Expectation& expectation : expectations) {
      warn_of_ignored_settings(expectation, with_config(plan.overrides), warnings);
      std::vector<harness::Override> changes = plan.overrides;
      changes.insert(changes.end(), expectation.settings.begin(), expectation.settings.end());
      changes = with_config(changes);
      if (expectation.strategy)
        changes.insert(changes.begin(), harness::make_override("strategy", *expectation.strategy));
      const harness::Scenario scenario = file.read(changes, warnings);
      all.push_back({.source = file.source(),
                     .strategy = scenario.strategy.name,
                     .changes = std::move(changes),
                     .expectation = std::move(expectation)});
      sources.push_back(&file);
    }
  }
  // Each scenario is read again, because thousands of large ones would not fit in memory together.
  auto next = all.begin();
  run_in_order<harness::SimulatedExecutor>(
      all.size(), plan.jobs,
      [&](harness::SimulatedExecutor& executor, std::uint64_t place) {
        return executor.run(sources[place]->read(all[place].changes));
      },
      [&](harness::RunResult result) {
        if (plan.config != nullptr) result.note_not_understood(plan.config->not_understood);
        next++->result = std::move(result);
        return true;
      });
  return all;
}

}  // namespace idemsim::studies
