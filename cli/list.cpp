#include "cli/command.hpp"
#include "harness/format/readers.hpp"
#include "harness/format/scenario_file.hpp"
#include "reports/catalogue_text.hpp"
#include "reports/json.hpp"

namespace idemsim::cli {
namespace {

Exit execute(const Invocation& call) {
  std::vector<harness::Scenario> scenarios;
  for (const auto& file : harness::ScenarioFile::built_in()) scenarios.push_back(file.read());

  const std::array topics{reports::scenarios_text(scenarios), reports::strategies_text(),
                          reports::script_words_text(), reports::settings_text()};
  std::string text = topics[0] + "\n" + topics[1] + "\n" + topics[2];
  if (!call.operands.empty()) {
    constexpr auto names = harness::spellings("scenarios", "strategies", "script", "settings");
    text = topics.at(
        harness::read_choice(harness::flag_value(call.operands.front(), "list"), "topic", names));
  }
  call.out << (call.wants_json() ? reports::catalogue_json(scenarios) : text);
  return Exit::ok;
}

}  // namespace

Command list_command() {
  return {"list",
          "[TOPIC]",
          0,
          1,
          "Show the built-in scenarios, strategies, script words and settings",
          "TOPIC is scenarios, strategies, script or settings. Without one, all but the\n"
          "settings are shown. The JSON always holds all four.\n",
          {format_flag},
          execute};
}

}  // namespace idemsim::cli
