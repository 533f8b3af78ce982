#include "reports/catalogue_text.hpp"

#include <fmt/format.h>

#include "harness/format/settings.hpp"
#include "harness/names.hpp"
#include "reports/text.hpp"

namespace idemsim::reports {
namespace {

std::string entry(std::string_view name, std::string_view text) {
  return hanging("  " + padded(name, 24) + " ", text);
}

}  // namespace

std::string scenarios_text(std::span<const harness::Scenario> scenarios) {
  std::string text = "Scenarios (idemsim run NAME):\n";
  for (const auto& scenario : scenarios) text += entry(scenario.name, scenario.description);
  return text;
}

std::string strategies_text() {
  std::string text = "Strategies (--strategy NAME):\n";
  for (const auto& strategy : strategies::catalogue())
    text += entry(strategy.name, strategy.summary);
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
  return "Script:\n" +
         hanging("  before, after  ",
                 fmt::format("{}", fmt::join(harness::names<Operation>, ", "))) +
         hanging("  do             ",
                 fmt::format("{}", fmt::join(harness::names<harness::Action>, ", ")));
}

}  // namespace idemsim::reports
