#include "studies/sweep.hpp"

#include <fmt/format.h>

#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::studies {
namespace {

struct Axis {
  std::string setting;
  std::vector<harness::Value> values;
};

Axis axis_of(const harness::Value& flag) {
  const std::size_t equals = flag.text.find('=');
  if (equals == std::string::npos)
    flag.refuse("expected KEY=V1,V2,..., as in strategy.ttl=5m,1h,24h");
  const std::string setting = flag.text.substr(0, equals);
  Axis axis{setting, harness::read_list(
                         harness::flag_value(flag.text.substr(equals + 1), "--vary " + setting))};
  if (axis.values.empty() || axis.values.size() > harness::limits::sweep_values)
    flag.refuse(fmt::format("expected at least 1 value, and no more than the limit of {}",
                            harness::limits::sweep_values));
  return axis;
}

}  // namespace

Study<Sweep> sweep(const harness::ScenarioFile& file,
                   const std::vector<harness::Override>& overrides,
                   const std::vector<harness::Value>& varied, std::uint32_t seeds,
                   std::vector<std::string>& warnings) {
  if (varied.empty())
    throw InputError("sweep needs --vary KEY=V1,V2,... (see `idemsim sweep --help`)");
  if (varied.size() > 2) varied.back().refuse("a sweep can vary at most two settings");
  std::vector<Axis> axes;
  const harness::Scenario world = file.read(overrides);
  Study<Sweep> study{{.scenario = world.name, .strategy = world.strategy.name, .seeds = seeds}};
  for (const harness::Value& flag : varied) {
    const Axis& axis = axes.emplace_back(axis_of(flag));
    if (axes.size() == 2 && axes[0].setting == axis.setting)
      flag.refuse("this setting is varied twice");
    if (axis.setting == "strategy") study.heading.strategy = "each strategy";
    study.heading.settings.push_back(axis.setting);
    std::vector<std::string>& texts = study.heading.values.emplace_back();
    for (const harness::Value& value : axis.values) texts.push_back(value.text);
  }

  study.heading.changed_settings = reports::settings_in(overrides);
  for (const Axis& axis : axes) {
    std::erase_if(study.heading.changed_settings, [&axis](const std::string& setting) {
      return setting.starts_with(axis.setting + "=");
    });
  }

  const auto shared = std::make_shared<const harness::ScenarioFile>(file);
  const std::size_t length = axes.front().values.size();
  for (std::size_t point = 0; point < length * (axes.size() == 2 ? axes[1].values.size() : 1);
       ++point) {
    std::vector<harness::Override> changes = overrides;
    std::vector<std::string> values;
    for (const Axis& axis : axes) {
      const harness::Value& value = axis.values[values.empty() ? point % length : point / length];
      values.push_back(value.text);
      // Choosing a strategy resets its options, so that override must come first.
      const bool chooses = axis.setting == "strategy";
      if (chooses)
        std::erase_if(changes, [](const harness::Override& old) {
          return old.section.empty() && old.value.key == "strategy";
        });
      changes.insert(chooses ? changes.begin() : changes.end(),
                     harness::make_override(axis.setting, value));
    }
    const harness::Scenario scenario = file.read(changes, warnings);
    study.trials.push_back({.section = Section::points,
                            .label = {.values = std::move(values),
                                      .scenario = scenario.name,
                                      .strategy = scenario.strategy.name,
                                      .charge = scenario.charge},
                            .file = shared,
                            .changes = std::move(changes),
                            .seeds = seeds});
  }
  return study;
}

void Sweep::add(Section /*section*/, std::vector<TrialUnit> units) {
  points.push_back(combine_seeds(std::move(units)));
}

}  // namespace idemsim::studies
