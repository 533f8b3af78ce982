#include "reports/story/command_line.hpp"

#include "base/text.hpp"

namespace idemsim::reports {

namespace {

// An object has text if it was read from the Lua file of that path.
bool is_plain_text(const harness::Value& value) {
  using Kind = harness::Value::Kind;
  return (value.kind != Kind::array && value.kind != Kind::object) || !value.text.empty();
}

bool chooses_the_strategy(const harness::Override& change) {
  return change.section.empty() && change.value.key == "strategy";
}

std::string assignment_of(const harness::Override& change) {
  const harness::Value& value = change.value;
  return change.name() + "=" + (is_plain_text(value) ? value.text : harness::to_json(value));
}

}  // namespace

std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb) {
  std::string command = "idemsim " + std::string(verb) + " " + path_word(source);
  for (const harness::Override& change : overrides) {
    // --strategy applies before every --set, so only the first override can take that form.
    if (&change == &overrides.front() && chooses_the_strategy(change) &&
        is_plain_text(change.value)) {
      command += " --strategy " + shell_word(change.value.text);
    } else {
      command += " --set " + shell_word(assignment_of(change));
    }
  }
  return command;
}

std::vector<std::string> settings_in(std::span<const harness::Override> overrides) {
  std::vector<std::string> settings;
  for (const harness::Override& change : overrides) {
    if (!chooses_the_strategy(change)) settings.push_back(assignment_of(change));
  }
  return settings;
}

}  // namespace idemsim::reports
