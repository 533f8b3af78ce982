#include "live/executor/command_checks.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "live/servers/child_process.hpp"

namespace idemsim::live {
namespace {

// The file that the program is told to run, as in `java -jar FILE` or `python3 FILE`.
std::optional<std::string> code_file_of(const std::vector<std::string>& command) {
  constexpr std::array interpreters{"python", "node", "ruby", "php", "dotnet", "bash", "sh"};
  const auto name_of = [](const std::string& word) {
    const std::string name = std::filesystem::path(word).filename();
    return name.substr(0, name.find_first_of("0123456789"));
  };
  const std::string program = name_of(command.front());
  if (program == "java") {
    const auto flag = std::ranges::find(command, "-jar");
    if (command.end() - flag > 1 && !flag[1].starts_with('-')) return flag[1];
  }
  const bool runs_a_script = std::ranges::count(interpreters, program) > 0 && command.size() > 1 &&
                             !command[1].starts_with('-') &&
                             std::filesystem::path(command[1]).has_extension();
  return runs_a_script ? std::optional(command[1]) : std::nullopt;
}

void require_command(const ServiceFile& service, const std::vector<std::string>& command) {
  if (command.empty()) return;
  const std::string source = service.is_a_file() ? service.path + ": " : "";
  if (find_program(command.front(), service.folder).empty())
    throw InputError(fmt::format("{}{}: there is no such program", source, command.front()));

  // setup.command may build the files of the commands that run after it.
  const bool may_yet_be_built =
      !service.setup.command.empty() && &command != &service.setup.command;
  const std::optional<std::string> file = code_file_of(command);
  std::error_code unreadable;
  if (!file || may_yet_be_built || !placeholders_in(*file).empty() ||
      std::filesystem::exists(service.folder / *file, unreadable))
    return;
  throw InputError(fmt::format(
      "{}{}: there is no such file. {}", source, (service.folder / *file).string(),
      file->find('*') == file->npos
          ? "Build the service first, or correct the path"
          : "No shell runs the command, so write the file's whole name in place of the *"));
}

}  // namespace

void require_its_commands(const ServiceFile& service) {
  for (const auto* command : {&service.command, &service.setup.command, &service.record.value_from})
    require_command(service, *command);
  for (const auto& [name, event] : service.events)
    require_command(service, event.record.value_from);
}

}  // namespace idemsim::live
