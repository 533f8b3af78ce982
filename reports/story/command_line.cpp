#include "reports/story/command_line.hpp"

#include "base/text.hpp"

namespace idemsim::reports {

std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb) {
  std::string command = "idemsim " + std::string(verb) + " " + path_word(source);
  for (const auto& [section, value] : overrides) {
    using Kind = harness::Value::Kind;
    // An object has text if it was read from the Lua file of that path.
    const bool plain =
        (value.kind != Kind::array && value.kind != Kind::object) || !value.text.empty();
    // --strategy applies before every --set, so only the first override can take that form.
    if (&value == &overrides.front().value && section.empty() && value.key == "strategy" && plain) {
      command += " --strategy " + shell_word(value.text);
    } else {
      command += " --set " + shell_word(section + (section.empty() ? "" : ".") + value.key + "=" +
                                        (plain ? value.text : harness::to_json(value)));
    }
  }
  return command;
}

}  // namespace idemsim::reports
