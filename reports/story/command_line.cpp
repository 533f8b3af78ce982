#include "reports/story/command_line.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/format/scenario/lua_reader.hpp"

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

void erase_replaced_defaults(std::vector<harness::Override>& overrides,
                             const harness::Value& strategy) {
  if (strategy.find("lua") == nullptr ||
      std::ranges::none_of(overrides, &harness::Override::is_default))
    return;
  const std::vector<harness::Override> stated =
      harness::settings_stated_by(harness::read_lua_strategy(strategy));
  std::erase_if(overrides, [&stated](const harness::Override& change) {
    return change.is_default && harness::last_override(stated, change.name()) != nullptr;
  });
}

std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb) {
  std::string command = "idemsim " + std::string(verb) + " " + path_word(source);
  std::vector<harness::Override> given(overrides.begin(), overrides.end());
  if (const harness::Value* strategy = harness::last_override(overrides, "strategy"))
    erase_replaced_defaults(given, *strategy);
  for (const harness::Override& change : given) {
    // --strategy applies before every --set, so only the first override can take that form.
    if (&change == &given.front() && chooses_the_strategy(change) && is_plain_text(change.value)) {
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
