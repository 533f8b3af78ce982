#include "harness/format/scenario/handler_settings.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/settings/settings.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

using strategies::StatedSetting;

Value json_of(const StatedSetting& stated, const Place& place) {
  constexpr auto kinds =
      std::to_array({Value::Kind::boolean, Value::Kind::number, Value::Kind::string,
                     Value::Kind::array, Value::Kind::object});
  Value value{
      .kind = kinds.at(index(stated.kind)), .text = stated.text, .key = stated.key, .place = place};
  for (const StatedSetting& item : stated.items) value.items.push_back(json_of(item, place));
  return value;
}

bool a_handler_can_state(std::string_view name) {
  constexpr auto of_the_scenario =
      spellings("format", "$schema", "name", "description", "seed", "strategy", "applications",
                "script", "expect", "group.members", "topic.partitions");
  if (name.starts_with("workload.")) return name == "workload.second_payment_share";
  return std::ranges::count(of_the_scenario, name) == 0 && !name.starts_with("strategy.") &&
         !name.starts_with("applications.");
}

void add_stated(const std::string& name, const StatedSetting& stated, Place place,
                std::vector<Override>& all) {
  place.path = name;
  const Value value = json_of(stated, place);
  if (!a_handler_can_state(name))
    value.refuse("this belongs in a scenario file; a handler states only its own settings");
  std::erase_if(all, [&name](const Override& earlier) { return earlier.name() == name; });
  all.push_back(make_override(name, value));
}

// `owner` is the whole scenario, or one of its applications.
const Value* value_in(const Value& owner, const Override& setting) {
  const Value* section = setting.section.empty() ? &owner : owner.find(setting.section);
  return section != nullptr ? section->find(setting.value.key) : nullptr;
}

void erase_from(Value& owner, const Override& setting) {
  const auto section = std::ranges::find(owner.items, setting.section, &Value::key);
  std::erase_if(setting.section.empty() ? owner.items : section->items,
                [&setting](const Value& old) { return old.key == setting.value.key; });
}

bool has_retry_topics(const Value& owner) {
  const Value* client = owner.find("client");
  const Value* retry = client != nullptr ? client->find("retry") : nullptr;
  return retry != nullptr && is_word(*retry, "topics");
}

bool sets_the_error_policy(const Override& setting) {
  return setting.section == "client" && is_of_the_error_policy(setting.value.key);
}

std::vector<Override> stated_in(const Value& owner) {
  const Value* strategy = owner.find("strategy");
  if (strategy == nullptr || strategy->find("lua") == nullptr) return {};
  std::vector<Override> stated = settings_stated_by(read_lua_strategy(*strategy));
  for (Override& setting : stated) setting.value.overrides = strategy->overrides;
  // Retry topics that are turned on from outside replace the handler's error policy.
  if (has_retry_topics(owner) && std::ranges::count(stated, "client.retry", &Override::name) == 0)
    std::erase_if(stated, sets_the_error_policy);
  std::erase_if(stated, [&owner](const Override& setting) {
    const Value* workload = owner.find("workload");
    return setting.section == "workload" &&
           (workload == nullptr || workload->find("count") == nullptr);
  });
  return stated;
}

// The applications that read a topic. A relay has no Kafka settings.
std::vector<Value*> listeners_in(Value& root) {
  std::vector<Value*> listeners;
  const auto applications = std::ranges::find(root.items, "applications", &Value::key);
  if (applications == root.items.end()) return listeners;
  for (Value& application : applications->items) {
    if (application.find("topic") != nullptr) listeners.push_back(&application);
  }
  return listeners;
}

// What the other applications' handlers state about the database, Redis, the gateway and the like.
std::vector<Override> shared_settings_in(const Value& root) {
  std::vector<Override> shared;
  const Value* applications = root.find("applications");
  if (applications == nullptr) return shared;
  for (const Value& application : applications->items) {
    for (Override& setting : stated_in(application)) {
      if (!is_a_section_of_each_application(setting.section)) shared.push_back(std::move(setting));
    }
  }
  return shared;
}

// A default at the top level would hide what an application's handler states, and is removed if the
// first handler states that setting. So each application is given the value that applies to it.
void settle_defaults_of(Value& application, std::span<const Override> defaults) {
  const std::vector<Override> stated = stated_in(application);
  for (const Override& setting : stated) {
    const bool matters = setting.name() == "client.retry" ||
                         std::ranges::count(defaults, setting.name(), &Override::name) > 0;
    if (matters && is_a_section_of_each_application(setting.section) &&
        value_in(application, setting) == nullptr)
      apply(setting, application);
  }
  for (const Override& setting : defaults) {
    if (is_a_section_of_each_application(setting.section) &&
        value_in(application, setting) == nullptr &&
        !(has_retry_topics(application) && sets_the_error_policy(setting)))
      apply(setting, application);
  }
}

}  // namespace

bool is_a_section_of_each_application(std::string_view section) {
  return section == "client" || section == "consumer" || section == "producer";
}

bool is_of_the_error_policy(std::string_view key) {
  return key == "max_attempts" || key == "on_exhausted" || key.starts_with("backoff");
}

std::vector<Override> settings_stated_by(const Strategy& strategy) {
  std::vector<Override> all;
  if (!strategy.lua) return all;
  const auto file = std::make_shared<const std::string>(*strategy.lua);
  for (const StatedSetting& stated : strategy.program->settings) {
    const Place place{file, stated.line};
    const bool is_a_section = stated.kind == StatedSetting::Kind::table &&
                              std::ranges::count(settings(), stated.key, &Setting::section) > 0;
    if (!is_a_section) {
      add_stated(stated.key, stated, place, all);
      continue;
    }
    for (const StatedSetting& item : stated.items)
      add_stated(stated.key + "." + item.key, item, place, all);
  }
  return all;
}

Value with_overrides(Value root, std::span<const Override> overrides) {
  std::vector<Override> defaults;
  for (const Override& change : overrides) {
    apply(change, root);
    std::erase_if(defaults, [&change](const Override& old) { return old.name() == change.name(); });
    if (change.is_default) defaults.push_back(change);
  }
  if (!defaults.empty()) {
    for (Value* application : listeners_in(root)) settle_defaults_of(*application, defaults);
  }

  const auto is_a_default = [&defaults](const Override& setting) {
    return std::ranges::count(defaults, setting.name(), &Override::name) > 0;
  };
  for (const Override& setting : stated_in(root)) {
    const Value* given = value_in(root, setting);
    if (given != nullptr &&
        (is_a_default(setting) || (setting.value.overrides && !given->overrides)))
      erase_from(root, setting);
  }
  for (const Override& setting : shared_settings_in(root)) {
    if (value_in(root, setting) != nullptr && is_a_default(setting)) erase_from(root, setting);
  }
  return root;
}

FilledScenario with_stated_settings(Value root) {
  for (Value* application : listeners_in(root)) {
    for (const Override& setting : stated_in(*application)) {
      const bool is_given =
          value_in(*application, setting) != nullptr || value_in(root, setting) != nullptr;
      if (is_a_section_of_each_application(setting.section) && !is_given)
        apply(setting, *application);
    }
  }

  std::vector<Override> stated = stated_in(root);
  std::ranges::move(shared_settings_in(root), std::back_inserter(stated));
  std::erase_if(stated,
                [&root](const Override& setting) { return value_in(root, setting) != nullptr; });
  FilledScenario filled{root, std::move(root)};
  for (const Override& setting : stated) {
    const Value* other = value_in(filled.for_the_first_application, setting);
    if (other != nullptr && to_json(*other) != to_json(setting.value)) {
      setting.value.refuse(
          fmt::format("{} states another value, and the applications share this setting; give it "
                      "in the scenario",
                      *other->place.source));
    }
    apply(setting, filled.for_the_first_application);
    if (!is_a_section_of_each_application(setting.section)) apply(setting, filled.for_the_pipeline);
  }
  return filled;
}

}  // namespace idemsim::harness
