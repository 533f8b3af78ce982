#include "reports/data/schema.hpp"

#include <fmt/core.h>

#include "harness/format/settings/settings.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/operation_errors.hpp"
#include "reports/data/json_parts.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::reports {
namespace {

using harness::names;
using Type = harness::Shape::Type;

Json typed(const char* type) { return Json{{"type", type}}; }
Json defined(std::string_view name) {
  return Json{{"$ref", fmt::format("#/definitions/{}", name)}};
}
Json either(const std::vector<Json>& choices) { return Json{{"anyOf", choices}}; }
Json list_of(const Json& item) { return Json{{"type", "array"}, {"items", item}}; }
Json words(const std::vector<std::string_view>& choices) { return Json{{"enum", choices}}; }
template <class Enum>
Json one_of() {
  return Json{{"enum", names<Enum>}};
}

Json object(const Json& members, const std::vector<std::string_view>& required = {}) {
  Json schema{{"type", "object"}, {"properties", members}, {"additionalProperties", false}};
  if (!required.empty()) schema["required"] = required;
  return schema;
}

Json strategy() {
  Json options = Json::object();
  std::vector<std::string_view> built_in;
  for (const strategies::BuiltIn& each : strategies::catalogue()) {
    built_in.push_back(each.name);
    for (const std::string_view option : each.options)
      options[std::string(option)] = defined("duration");
  }
  options.update({{"name", words(built_in)},
                  {"key", one_of<strategies::KeyKind>()},
                  {"pitfall", one_of<strategies::Pitfall>()},
                  {"gateway_key", typed("boolean")}});
  const Json source = either({typed("string"), list_of(typed("string"))});
  for (const Embedded& pattern : strategies::lua::patterns()) built_in.push_back(pattern.name);
  return either({words(built_in),
                 {{"type", "string"}, {"pattern", "\\.lua$"}},
                 object(options, {"name"}),
                 object({{"name", defined("name")}, {"lua", source}}, {"name", "lua"})});
}

Json step() {
  const Json counting{{"nth", typed("integer")},
                      {"times", either({typed("integer"), words({"always"})})}};
  Json when{{"before", one_of<Operation>()},
            {"after", one_of<Operation>()},
            {"consumer", defined("name")},
            {"order", defined("name")}};
  when.update(counting);
  Json members{{"do", one_of<harness::Action>()},
               {"at", defined("duration")},
               {"when", object(when)},
               {"wait", defined("duration")}};
  for (std::size_t action = 0; action < harness::action_count; ++action) {
    for (const std::string_view key : harness::keys_of(static_cast<harness::Action>(action)))
      members[std::string(key)] = defined("duration");
  }
  members.update(counting);
  members.update({{"consumer", defined("name")},
                  {"order", defined("name")},
                  {"error", either({one_of<ErrorKind>(), one_of<kafka::ErrorCode>()})},
                  {"restart_after", either({defined("duration"), words({"never"})})},
                  {"from", either({one_of<Service>(), list_of(one_of<Service>())})},
                  {"service", one_of<Service>()},
                  {"mode", one_of<sim::Outage>()},
                  {"latency", defined("latency")},
                  {"halt", one_of<redis::Halt>()},
                  {"broker", typed("integer")},
                  {"to", either({typed("integer"), words({"start", "earliest", "end", "latest"})})},
                  {"new_event_id", typed("boolean")},
                  {"timeout_wins", typed("boolean")}});
  return object(members, {"do"});
}

Json expect() {
  const Json violations = list_of(one_of<Violation>());
  Json counts{{"total", typed("integer")}};
  for (const std::string_view fate : names<harness::Fate>)
    counts[std::string(fate)] = typed("integer");
  return either({{{"type", "object"}, {"additionalProperties", violations}},
                 list_of(object({{"strategy", defined("strategy")},
                                 {"set", typed("object")},
                                 {"verdict", one_of<Verdict>()},
                                 {"violations", violations},
                                 {"orders", object(counts)}}))});
}

Json map_of(const Json& value) { return Json{{"type", "object"}, {"additionalProperties", value}}; }

Json application() {
  Json members{{"strategy", defined("strategy")},
               {"members", either({typed("string"), list_of(defined("name"))})}};
  for (const char* key : {"topic", "table", "group"}) members[key] = defined("name");
  for (const char* key : {"client", "consumer", "producer"})
    members[key] = {{"$ref", fmt::format("#/properties/{}", key)}};
  return object(members, {"strategy"});
}

Json structured(std::string_view name) {
  if (name == "applications") return map_of(application());
  if (name == "effects")
    return map_of(either(
        {one_of<Times>(), object({{"times", one_of<Times>()}, {"topic", defined("name")}})}));
  if (name == "topics") {
    const Json topic =
        object({{"name", defined("name")}, {"partitions", typed("integer")}}, {"name"});
    return either({typed("string"), list_of(either({defined("name"), topic}))});
  }
  if (name == "strategy") return either(std::vector(1, defined("strategy")));
  if (name == "script") return list_of(step());
  if (name == "expect") return expect();
  if (name == "service.cases") {
    const Json fault =
        object({{"fault", typed("string")}, {"for", defined("duration")}}, {"fault", "for"});
    return list_of(
        object({{"harm", typed("string")}, {"world", typed("string")}, {"faults", list_of(fault)}},
               {"harm", "world", "faults"}));
  }
  if (name == "workload.surges") {
    return list_of(object(
        {{"at", defined("duration")}, {"for", defined("duration")}, {"rate", typed("number")}},
        {"at", "for", "rate"}));
  }
  Json order{
      {"amount", typed("integer")}, {"partition", typed("integer")}, {"at", defined("duration")}};
  for (const char* key : {"id", "order_id", "event_id", "key", "type"})
    order[key] = defined("name");
  for (const char* key : {"malformed", "declined", "duplicated"}) order[key] = typed("boolean");
  for (const char* key : {"value", "headers"})
    order[key] = map_of(either({typed("string"), typed("number"), typed("boolean")}));
  return list_of(object(order, {"id"}));
}

// A $ref stands inside an anyOf, because its neighbours, such as a description, would be ignored.
Json shape_of(const harness::Setting& setting) {
  const auto& [type, choices] = setting.shape;
  if (type == Type::structured) return structured(setting.name);
  std::vector<Json> allowed;
  if (type == Type::text || type == Type::list) allowed.push_back(typed("string"));
  if (type == Type::list) allowed.push_back(list_of(defined("name")));
  if (type == Type::flag) allowed.push_back(typed("boolean"));
  if (type == Type::count || type == Type::milliseconds) allowed.push_back(typed("integer"));
  if (type == Type::real) allowed.push_back(typed("number"));
  if (type == Type::duration || type == Type::milliseconds) allowed.push_back(defined("duration"));
  if (type == Type::latency) allowed.push_back(defined("latency"));
  if (type == Type::count_or_text) allowed.push_back(defined("name"));
  // Kafka's own spelling has an underscore.
  if (setting.name == "consumer.isolation.level")
    allowed.push_back(words({"read_uncommitted", "read_committed"}));
  if (!choices.empty()) allowed.push_back(words({choices.begin(), choices.end()}));
  return allowed.size() == 1 && !allowed.front().contains("$ref") ? allowed.front()
                                                                  : either(allowed);
}

}  // namespace

std::string scenario_schema() {
  Json members = Json::object();
  for (const harness::Setting& setting : harness::settings()) {
    Json shape = shape_of(setting);
    shape["description"] = fmt::format("{}. Default: {}", setting.meaning, setting.default_value);
    Json* home = &members;
    if (const std::string section(setting.section()); !section.empty()) {
      if (!members.contains(section)) members[section] = object(Json::object());
      home = &members[section]["properties"];
    }
    (*home)[std::string(setting.key())] = std::move(shape);
  }

  const Json duration = defined("duration");
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "An idemsim scenario"},
              {"allowComments", true}};
  schema.update(object(members, {"workload"}));
  schema["definitions"] = {
      {"duration",
       {{"type", "string"},
        {"pattern", "^(0|( *[0-9]+(\\.[0-9]+)? *(us|ms|s|m|h|d))+ *)$"},
        {"examples", {"200ms", "45s", "10m", "24h", "7d"}}}},
      {"name", either({typed("string"), typed("integer")})},
      {"latency", either({duration, object({{"min", duration}, {"max", duration}}, {"min", "max"}),
                          object({{"median", duration}, {"p99", duration}}, {"median", "p99"})})},
      {"strategy", strategy()}};
  return finished(schema);
}

}  // namespace idemsim::reports
