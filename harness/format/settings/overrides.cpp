// Parses overrides, and applies them to a scenario's JSON before the scenario is read.
#include "harness/format/settings/overrides.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/settings/settings.hpp"

namespace idemsim::harness {
namespace {

using Kind = Value::Kind;

Value& member_of(Value& object, const Value& like) {
  require_object(object);
  const auto found = std::ranges::find(object.items, like.key, &Value::key);
  return found != object.items.end() ? *found : object.items.emplace_back(like);
}

}  // namespace

Override make_override(std::string_view name, Value value) {
  constexpr std::string_view option = "strategy.";
  if (name == "strategy") value = with_handler_read(std::move(value));
  Override change{"strategy", std::move(value)};
  change.value.overrides = true;
  if (name.starts_with(option)) {
    change.value.key = std::string(name.substr(option.size()));
  } else {
    const Setting& setting = find_setting(name, change.value.place);
    change.section = setting.section();
    change.value.key = setting.key();
  }
  return change;
}

Override parse_override(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view name = assignment.substr(0, equals);
  const std::string flag = fmt::format("--set {}", name);
  if (equals == std::string_view::npos) {
    throw InputError(flag + ": expected KEY=VALUE, as in --set charge=database");
  }
  const std::string_view text = assignment.substr(equals + 1);
  const bool is_text = name.ends_with("name") || name == "description";
  const bool structured = !is_text && (text.starts_with('{') || text.starts_with('['));
  return make_override(name,
                       structured ? parse_json(text, flag) : flag_value(std::string(text), flag));
}

void apply(const Override& change, Value& root) {
  Value* parent = &root;
  if (!change.section.empty()) {
    const bool option = change.section == "strategy";
    const Value empty{option ? Kind::string : Kind::object,
                      option ? "none" : "",
                      {},
                      change.section,
                      change.value.place};
    parent = &member_of(root, empty);
    if (option && parent->kind == Kind::string) {
      Value name = *parent;
      name.key = "name";
      *parent = {Kind::object, "", {name}, "strategy", name.place};
    }
  }
  // A workload has either "count" or "orders", so setting one removes the other from the file.
  if (change.section == "workload" &&
      (change.value.key == "count" || change.value.key == "orders")) {
    std::erase_if(parent->items, [&change](const Value& old) {
      return !old.overrides &&
             (change.value.key == "count" ? old.key == "orders"
                                          : old.key != "orders" && old.key != "amount");
    });
  }
  member_of(*parent, change.value) = change.value;
}

std::string own_strategy(const Value& root) {
  const Value* strategy = root.find("strategy");
  return strategy == nullptr ? "none" : strategy_name(*strategy);
}

}  // namespace idemsim::harness
