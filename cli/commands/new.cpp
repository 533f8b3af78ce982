#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/commands/new_service.hpp"
#include "cli/output_file.hpp"
#include "cli/starters.hpp"
#include "harness/format/json/file_names.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "reports/story/command_line.hpp"
#include "strategies/lua/handler.hpp"
#include "studies/verify/changes.hpp"

namespace idemsim::cli {
namespace {

using boost::algorithm::iends_with;

std::string handler_like(const std::optional<harness::Value>& recipe) {
  std::string_view steps = text_of(starters(), "handler");
  const auto safe = strategies::lua::safe_handlers();
  if (recipe && std::ranges::count(safe, recipe->text, &Embedded::name) > 0) {
    return fmt::format("{}\n{}", text_of(safe, recipe->text), text_of(starters(), "reference"));
  }
  if (recipe &&
      std::ranges::count(strategies::lua::patterns(), recipe->text, &Embedded::name) > 0) {
    steps = text_of(strategies::lua::patterns(), recipe->text);
  } else if (recipe) {
    const strategies::BuiltIn& built_in = harness::read_strategy_name(*recipe);
    if (built_in.has_relay) {
      recipe->refuse(fmt::format("{} needs a relay process, which a handler in Lua cannot have",
                                 built_in.name));
    }
    steps = text_of(strategies::lua::recipes(), built_in.name);
  }
  return fmt::format("{}\n{}\n{}", steps, text_of(starters(), "settings"),
                     text_of(starters(), "reference"));
}

// A later call of `settings` wins over an earlier one, but the charge is changed where it stands.
std::string with_settings(std::string handler, std::span<const harness::Override> settings) {
  std::vector<harness::Override> further;
  for (const harness::Override& setting : settings) {
    if (setting.name() == "charge") {
      const std::size_t line = handler.find("\n  charge = ") + 1;
      const auto kind = harness::read_enum<ChargeKind>(setting.value, "kind of charge");
      const std::string stated = fmt::format("  charge = \"{}\",", harness::name_of(kind));
      if (handler.compare(line, stated.size(), stated) != 0)
        handler.replace(line, handler.find('\n', line) - line, stated);
    } else if (setting.section.empty() || setting.section == "strategy") {
      setting.value.refuse("only the charge and a section's settings can be written here");
    } else {
      further.push_back(setting);
    }
  }
  if (further.empty()) return handler;
  handler += fmt::format("\n-- These win over the settings above.\n{}\n",
                         studies::settings_in_lua(reports::settings_in(further)));
  return handler;
}

// Reads the handler as `verify` will, so that a wrong value is refused before a file is written.
void check_settings_of(const std::string& handler, const std::string& path) {
  using Kind = harness::Value::Kind;
  harness::Value strategy{Kind::object};
  strategy.items = {harness::flag_value(path, path), harness::flag_value(handler, path)};
  strategy.items[0].key = "name";
  strategy.items[1].key = "lua";
  const std::array choice{harness::make_override("strategy", strategy)};
  harness::ScenarioFile::built_in_named("baseline").read(choice);
}

// `new handler` stands for `new handler.lua`, and `new handler mine` for `new mine.lua`.
std::string path_from(const Invocation& call) {
  const std::string& kind = call.operands.front();
  const bool names_a_kind = kind == "handler" || kind == "scenario" || kind == "service";
  if (!names_a_kind && call.operands.size() > 1) {
    throw InputError(fmt::format("unexpected argument \"{}\"", call.operands.back()));
  }
  const std::string& path = call.operands.back();
  if (std::filesystem::path(path).has_extension()) return path;
  if (kind == "service") return path + ".service.json";
  return path + (kind == "handler" || (!names_a_kind && call.has("like")) ? ".lua" : ".json");
}

Exit execute_new(const Invocation& call) {
  if (call.has("record")) return draft_a_service_file(call);
  call.refuse_any_of({"database", "setup", "setup-command", "each-order", "start-timeout", "topic"},
                     "this goes with --record");
  if (call.operands.size() > 2)
    throw InputError(fmt::format("unexpected argument \"{}\"", call.operands[2]));
  const std::string path = path_from(call);
  const auto recipe = call.value("like");
  const bool handler = iends_with(path, ".lua");
  if (!handler && (recipe || call.operands.front() == "handler"))
    throw InputError(path + ": a handler's name must end in .lua");
  if (!handler && !iends_with(path, ".json") && !iends_with(path, ".jsonc"))
    throw InputError(path +
                     ": the name must end in .lua for a handler, or in .json for a scenario");

  if (!handler) call.refuse_any_of({"set"}, "this goes with a handler");

  if (harness::names_a_service_file(path)) {
    write_new_file(path, text_of(starters(), "starter"));
    call.out << fmt::format(
        "Wrote {}. Edit it, and then:\n  idemsim live --setup\n  idemsim verify {}\n",
        printable(path), reports::path_word(path));
    return Exit::ok;
  }
  if (call.operands.front() == "service")
    throw InputError(path + ": a service file's name must end in .service.json");
  const std::string text = handler ? with_settings(handler_like(recipe), call.overrides())
                                   : std::string(text_of(starters(), "scenario"));
  if (call.has("set")) check_settings_of(text, "--set");
  write_new_file(path, text);
  const std::string word = reports::path_word(path);
  call.out << fmt::format("Wrote {}. Edit it, and then:\n", printable(path))
           << (handler ? fmt::format("  idemsim verify {}\n", word)
                       : fmt::format("  idemsim run {0}\n  idemsim check {0}\n", word));
  return Exit::ok;
}

}  // namespace

Command new_command() {
  return {
      .name = "new",
      .operands = "FILE",
      .least_operands = 1,
      .most_operands = SIZE_MAX,
      .summary = "Write a commented scenario, handler or service file to start from",
      .details =
          "It never overwrites a file. `new handler` writes handler.lua, and `new scenario`\n"
          "writes scenario.json.\n\n"
          "  idemsim new mine.json\n"
          "  idemsim new payments.service.json\n"
          "  idemsim new payments.service.json --record order.json -- java -jar pay.jar\n"
          "  idemsim new mine.lua\n"
          "  idemsim new mine.lua --like redis-setnx\n"
          "  idemsim new mine.lua --like safe-gateway-charge\n"
          "  idemsim new mine.lua --like inbox --set charge=database\n",
      .flags = {{"like", "STRATEGY",
                 "Start the handler from the Lua version of this built-in strategy, or from one "
                 "that passes `idemsim verify`: safe-gateway-charge or safe-database-charge"},
                {"set", "KEY=VALUE", "Write this setting into the handler. May be repeated", true},
                {"record", "SAMPLE",
                 "Run the command after -- in the service file's folder, send it this record, and "
                 "draft the file from what it does"},
                {"setup", "FILE", "With --record, run this SQL before the service starts"},
                {"setup-command", "COMMAND",
                 "With --record, run this shell command, such as a migration, before the service "
                 "starts"},
                {"each-order", "SQL",
                 "With --record, run this before the record is sent, as to insert the row of "
                 "{order_id}"},
                {"database", "NAME",
                 "With --record, begin with postgresql, mysql, mariadb or mongodb, and not with a "
                 "guess"},
                {"topic", "NAME",
                 "With --record, create this topic too, for a client that does not have the broker "
                 "create it. May be repeated",
                 true},
                {"start-timeout", "TIME",
                 "With --record, wait this long for the service to start (default: 3m)"}},
      .execute = execute_new};
}

}  // namespace idemsim::cli
