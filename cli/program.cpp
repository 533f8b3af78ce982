#include "cli/program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "harness/campaign/fingerprint.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::cli {
namespace {

struct CommandGroup {
  std::string_view heading;
  std::vector<Command> commands;
};

std::vector<CommandGroup> command_groups() {
  return {
      {"Start here", {verify_command(), run_command(), compare_command(), new_command()}},
      {"Test and investigate",
       {check_command(), explain_command(), explore_command(), sweep_command(), live_command()}},
      {"Look things up", {config_command(), list_command(), learn_command()}},
      {"Stored results", {report_command(), merge_command()}}};
}

std::string overview() {
  std::string text =
      "idemsim: can this Kafka consumer charge a customer twice, or lose the order?\n\n"
      "Usage: idemsim COMMAND [ARGUMENTS]\n";
  for (const auto& [heading, commands] : command_groups()) {
    text += fmt::format("\n{}:\n", heading);
    for (const Command& command : commands)
      text += fmt::format("  {:<9}{}\n", command.name, command.summary);
  }
  return text +
         "\nTry:\n"
         "  idemsim new mine.lua\n"
         "  idemsim verify mine.lua\n"
         "  idemsim run scale-out-before-commit\n"
         "  idemsim run scale-out-before-commit --strategy db-unique-key\n"
         "  idemsim compare --out report.html\n"
         "  idemsim learn\n\n"
         "`idemsim COMMAND --help` explains a command, and --version prints the version.\n"
         "Exit codes: 0 safe, 1 violated, 2 bad input, 3 inconclusive, 70 a bug in idemsim\n";
}

// A result that could not be saved has still been shown. A violation keeps its exit code, and a
// pass does not, because whatever runs next expects the file.
Exit execute_to_the_end(const Command& command, const Invocation& call) {
  const Exit code = command.execute(call);
  for (const std::string& failure : call.failed_writes)
    call.err << "error: " << printable(failure) << '\n';
  return code == Exit::ok && !call.failed_writes.empty() ? Exit::bad_input : code;
}

Exit dispatch(std::vector<std::string> arguments, std::ostream& out, std::ostream& err) {
  std::vector<Command> commands;
  for (CommandGroup& group : command_groups())
    std::ranges::move(group.commands, std::back_inserter(commands));
  if (arguments.empty()) {
    err << overview();
    return Exit::bad_input;
  }
  if (arguments.front() == "--version") {
    out << "idemsim " << harness::program_version() << '\n';
    return Exit::ok;
  }
  if (arguments.front() == "--help" || arguments.front() == "-h" || arguments.front() == "help") {
    if (arguments.size() == 1) {
      out << overview();
      return Exit::ok;
    }
    arguments = {arguments[1], "--help"};
  }

  const auto command = std::ranges::find(commands, arguments.front(), &Command::name);
  if (command == commands.end()) {
    std::vector<std::string_view> names{"--help", "--version"};
    for (const Command& each : commands) names.insert(names.end() - 2, each.name);
    throw InputError(harness::unknown("command", arguments.front(), names));
  }
  arguments.erase(arguments.begin());
  const Invocation invocation = parse(*command, arguments, out, err);
  if (!invocation.has("help")) return execute_to_the_end(*command, invocation);
  out << help_for(*command);
  return Exit::ok;
}

}  // namespace

int run_program(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
  try {
    const Exit code = dispatch(arguments, out, err);
    if (!out.flush()) throw InputError("the output could not be written");
    return static_cast<int>(code);
  } catch (const InputError& error) {
    err << "error: " << printable(error.what()) << '\n';
    return static_cast<int>(Exit::bad_input);
  } catch (const std::exception& error) {
    err << "idemsim has a bug: " << printable(error.what())
        << "\nPlease report it with the command and the scenario file.\n";
    return static_cast<int>(Exit::our_bug);
  }
}

}  // namespace idemsim::cli
