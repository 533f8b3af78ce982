#include "harness/format/scenario/scenario_writer.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/operation_errors.hpp"
#include "strategies/catalogue/payload.hpp"

namespace idemsim::harness {
namespace {

using Kind = Value::Kind;

Value text(std::string_view words) { return {Kind::string, std::string(words)}; }
Value text(Duration duration) { return text(format_duration(duration)); }
Value truth() { return {Kind::boolean, "true"}; }
template <class Number>
Value number(Number value) {
  return {Kind::number, std::to_string(static_cast<std::int64_t>(value))};
}

template <class Range>
Value list_of(const Range& words) {
  Value list{Kind::array};
  for (const auto& word : words) list.items.push_back(text(word));
  return list;
}

// Replaces the member, or adds it at the end.
Value& put(Value& object, std::string_view key, Value value) {
  value.key = key;
  const auto found = std::ranges::find(object.items, key, &Value::key);
  return found != object.items.end() ? *found = std::move(value)
                                     : object.items.emplace_back(std::move(value));
}

Value& section(Value& root, std::string_view key) {
  const auto found = std::ranges::find(root.items, key, &Value::key);
  return found != root.items.end() ? *found : put(root, key, {Kind::object});
}

void remove(Value& object, std::span<const std::string_view> keys) {
  std::erase_if(object.items,
                [keys](const Value& member) { return std::ranges::count(keys, member.key) > 0; });
}

Value value_of(const sim::Latency& latency) {
  if (latency.low() == latency.high()) return text(latency.low());
  Value value{Kind::object};
  put(value, latency.has_long_tail() ? "median" : "min", text(latency.low()));
  put(value, latency.has_long_tail() ? "p99" : "max", text(latency.high()));
  return value;
}

Value value_of(const Scenario& scenario, const Trigger& trigger) {
  Value when{Kind::object};
  put(when, name_of(trigger.phase), text(name_of(trigger.operation)));
  if (trigger.consumer) put(when, "consumer", text(scenario.consumers[index(*trigger.consumer)]));
  if (trigger.order) put(when, "order", text(scenario.workload[*trigger.order].id));
  if (trigger.nth != 1) put(when, "nth", number(trigger.nth));
  if (trigger.times != 1U)
    put(when, "times", trigger.times ? number(*trigger.times) : text("always"));
  return when;
}

// The value of one of the step's keys. Empty if it is the key's default, which need not be written.
std::optional<Value> argument(const Scenario& scenario, const Step& step, StepKey key) {
  switch (key) {
    case StepKey::none:
      break;
    case StepKey::duration:
      return text(step.duration);
    case StepKey::service:
      return text(name_of(step.service));
    case StepKey::from:
      return list_of(names_of(step.from));
    case StepKey::latency:
      return value_of(*step.latency);
    case StepKey::mode:
      return text(name_of(step.mode));
    case StepKey::halt:
      return text(name_of(step.halt));
    case StepKey::broker:
      return number(step.broker);
    case StepKey::every:
      return text(step.every);
    case StepKey::grace:
      return text(step.grace);
    case StepKey::consumer:
      if (step.consumer) return text(scenario.consumers[index(*step.consumer)]);
      break;
    case StepKey::order:
      if (step.order) return text(scenario.workload[*step.order].id);
      break;
    case StepKey::last:
      if (step.last) return text(*step.last);
      break;
    case StepKey::new_event_id:
      if (step.new_event_id) return truth();
      break;
    case StepKey::timeout_wins:
      if (step.timeout_wins) return truth();
      break;
    case StepKey::restart_after:
      if (step.restart_after == Step().restart_after) break;
      return step.restart_after ? text(*step.restart_after) : text("never");
    case StepKey::to:
      if (step.to == Offset{0}) break;
      return step.to == Offset{std::numeric_limits<std::int64_t>::max()} ? text("end")
                                                                         : number(step.to);
    case StepKey::error:
      if (step.error != default_error(step.when->operation)) return text(error_name(step));
      break;
  }
  return std::nullopt;
}

Value value_of(const Scenario& scenario, const Step& step) {
  Value value{Kind::object};
  step.when ? put(value, "when", value_of(scenario, *step.when))
            : put(value, "at", text(step.at.time_since_epoch()));
  put(value, "do", text(name_of(step.action)));
  if (step.wait > Duration::zero()) put(value, "wait", text(step.wait));
  for (const StepKey key : info_of(step.action).keys) {
    if (auto given = argument(scenario, step, key))
      put(value, step_key_names.at(index(key)), std::move(*given));
  }
  return value;
}

Value value_of(const Row& fields) {
  Value object{Kind::object};
  for (const auto& [name, field] : fields.fields()) {
    const std::optional<std::string_view> string = strategies::string_in_field(field);
    const Kind other = field == "true" || field == "false" ? Kind::boolean : Kind::number;
    put(object, name, string ? text(*string) : Value{other, field});
  }
  return object;
}

Value value_of(const Payment& payment) {
  Value order{Kind::object};
  put(order, "id", text(payment.id));
  if (payment.order_id != payment.id) put(order, "order_id", text(payment.order_id));
  if (payment.event_id != default_event_id(payment.id))
    put(order, "event_id", text(payment.event_id));
  put(order, "amount", number(payment.amount));
  if (payment.partition) put(order, "partition", number(*payment.partition));
  put(order, "at", text(payment.at.time_since_epoch()));
  if (payment.malformed) put(order, "malformed", truth());
  if (payment.declined) put(order, "declined", truth());
  if (payment.duplicated) put(order, "duplicated", truth());
  if (!payment.key.empty()) put(order, "key", text(payment.key));
  if (!payment.type.empty()) put(order, "type", text(payment.type));
  if (!payment.value.fields().empty()) put(order, "value", value_of(payment.value));
  if (!payment.headers.fields().empty()) put(order, "headers", value_of(payment.headers));
  return order;
}

// Shrinking changes only the count of a numbered workload, so the rest stays as it was written.
Value value_of(const Workload& workload, Value as_written) {
  if (workload.listed.empty()) {
    put(as_written, "count", number(workload.count));
    return as_written;
  }
  Value value{Kind::object};
  Value& orders = put(value, "orders", {Kind::array});
  for (const Payment& payment : workload.listed) orders.items.push_back(value_of(payment));
  return value;
}

// Lists of objects get a line for each.
std::string laid_out(const Value& value) {
  const bool list =
      value.kind == Kind::array && !value.items.empty() && value.items.front().kind == Kind::object;
  if (list) {
    std::vector<std::string> lines;
    lines.reserve(value.items.size());
    for (const Value& item : value.items) lines.push_back(to_json(item));
    return fmt::format("[\n    {}\n  ]", fmt::join(lines, ",\n    "));
  }
  const Value* orders = value.find("orders");
  return orders != nullptr ? fmt::format(R"({{"orders": {}}})", laid_out(*orders)) : to_json(value);
}

}  // namespace

std::string write_step(const Scenario& scenario, const Step& step) {
  return to_json(value_of(scenario, step));
}

std::string write_scenario(const ScenarioFile& file, std::span<const Override> overrides,
                           const Scenario& scenario, const RunResult* expected) {
  Value settings = with_overrides(file.root(), overrides);
  // With --set client.kind, another client's settings only get a warning. In a file they are
  // errors.
  if (settings.find("client") != nullptr) {
    remove(section(settings, "client"), keys_foreign_to(scenario.kafka.client.kind));
  }

  if (scenario.kafka.consumer.protocol == kafka::GroupProtocol::consumer) {
    remove(section(settings, "consumer"), keys_of_the_classic_protocol());
  }

  // A configuration file may have asked for these two, although they could not apply.
  const Value* retry =
      settings.find("client") != nullptr ? settings.find("client")->find("retry") : nullptr;
  if (retry != nullptr && retry->text == "topics" &&
      scenario.kafka.client.retry != kafka::Retry::topics)
    remove(section(settings, "client"), spellings("retry"));
  if (settings.find("producer") != nullptr && !scenario.kafka.producer.transactional)
    remove(section(settings, "producer"), spellings("transactional.id"));

  Value root{Kind::object};
  put(root, "format", number(1));
  put(root, "name", text(scenario.name));
  put(root, "description", text(scenario.description));
  put(root, "seed", number(scenario.seed));
  put(root, "strategy",
      settings.find("strategy") != nullptr ? *settings.find("strategy") : text("none"));
  put(root, "charge", text(name_of(scenario.charge)));
  Value workload = value_of(scenario.workload, section(settings, "workload"));
  remove(settings, spellings("workload", "script", "expect", "$schema"));
  for (const Value& member : settings.items) {
    if (root.find(member.key) == nullptr) root.items.push_back(member);
  }
  put(section(root, "topic"), "partitions", number(scenario.kafka.partitions));
  put(section(root, "group"), "members",
      list_of(std::span(scenario.consumers).first(scenario.members)));
  for (const Application& application : scenario.applications)
    put(section(section(root, "applications"), application.name), "members",
        list_of(application.members));
  put(root, "workload", std::move(workload));
  Value& script = put(root, "script", {Kind::array});
  for (const Step& step : scenario.script) script.items.push_back(value_of(scenario, step));
  if (expected != nullptr && scenario.strategy.can_be_written()) {
    put(section(root, "expect"), own_strategy(root), list_of(names_of(expected->violations())));
  }

  std::vector<std::string> members;
  members.reserve(root.items.size());
  for (const Value& member : root.items) {
    members.push_back(fmt::format("{}: {}", to_json(text(member.key)), laid_out(member)));
  }
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

}  // namespace idemsim::harness
