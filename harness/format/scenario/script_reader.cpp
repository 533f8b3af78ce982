#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/operation_errors.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

template <class Error>
std::uint8_t read_error(const Value* value, const std::vector<Error>& errors) {
  const std::size_t choice = value == nullptr ? 0 : read_choice(*value, "error", names_of(errors));
  return static_cast<std::uint8_t>(errors[choice]);
}

class ScriptReader {
 public:
  explicit ScriptReader(Scenario& scenario) : scenario_(scenario) {}

  void add_started_consumer(const Value& step) {
    const Value* action = step.find("do");
    const Value* consumer = step.find("consumer");
    // Any strategy may be tried against a script that names the relay.
    const Value* when = step.find("when");
    for (const Value* named : {consumer, when != nullptr ? when->find("consumer") : nullptr}) {
      if (named != nullptr && named->text == "relay") add_relay(scenario_);
    }
    if (action == nullptr || consumer == nullptr || !is_word(*action, "start")) return;
    std::string name = read_name(*consumer);
    if (std::ranges::count(scenario_.consumers, name) > 0) return;
    if (scenario_.consumers.size() >= limits::consumers) {
      consumer->refuse(fmt::format("more than the limit of {} consumers", limits::consumers));
    }
    scenario_.consumers.push_back(std::move(name));
  }

  Step read_step(const Value& value) const {
    require_keys(value, spellings("at", "when", "do", "nth", "times", "wait", "consumer", "for",
                                  "error", "restart_after", "from", "service", "mode", "latency",
                                  "last", "to", "order", "new_event_id", "broker", "halt", "every",
                                  "grace", "timeout_wins"));
    const Value& action = required(value, "do");

    Step step{.action = read_enum<Action>(action, "action"), .line = value.place.line};
    refuse_foreign_keys(value, step.action);

    const Value* when = value.find("when");
    const Value* at = value.find("at");
    if ((when == nullptr) == (at == nullptr)) value.refuse(R"(give either "at" or "when")");
    if (when != nullptr) {
      step.when = read_trigger(*when, value);
    } else if (is_about_the_call(step.action)) {
      at->refuse(
          fmt::format(R"("{}" happens to a call, so it needs "when")", name_of(step.action)));
    } else {
      step.at = Time(read_duration(*at));
    }
    if (const Value* wait = value.find("wait")) step.wait = read_duration(*wait);
    read_arguments(value, step);
    if (step.action == Action::race) check_race(value, step);
    return step;
  }

 private:
  static void check_race(const Value& value, const Step& step) {
    if (step.when->phase != sim::Phase::before || !is_handler_operation(step.when->operation)) {
      required(value, "when")
          .refuse(R"("race" holds back a request of the handler, as in {"before": "db-insert"})");
    }
    if (step.duration > longest_race)
      required(value, "for").refuse(R"(a race lasts at most 1s; for longer, use "pause")");
  }

  static void refuse_foreign_keys(const Value& step, Action action) {
    std::vector<std::string_view> keys = keys_of(action);
    if (!is_about_the_call(action)) keys.emplace_back("wait");
    for (const Value& member : step.items) {
      const std::string& key = member.key;
      if (key == "at" || key == "when" || key == "do" || std::ranges::count(keys, key) > 0)
        continue;
      if (key == "nth" || key == "times") {
        if (step.find("when") != nullptr) continue;
        member.refuse(R"(this counts calls, so it needs "when")");
      }
      const bool filter = key == "consumer" || key == "order";
      member.refuse(fmt::format(R"("{}" takes no "{}"{})", name_of(action), key,
                                filter ? R"(; to choose the call, put it inside "when")"
                                : keys.empty()
                                    ? ""
                                    : fmt::format("; it takes: {}", fmt::join(keys, ", "))));
    }
  }

  Trigger read_trigger(const Value& when, const Value& step) const {
    require_keys(when, spellings("before", "after", "consumer", "order", "nth", "times"));
    const Value* before = when.find("before");
    const Value* after = when.find("after");
    if ((before == nullptr) == (after == nullptr))
      when.refuse(R"(give either "before" or "after")");
    Trigger trigger{before != nullptr ? sim::Phase::before : sim::Phase::after,
                    read_enum<Operation>(before != nullptr ? *before : *after, "operation")};

    if (const Value* consumer = when.find("consumer")) {
      if (info_of(trigger.operation).caller == Caller::producer)
        consumer->refuse("the producer makes this call, not a consumer");
      trigger.consumer = read_consumer(*consumer);
    }
    if (const Value* order = when.find("order")) {
      if (!info_of(trigger.operation).about_orders) order->refuse("this call is about no order");
      trigger.order = read_order(*order);
    }
    const auto inside_or_beside = [&](std::string_view key) {
      if (when.find(key) != nullptr && step.find(key) != nullptr) {
        step.find(key)->refuse(R"(this is also given inside "when")");
      }
      return when.find(key) != nullptr ? when.find(key) : step.find(key);
    };
    if (const Value* nth = inside_or_beside("nth")) trigger.nth = read_count(*nth);
    if (const Value* times = inside_or_beside("times")) {
      trigger.times = read_count_or(*times, "always");
    }
    return trigger;
  }

  void read_arguments(const Value& value, Step& step) const {
    const ActionInfo& action = info_of(step.action);
    const Trigger* call = step.when ? &*step.when : nullptr;
    // The triggering call stands in for a missing consumer, order or service, if it has one.
    const bool has_caller = call != nullptr && info_of(call->operation).caller != Caller::producer;
    const bool has_order = call != nullptr && info_of(call->operation).about_orders;
    const auto required_unless = [&value](bool optional, std::string_view key) {
      return optional ? value.find(key) : &required(value, key);
    };
    if (action.takes(StepKey::duration)) step.duration = read_duration(required(value, "for"), 1us);
    if (action.takes(StepKey::latency)) step.latency = read_latency(required(value, "latency"));
    if (const Value* name =
            required_unless(!action.takes(StepKey::consumer) || has_caller, "consumer")) {
      step.consumer = read_consumer(*name);
    }
    if (const Value* order = required_unless(!action.takes(StepKey::order) || has_order, "order")) {
      step.order = read_order(*order);
    }
    if (action.takes(StepKey::service)) {
      const Value* service = required_unless(call != nullptr, "service");
      step.service = service != nullptr ? read_enum<Service>(*service, "service")
                                        : service_of(step.when->operation, scenario_.charge);
      if (!action.services.contains(step.service)) value.refuse(action.other_services);
    }
    if (action.takes(StepKey::from)) {
      for (const Value& service : read_list(required(value, "from"))) {
        step.from.push_back(read_enum<Service>(service, "service"));
      }
      if (step.from.empty()) required(value, "from").refuse("expected at least one service");
    }
    if (action.takes(StepKey::error)) {
      const Operation failing = step.when->operation;
      step.error = is_handler_operation(failing)
                       ? read_error(value.find("error"), handler_errors(failing))
                       : read_error(value.find("error"), kafka_errors(failing));
    }
    if (const Value* restart = value.find("restart_after")) {
      step.restart_after = is_word(*restart, "never") ? Timeout() : read_duration(*restart);
    }
    if (const Value* mode = value.find("mode")) step.mode = read_enum<sim::Outage>(*mode, "mode");
    if (step.action == Action::deploy && !step.restart_after) {
      required(value, "restart_after")
          .refuse("a deploy restarts every consumer, so this must be a duration");
    }
    if (const Value* halt = value.find("halt")) step.halt = read_enum<redis::Halt>(*halt, "value");
    if (const Value* every = value.find("every")) step.every = read_duration(*every, 1us);
    if (const Value* grace = value.find("grace")) step.grace = read_duration(*grace);
    if (const Value* broker = value.find("broker")) {
      step.broker =
          static_cast<std::uint32_t>(read_integer(*broker, 0, scenario_.kafka.broker.count - 1));
    }
    if (const Value* last = required_unless(!action.required_keys.contains(StepKey::last), "last"))
      step.last = read_duration(*last, 1us);
    if (const Value* fresh = value.find("new_event_id")) step.new_event_id = read_bool(*fresh);
    if (const Value* wins = value.find("timeout_wins")) step.timeout_wins = read_bool(*wins);
    if (const Value* to = value.find("to");
        to != nullptr && !is_word(*to, "start") && !is_word(*to, "earliest")) {
      const auto offset = is_word(*to, "latest") ? std::nullopt : read_count_or(*to, "end", 0);
      step.to = Offset{offset ? *offset : std::numeric_limits<std::int64_t>::max()};
    }
  }

  ConsumerId read_consumer(const Value& value) const {
    const std::vector<std::string>& known = scenario_.consumers;
    const auto found = std::ranges::find(known, read_name(value));
    if (found == known.end()) {
      value.refuse(unknown("consumer", value.text,
                           std::vector<std::string_view>(known.begin(), known.end())));
    }
    return static_cast<ConsumerId>(found - known.begin());
  }

  PaymentId read_order(const Value& value) const {
    return read_order_id(value, scenario_.workload);
  }

  Scenario& scenario_;
};

}  // namespace

bool add_relay(Scenario& scenario) {
  if (std::ranges::count(scenario.consumers, "relay") == 0) {
    scenario.relay = static_cast<ConsumerId>(scenario.consumers.size());
    scenario.consumers.emplace_back("relay");
  }
  return scenario.relay.has_value();
}

void read_script(const Value& script, Scenario& scenario) {
  if (script.kind != Value::Kind::array) script.refuse("expected a list of steps");
  if (script.items.size() > limits::steps) {
    script.refuse(fmt::format("more than the limit of {} steps", limits::steps));
  }
  ScriptReader reader(scenario);
  for (const Value& step : script.items) reader.add_started_consumer(step);
  for (const Value& step : script.items) scenario.script.push_back(reader.read_step(step));
}

}  // namespace idemsim::harness
