// Parses overrides, and applies them to a scenario's JSON before the scenario is read.
#include "harness/format/settings/overrides.hpp"

#include <algorithm>

#include <boost/algorithm/string/split.hpp>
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

// The name is applications.NAME.KEY, or applications.NAME.SECTION.KEY for a Kafka setting.
Override override_of_an_application(std::string_view name, Value value) {
  const std::size_t after_the_name = name.find('.', name.find('.') + 1);
  if (after_the_name == std::string_view::npos)
    value.refuse("name one of the application's keys, as in applications.NAME.strategy");
  const std::size_t split = std::min(name.find('.', after_the_name + 1), name.rfind('.'));
  if (name.substr(after_the_name) == ".strategy") value = with_handler_read(std::move(value));
  value.key = name.substr(split + 1);
  value.overrides = true;
  return {std::string(name.substr(0, split)), std::move(value)};
}

// Returns the object that such an override's key belongs in.
Value& section_of_an_application(const Override& change, Value& root) {
  std::vector<std::string> path;
  boost::split(path, change.section, [](char letter) { return letter == '.'; });
  const auto object = [&change](const std::string& key) {
    return Value{.kind = Kind::object, .key = key, .place = change.value.place};
  };
  Value& applications = member_of(root, object(path.at(0)));
  if (applications.find(path.at(1)) == nullptr) {
    std::vector<std::string_view> known;
    known.reserve(applications.items.size());
    for (const Value& application : applications.items) known.emplace_back(application.key);
    change.value.refuse(unknown("application", path.at(1), known));
  }
  Value& application = member_of(applications, object(path.at(1)));
  return path.size() > 2 ? member_of(application, object(path.at(2))) : application;
}

}  // namespace

Override make_override(std::string_view name, Value value) {
  constexpr std::string_view option = "strategy.";
  if (name == "strategy") value = with_handler_read(std::move(value));
  if (name == "applications") value = with_handlers_read(std::move(value));
  if (name.starts_with("applications.")) return override_of_an_application(name, std::move(value));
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

const Value* last_override(std::span<const Override> overrides, std::string_view name) {
  const Value* last = nullptr;
  for (const Override& each : overrides) {
    if (each.name() == name) last = &each.value;
  }
  return last;
}

void apply(const Override& change, Value& root) {
  Value* parent = &root;
  if (change.section.starts_with("applications.")) {
    parent = &section_of_an_application(change, root);
  } else if (!change.section.empty()) {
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
