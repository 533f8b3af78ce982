#include "cli/command.hpp"
#include "cli/starters.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "reports/data/json.hpp"
#include "reports/data/schema.hpp"
#include "reports/text/catalogue_text.hpp"

namespace idemsim::cli {
namespace {

Exit execute_list(const Invocation& call) {
  std::vector<harness::Scenario> scenarios;
  for (const auto& file : harness::ScenarioFile::built_in()) scenarios.push_back(file.read());

  std::string scenario_list = reports::scenarios_text("Scenarios", scenarios);
  const std::string main_ones =
      scenario_list +
      "  (`idemsim list scenarios` shows more: rebalances, incidents, costs, pipelines)\n";
  for (const std::string_view collection : harness::ScenarioFile::collections) {
    const std::size_t first = scenarios.size();
    for (const auto& file : harness::ScenarioFile::built_in(collection))
      scenarios.push_back(file.read());
    scenario_list +=
        "\n" + reports::scenarios_text(collection, std::span(scenarios).subspan(first));
  }

  const std::array topics{scenario_list, reports::strategies_text(), reports::script_words_text(),
                          reports::settings_text(), reports::guarantees_text()};
  std::string text = main_ones + "\n" + topics[1] + "\n" + topics[2];
  if (!call.operands.empty()) {
    constexpr auto names = harness::spellings("scenarios", "strategies", "script", "settings",
                                              "guarantees", "schema", "service-schema");
    const std::size_t topic =
        harness::read_choice(harness::flag_value(call.operands.front(), "list"), "topic", names);
    if (topic >= topics.size()) {
      call.out << (topic == topics.size() ? reports::scenario_schema()
                                          : std::string(text_of(starters(), "service")));
      return Exit::ok;
    }
    text = topics.at(topic);
  }
  call.out << (call.wants_json() ? reports::catalogue_json(scenarios) : text);
  return Exit::ok;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .operands = "[TOPIC]",
          .least_operands = 0,
          .most_operands = 1,
          .summary = "Show the built-in scenarios, strategies, guarantees and settings",
          .details =
              "TOPIC is scenarios, strategies, script, settings or guarantees. Without one, the\n"
              "first three are shown. The JSON always has every topic. `list schema` prints the\n"
              "JSON Schema of a scenario file, for editors, and `list service-schema` that of a\n"
              "service file.\n",
          .flags = {format_flag},
          .execute = execute_list};
}

}  // namespace idemsim::cli
