#include "playground/engine/configuration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/config/import/import.hpp"
#include "harness/format/json/readers.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::playground {

using harness::Override;
using reports::Json;
using reports::text_in;

// The settings go into links, so none of them may hold the file's own text. Reading them as a
// scenario's checks every value but the names, and those are left out or replaced.
Json settings_of_config(const Json& request) {
  harness::config::Choices choices;
  for (const harness::Value& name :
       harness::read_list(harness::flag_value(text_in(request, "profiles"), "the profiles")))
    choices.profiles.push_back(name.text);
  const auto import = harness::config::import_file(text_in(request, "file"), choices);
  // A link has no place for doubts, so a verdict could not say that it is inconclusive.
  if (!import.not_understood.empty())
    throw InputError(
        fmt::format("this file cannot be used here: {}", fmt::join(import.not_understood, "; ")));
  const harness::ScenarioFile nothing(R"({"workload": {"count": 1}})", "the configuration");
  std::vector<Override> overrides = import.under(nothing, {});
  std::vector<std::string> warnings = import.warnings;
  nothing.read(overrides, warnings);
  std::erase_if(overrides, [](const Override& setting) {
    return setting.section == "group" || setting.section == "topic";
  });
  std::vector<std::string> settings;
  for (Override& setting : overrides) {
    if (setting.value.key.ends_with(".id") && !harness::is_word(setting.value, "none"))
      setting.value.text = "payments";
    settings.push_back(std::string(setting.is_default ? by_default : "") +
                       reports::settings_in({&setting, 1}).at(0));
  }
  return {{"kind", "settings"}, {"settings", settings}, {"warnings", warnings}};
}

}  // namespace idemsim::playground
