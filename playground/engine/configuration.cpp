#include "playground/engine/configuration.hpp"

#include <sstream>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/config/import/summary.hpp"
#include "harness/format/json/readers.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::playground {

namespace {

using harness::Override;
using reports::Json;
using reports::text_in;

// The importer's messages advise flags of the command line, so the page has a field for those.
struct Flags {
  harness::config::Choices choices;
  /// Each is quoted for a shell.
  std::vector<std::string> as_typed;

  void add(const std::string& name, const std::string& text) {
    const harness::Value value = harness::flag_value(text, name);
    if (name == "--profile") {
      for (const harness::Value& profile : harness::read_list(value))
        choices.profiles.push_back(profile.text);
    } else if (name == "--set") {
      choices.given.push_back(harness::parse_override(text));
    } else if (name == "--ignore") {
      choices.ignored_keys.push_back(text);
    } else if (name == "--binding") {
      choices.binding = value;
    } else if (name == "--dialect") {
      choices.dialect = harness::read_enum<harness::config::Dialect>(value, "dialect");
    } else {
      value.refuse("the flags here are --set, --ignore, --profile, --binding and --dialect");
    }
    as_typed.push_back(fmt::format("{} {}", name, shell_word(text)));
  }
};

Flags flags_in(const Json& request) {
  Flags flags{.as_typed = {"--config " + reports::path_word(text_in(request, "file"))}};
  if (const std::string profiles = boost::erase_all_copy(text_in(request, "profiles"), " ");
      !profiles.empty())
    flags.add("--profile", profiles);
  std::istringstream words(request.value("flags", ""));
  for (std::string name; words >> name;) {
    std::string text;
    if (const std::size_t equals = name.find('='); equals != std::string::npos) {
      text = name.substr(equals + 1);
      name.erase(equals);
    } else if (!(words >> text)) {
      throw InputError(name + ": give a flag and its value, such as --set database.timeout=30s");
    }
    flags.add(name, text);
  }
  return flags;
}

// The settings go into links, so none of them may hold the file's own text. Reading them as a
// scenario's checks every value but the names, and those are left out or replaced.
Json settings_under(const Flags& flags, const std::string& file) {
  const auto import = harness::config::import_file(file, flags.choices);
  // A link has no place for doubts, so a verdict could not say that it is inconclusive.
  if (!import.not_understood.empty())
    throw InputError(
        fmt::format("this file cannot be used here: {}", fmt::join(import.not_understood, "; ")));
  const harness::ScenarioFile nothing(R"({"workload": {"count": 1}})", "the configuration");
  std::vector<Override> overrides = import.under(nothing, flags.choices.given);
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
  return {{"kind", "settings"},
          {"settings", settings},
          {"warnings", warnings},
          {"hazards", harness::config::summarise(import, flags.choices.given).hazards},
          {"flags", flags.as_typed}};
}

}  // namespace

Json settings_of_config(const Json& request) {
  try {
    return settings_under(flags_in(request), text_in(request, "file"));
  } catch (const InputError& error) {
    // The page has no second file.
    throw InputError(boost::erase_all_copy(std::string(error.what()), " or with --env-file"));
  }
}

}  // namespace idemsim::playground
