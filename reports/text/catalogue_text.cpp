#include "reports/text/catalogue_text.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/format/settings/settings.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/descriptions.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::reports {
namespace {

std::string entry(std::string_view name, std::string_view text) {
  if (width_of(name) > 24) return hanging("  ", name) + hanging(std::string(27, ' '), text);
  return hanging("  " + padded(name, 24) + " ", text);
}

}  // namespace

std::string scenarios_text(std::string_view heading, std::span<const harness::Scenario> scenarios) {
  std::string text = fmt::format("{} (idemsim run NAME):\n", heading);
  for (const auto& scenario : scenarios) text += entry(scenario.name, scenario.description);
  return text;
}

std::string strategies_text() {
  std::string text = "Strategies (--strategy NAME):\n";
  for (const auto& strategy : strategies::catalogue())
    text += entry(strategy.name, strategy.summary);
  // The first sentence of such a file's opening comment says what it is.
  for (const Embedded& recipe : strategies::lua::patterns()) {
    const std::string_view comment = recipe.text.substr(std::string_view("-- ").size());
    text += entry(recipe.name, fmt::format("{} (in Lua)", comment.substr(0, comment.find('.'))));
  }
  return text;
}

std::string guarantees_text() {
  std::string text =
      hanging("",
              "The faults that each strategy survives. For example, \"No double charge: all but "
              "crash\" means that no combination of faults causes a double charge, unless it "
              "includes a crash. The name of a service, such as redis, stands for the faults drop, "
              "fail, delay, isolate, outage and slow on that service.") +
      "\n" + hanging("", fmt::format("The guarantees assume {}.", strategies::common_assumptions));
  for (const strategies::Guarantee& guarantee : strategies::guarantees()) {
    const std::string_view horizon = horizon_of(guarantee);
    text += fmt::format("\n{}, with a {} charge{}{}\n", guarantee.strategy, guarantee.charge,
                        horizon.empty() ? "" : ", within the ", horizon);
    text += hanging("  No double charge  ", survived_faults(guarantee.no_double_charge));
    text += hanging("  No lost order     ", survived_faults(guarantee.no_lost_order));
    text += hanging("  No stall          ", faults_without_a_stall(guarantee));
  }
  return text;
}

std::string settings_text() {
  std::string text = "Settings (--set NAME=VALUE), with their defaults:\n";
  for (const harness::Setting& setting : harness::settings()) {
    std::string meaning(setting.meaning);
    std::erase(meaning, '`');
    text += fmt::format("  {} ({})\n{}", setting.name, setting.default_value,
                        hanging("      ", meaning));
  }
  return text;
}

std::string script_words_text() {
  return "Script steps (the calls that a step can wait for, and what it can do):\n" +
         hanging("  before, after  ",
                 fmt::format("{}", fmt::join(harness::names<Operation>, ", "))) +
         hanging("  do             ",
                 fmt::format("{}", fmt::join(harness::names<harness::Action>, ", ")));
}

}  // namespace idemsim::reports
