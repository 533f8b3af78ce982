#include "reports/command_line.hpp"

#include "reports/text.hpp"

namespace idemsim::reports {

std::string run_command(const std::string& source, std::span<const harness::Override> overrides) {
  std::string command =
      "idemsim run " + shell_word(source.starts_with('-') ? "./" + source : source);
  for (const auto& [section, value] : overrides) {
    using Kind = harness::Value::Kind;
    const bool plain = value.kind != Kind::array && value.kind != Kind::object;
    // --strategy applies before every --set, so only the first override can take that form.
    if (&value == &overrides.front().value && section.empty() && value.key == "strategy" && plain) {
      command += " --strategy " + shell_word(value.text);
    } else {
      command += " --set " + shell_word(section + (section.empty() ? "" : ".") + value.key + "=" +
                                        (plain ? value.text : harness::to_json(value)));
    }
  }
  return printable(command);
}

}  // namespace idemsim::reports
