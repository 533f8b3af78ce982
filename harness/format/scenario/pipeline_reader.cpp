// Reads a scenario's "topics", "applications" and "effects".
#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/settings/overrides.hpp"
#include "harness/format/settings/settings.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

void refuse_more_than(std::size_t limit, std::size_t count, const Value& list) {
  if (count > limit)
    list.refuse(fmt::format("there are more than the limit of {} {}", limit, list.key));
}

void read_topics(const Value& list, Scenario& scenario) {
  const std::vector<Value> items = read_list(list);
  refuse_more_than(limits::topics, items.size(), list);
  for (const Value& item : items) {
    const bool is_object = item.kind == Value::Kind::object;
    if (is_object) require_keys(item, spellings("name", "partitions"));
    Topic topic{read_name(is_object ? required(item, "name") : item)};
    if (const Value* partitions = item.find("partitions"))
      topic.partitions = static_cast<int>(read_integer(*partitions, 1, limits::partitions));
    if (topic.name == scenario.kafka.topic ||
        std::ranges::count(scenario.topics, topic.name, &Topic::name) > 0)
      item.refuse(fmt::format("there is already a topic \"{}\"", topic.name));
    scenario.topics.push_back(std::move(topic));
  }
}

// An application starts from the scenario's own client, consumer and producer settings.
kafka::Settings kafka_settings_of(const Value& application, const Value& root,
                                  std::vector<std::string>& warnings) {
  Value merged{.kind = Value::Kind::object, .place = application.place};
  for (const Value& section : root.items) {
    if (section.key == "broker" || is_a_section_of_each_application(section.key))
      merged.items.push_back(section);
  }
  const Value* client = application.find("client");
  const Value* retry = client != nullptr ? client->find("retry") : nullptr;
  for (Value& section : merged.items) {
    // Retry topics have an error policy of their own.
    if (section.key == "client" && retry != nullptr && is_word(*retry, "topics")) {
      std::erase_if(section.items,
                    [](const Value& setting) { return is_of_the_error_policy(setting.key); });
    }
    for (Value& setting : section.items) setting.overrides = false;
  }
  for (const Value& section : application.items) {
    if (!is_a_section_of_each_application(section.key)) continue;
    require_object(section);
    for (Value setting : section.items) {
      setting.overrides = true;
      apply({section.key, std::move(setting)}, merged);
    }
  }

  Scenario own;
  std::vector<std::string> raised;
  read_settings(merged, own);
  check_kafka_settings(merged, own, raised);
  // A setting that it only inherits may well be meant for the first application alone.
  std::ranges::copy_if(
      raised, std::back_inserter(warnings), [&application](const std::string& warning) {
        return warning.find("applications." + application.key + ".") != std::string::npos;
      });
  return own.kafka;
}

// By default a service has as many consumers as the first one, and a relay has one.
void read_members_of(const Value& value, Application& application, Scenario& scenario) {
  const Value* members = value.find("members");
  if (members != nullptr) {
    for (const Value& member : read_list(*members))
      application.members.push_back(read_name(member));
  } else if (!application.table.empty()) {
    application.members.push_back(application.name);
  } else {
    for (std::size_t member = 0; member < scenario.members; ++member)
      application.members.push_back(application.name + "-" + scenario.consumers[member]);
  }
  const Value& place = members != nullptr ? *members : value;
  if (application.members.empty()) place.refuse("an application needs at least one member");
  if (!application.table.empty() && application.members.size() > 1)
    place.refuse("a relay has one member");
  for (const std::string& name : application.members) {
    if (std::ranges::count(scenario.consumers, name) > 0)
      place.refuse(
          fmt::format("there is already a consumer \"{}\"; give this member another name", name));
    if (scenario.consumers.size() >= limits::consumers)
      place.refuse(fmt::format("more than the limit of {} consumers", limits::consumers));
    scenario.consumers.push_back(name);
  }
}

void read_source(const Value& value, const Value& root, const Scenario& scenario,
                 Application& application, std::vector<std::string>& warnings) {
  const Value* table = value.find("table");
  if ((table == nullptr) == (value.find("topic") == nullptr))
    value.refuse(R"(give either "topic" or "table")");
  if (table != nullptr) {
    require_keys(value, spellings("strategy", "table", "members"));
    application.table = read_name(*table);
    if (application.table == scenario.strategy.program->relay_table ||
        std::ranges::count(scenario.applications, application.table, &Application::table) > 0)
      table->refuse("another relay already reads this table");
    return;
  }
  application.kafka = kafka_settings_of(value, root, warnings);
  application.kafka.topic = read_name(required(value, "topic"));
  const Value* group = value.find("group");
  application.kafka.group = group != nullptr ? read_name(*group) : application.name;
  const auto has_this_group = [&application](const Application& other) {
    return other.table.empty() && other.kafka.group == application.kafka.group;
  };
  if (scenario.kafka.group == application.kafka.group ||
      std::ranges::any_of(scenario.applications, has_this_group))
    (group != nullptr ? *group : value)
        .refuse("another application is in this group; each needs a group of its own");
}

void read_application(const Value& value, const Value& root, Scenario& scenario,
                      std::vector<std::string>& warnings) {
  require_keys(value, spellings("strategy", "topic", "table", "group", "members", "client",
                                "consumer", "producer"));
  if (value.key.empty() || value.key.size() > limits::name_bytes / 2 ||
      value.key.find('.') != std::string::npos)
    value.refuse("an application needs a short name without a dot");
  Application application{.name = value.key,
                          .strategy = read_strategy(required(value, "strategy"), scenario)};
  if (application.strategy.has_relay())
    required(value, "strategy")
        .refuse("only the first application can have a strategy with a relay of its own");
  read_source(value, root, scenario, application, warnings);
  read_members_of(value, application, scenario);
  const kafka::ClientSettings& client = application.kafka.client;
  if (std::ssize(application.members) * client.concurrency * client.workers > limits::threads)
    value.refuse(
        fmt::format("this has more than the limit of {} handler threads", limits::threads));
  scenario.applications.push_back(std::move(application));
}

// The topics that the scenario lists, and those that its error policies create.
std::vector<std::string> topics_in(const Scenario& scenario) {
  std::vector<std::string> names{scenario.kafka.topic};
  for (const Topic& topic : scenario.topics) names.push_back(topic.name);
  for (std::uint32_t application = 0; application <= scenario.applications.size(); ++application) {
    const kafka::Settings& settings = scenario.kafka_of(application);
    if (settings.client.on_exhausted == kafka::OnExhausted::dead_letter)
      names.push_back(settings.dead_letter_topic());
  }
  return names;
}

void require_topic(const Value& name, const Scenario& scenario) {
  const std::vector<std::string> names = topics_in(scenario);
  if (std::ranges::count(names, read_name(name)) > 0) return;
  name.refuse(
      unknown("topic", name.text, std::vector<std::string_view>(names.begin(), names.end())) +
      R"( (list a new one in "topics"))");
}

void read_effect(const Value& value, Scenario& scenario) {
  const bool is_object = value.kind == Value::Kind::object;
  if (is_object) require_keys(value, spellings("times", "topic"));
  ExpectedEffect effect{value.key};
  if (const Value* times = is_object ? value.find("times") : &value)
    effect.times = read_enum<Times>(*times, "value");
  if (const Value* topic = value.find("topic")) {
    require_topic(*topic, scenario);
    effect.topic = topic->text;
  } else if (std::ranges::count(scenario.topics, effect.name, &Topic::name) > 0) {
    effect.topic = effect.name;
  }
  if (!effect.topic.empty() &&
      std::ranges::count(scenario.effects, effect.topic, &ExpectedEffect::topic) > 0)
    value.refuse("another effect already counts the records of this topic");
  scenario.effects.push_back(std::move(effect));
}

}  // namespace

void read_pipeline(const Value& root, Scenario& scenario, std::vector<std::string>& warnings) {
  if (const Value* topics = root.find("topics")) read_topics(*topics, scenario);
  if (const Value* applications = root.find("applications")) {
    require_object(*applications);
    refuse_more_than(limits::applications - 1, applications->items.size(), *applications);
    for (const Value& application : applications->items)
      read_application(application, root, scenario, warnings);
    for (const Value& application : applications->items) {
      if (const Value* topic = application.find("topic")) require_topic(*topic, scenario);
    }
  }
  if (const Value* effects = root.find("effects")) {
    require_object(*effects);
    refuse_more_than(limits::effects, effects->items.size(), *effects);
    for (const Value& effect : effects->items) read_effect(effect, scenario);
  }
  try {
    pipeline_of(scenario);
  } catch (const InputError& error) {
    (root.find("client") != nullptr ? *root.find("client") : root).refuse(error.what());
  }
}

}  // namespace idemsim::harness
