#include "reports/text/config_text.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::reports {
namespace {

std::string_view dialect_text(harness::config::Dialect dialect) {
  switch (dialect) {
    case harness::config::Dialect::spring:
      return "Spring Boot";
    case harness::config::Dialect::cloud_stream:
      return "Spring Cloud Stream";
    case harness::config::Dialect::java:
      return "the Java consumer's properties";
    case harness::config::Dialect::librdkafka:
      return "librdkafka's properties";
    case harness::config::Dialect::quarkus:
      return "Quarkus";
    case harness::config::Dialect::micronaut:
      return "Micronaut";
  }
  unknown_enumerator();
}

}  // namespace

std::string config_text(const harness::config::Summary& summary, const std::string& flags) {
  const harness::config::Import& import = summary.import;
  std::string text =
      hanging("File       ", import.path) + hanging("Read as    ", dialect_text(import.dialect));
  if (!import.container.empty()) text += hanging("Container  ", import.container);
  if (!import.binding.empty()) text += hanging("Binding    ", import.binding);
  if (import.profiles != std::vector<std::string>{"default"})
    text += hanging("Profiles   ", fmt::to_string(fmt::join(import.profiles, ", ")));
  if (!import.inactive_profiles.empty()) {
    text +=
        hanging("Not read   ",
                fmt::format("the settings of inactive profiles ({}); activate one with --profile",
                            fmt::join(import.inactive_profiles, ", ")));
  }

  std::size_t width = 0;
  for (const auto& setting : summary.settings)
    width = std::max(width, width_of(setting.value.text));
  text += fmt::format("\n{:<32} {:<{}}  FROM\n", "SETTING", "VALUE", width);
  for (const auto& [name, value, source] : summary.settings) {
    // The "File" line already shows the folder, so only the file's name is repeated.
    const std::string from = source.substr(source.rfind('/') + 1);
    text += fmt::format("{:<32} {}  {}\n", name, padded(value.text, width), printable(from));
  }
  text += "\nHAZARDS\n";
  for (const std::string& hazard : summary.hazards) text += hanging("- ", hazard);
  if (!import.not_understood.empty()) {
    text += "\nNOT UNDERSTOOD\n";
    for (const std::string& part : import.not_understood) text += hanging("- ", part + ".");
    text += hanging("",
                    "These could change a verdict, so a result without a violation is "
                    "inconclusive. If you know that a key does not matter, add --ignore KEY.");
  }
  return text +
         "\nTo search for failures with these settings, describe your listener in Lua\n"
         "(`idemsim new mine.lua` writes a start), and run:\n"
         "  idemsim verify mine.lua --config " +
         path_word(import.path) + flags + "\n";
}

std::string config_json(const harness::config::Summary& summary) {
  const harness::config::Import& import = summary.import;
  Json settings = Json::object();
  for (const auto& [name, value, source] : summary.settings)
    settings[name] = {{"value", Json::parse(harness::to_json(value))}, {"source", source}};
  return finished({{"format", result_format},
                   {"file", import.path},
                   {"dialect", harness::name_of(import.dialect)},
                   {"profiles", import.profiles},
                   {"binding", import.binding.empty() ? Json() : Json(import.binding)},
                   {"container", import.container.empty() ? Json() : Json(import.container)},
                   {"settings", settings},
                   {"warnings", import.warnings},
                   {"not_understood", import.not_understood},
                   {"hazards", summary.hazards}});
}

}  // namespace idemsim::reports
