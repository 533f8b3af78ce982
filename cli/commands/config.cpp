#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "harness/config/import/summary.hpp"
#include "reports/text/config_text.hpp"
#include "studies/verify/settings.hpp"

namespace idemsim::cli {
namespace {

// `verify` chooses the orders and the faults itself, and a handler in Lua has no options.
bool applies_to_a_lua_handler(const harness::Override& setting) {
  try {
    studies::refuse_if_it_changes_the_world(setting);
  } catch (const InputError&) {
    return false;
  }
  return setting.section != "strategy";
}

std::string flags_to_repeat(const Invocation& call) {
  std::string flags;
  for (const std::string& flag : call.as_typed(config_flags_and({}))) flags += " " + flag;
  for (const harness::Value& assignment : call.values("set")) {
    if (applies_to_a_lua_handler(harness::parse_override(assignment.text)))
      flags += " --set " + shell_word(assignment.text);
  }
  return flags;
}

Exit execute_config(const Invocation& call) {
  const bool json = call.wants_json();
  const auto summary = harness::config::summarise(
      harness::config::import_file(call.operands.front(), call.config_choices()), call.overrides());
  call.warn(summary.import.warnings);
  call.out << (json ? reports::config_json(summary)
                    : reports::config_text(summary, flags_to_repeat(call)));
  return summary.import.not_understood.empty() ? Exit::ok : Exit::inconclusive;
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .operands = "FILE",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Show the settings in a real configuration file, and their risks",
          .details =
              "FILE configures Spring Boot, Spring Cloud Stream, Quarkus, Micronaut, the Java\n"
              "consumer or librdkafka. It may be YAML, properties, INI, a .env file, a\n"
              "Kubernetes manifest, a Compose file or a Helm chart's values. Other commands\n"
              "take it as --config FILE. No password or host in it is printed, stored or\n"
              "contacted. The exit code is 3 if a part that could change a verdict was not\n"
              "understood.\n\n"
              "  idemsim config src/main/resources/application.yml --profile prod\n",
          .flags = with_config_flags({set_flag, format_flag}),
          .execute = execute_config};
}

}  // namespace idemsim::cli
