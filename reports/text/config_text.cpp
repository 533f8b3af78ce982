#include "reports/text/config_text.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/text/command_line.hpp"

namespace idemsim::reports {

std::string config_text(const harness::config::Summary& summary) {
  constexpr auto dialects =
      harness::spellings("Spring Boot", "Spring Cloud Stream", "the Java consumer's properties",
                         "librdkafka's properties");
  const harness::config::Import& import = summary.import;
  std::string text = hanging("File       ", import.path) +
                     hanging("Read as    ", dialects.at(index(import.dialect)));
  if (!import.binding.empty()) text += hanging("Binding    ", import.binding);
  if (import.profiles != std::vector<std::string>{"default"})
    text += hanging("Profiles   ", fmt::to_string(fmt::join(import.profiles, ", ")));
  if (!import.inactive_profiles.empty()) {
    text += hanging("Left out   ", fmt::format("the documents for {}; --profile chooses",
                                               fmt::join(import.inactive_profiles, ", ")));
  }

  std::size_t width = 0;
  for (const auto& setting : summary.settings)
    width = std::max(width, width_of(setting.value.text));
  text += fmt::format("\n{:<30} {:<{}}  FROM\n", "SETTING", "VALUE", width);
  for (const auto& [name, value, source] : summary.settings) {
    // The folder is in the heading.
    const std::string from = source.substr(source.rfind('/') + 1);
    text += fmt::format("{:<30} {}  {}\n", name, padded(value.text, width), printable(from));
  }
  text += "\nHAZARDS\n";
  for (const std::string& hazard : summary.hazards) text += hanging("- ", hazard);
  text +=
      "\nTo search with these settings, give the same flags to:\n  idemsim explore baseline "
      "--config " +
      path_word(import.path) + "\n";
  if (import.dialect != harness::config::Dialect::spring) return text;
  return text +
         "That retries without limit. For Spring's default error handler, add:\n"
         "  --set client.max_attempts=10 --set client.backoff=0s\n";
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
                   {"settings", settings},
                   {"warnings", import.warnings},
                   {"hazards", summary.hazards}});
}

}  // namespace idemsim::reports
