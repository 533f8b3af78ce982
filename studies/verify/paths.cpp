#include "studies/verify/paths.hpp"

#include <algorithm>
#include <set>
#include <string>

#include <fmt/ranges.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {

namespace {

constexpr std::int64_t largest_amount = 2'000'000'000;
constexpr std::string_view decimal_digits = "0123456789";

std::set<std::int64_t> numbers_in(const harness::Scenario& world) {
  std::set<std::int64_t> numbers;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application) {
    const std::set<std::int64_t>& own = world.strategy_of(application).program->numbers;
    numbers.insert(own.upper_bound(0), own.lower_bound(largest_amount));
  }
  return numbers;
}

std::set<std::int64_t> amounts_to_try(const std::set<std::int64_t>& numbers) {
  std::set<std::int64_t> amounts;
  for (std::int64_t amount = 1; amount < largest_amount; amount += amount / 4 + 1)
    amounts.insert(amount);
  for (std::int64_t round = 10; round < largest_amount; round *= 10) amounts.insert(round);
  for (const std::int64_t number : numbers) amounts.insert({number - 1, number, number + 1});
  amounts.erase(0);
  return amounts;
}

std::set<Duration> times_to_try(const Usage& usage) {
  using namespace std::chrono_literals;
  std::set<Duration> times;
  for (Duration time = 1s; time < 1h; time += 1min) times.insert(time);
  for (Duration time = 1s; time < 24h; time += 5min) times.insert(time);
  for (Duration time = 1s; time < std::chrono::days(8); time += 1h) times.insert(time);
  for (Duration time = 12h; time < std::chrono::days(32); time += 24h) times.insert(time);
  for (const auto& [length, limit] : usage.limits) {
    if (limit == Limit::set_by_handler && length < std::chrono::days(366))
      times.insert(length + 1s);
  }
  return times;
}

// The code that runs and the calls that are made, with the shape of their keys. A key's digits are
// left out, or else a key that holds the time would make every order a new path. For the same
// reason, it does not count how often and when a background job makes its calls.
std::string path_of(const harness::Scenario& scenario, harness::SimulatedExecutor& executor,
                    std::uint64_t& events) {
  const bool has_jobs = harness::pipeline_of(scenario).longest_period() > Duration::zero();
  std::vector<std::string> calls;
  const auto note_call = [&](const Trace::Entry& entry) {
    const auto* call = get_if<event::CallEnded>(&entry.event);
    if (call == nullptr && !holds_alternative<event::Handled>(entry.event)) return;
    std::string key = entry.detail;
    std::erase_if(key,
                  [](char letter) { return decimal_digits.find(letter) != std::string::npos; });
    std::string text = fmt::format("{} {};", call != nullptr ? index(call->operation) : 0, key);
    if (!has_jobs || std::ranges::count(calls, text) == 0) calls.push_back(std::move(text));
  };
  harness::PlayOptions options{.record_lines = true};
  // The jobs would otherwise be played through all the days before the order arrives.
  if (has_jobs) options.skip_repeats_with_exact_steps = 0;
  const harness::Playback run = executor.play(scenario, options, {.listener = note_call});
  events += run.result.events;
  if (has_jobs) std::ranges::sort(calls);
  std::string path = fmt::format("{}", fmt::join(calls, ""));
  for (const bool reached : run.result.lines_reached) path += reached ? '1' : '0';
  return path;
}

// What the handlers do about one record: their calls with their results, and how they end.
struct Treatment {
  std::vector<std::pair<Operation, event::CallEnded::Found>> calls;
  std::vector<event::Handled::As> outcomes;
  bool failed = false;

  bool ignores_it() const { return calls.empty() && !failed; }
  friend bool operator==(const Treatment&, const Treatment&) = default;
};

Treatment treatment_of(PaymentId record, const harness::Scenario& scenario,
                       harness::SimulatedExecutor& executor) {
  Treatment treatment;
  // A call that a job makes for no order is made whatever the record is.
  const Time arrival = scenario.workload.time_of(record);
  const auto note = [&](const Trace::Entry& entry) {
    if (entry.at < arrival) return;
    const auto* call = get_if<event::CallEnded>(&entry.event);
    if (call != nullptr && call->payment != no_payment)
      treatment.calls.emplace_back(call->operation, call->found);
    if (const auto* handled = get_if<event::Handled>(&entry.event))
      treatment.outcomes.push_back(handled->as);
    treatment.failed |= holds_alternative<event::AttemptFailed>(entry.event);
  };
  executor.play(scenario, {.skip_repeats_with_exact_steps = 0}, {.listener = note});
  return treatment;
}

}  // namespace

bool acts_on_cancellations(const VerifyWorld& world, harness::SimulatedExecutor& executor) {
  const harness::Pipeline pipeline = harness::pipeline_of(world.scenario);
  if (pipeline.any(&strategies::Program::handles_cancellations)) return true;
  // A look-up at the gateway finds the charge of a cancellation's payment, and so can lead a
  // handler down another path that knows nothing of cancellations.
  const auto has_listeners = [](const harness::Pipeline::Part& part) {
    return !part.program->listeners.empty();
  };
  if (!pipeline.any(&strategies::Program::may_read_the_type) &&
      std::ranges::none_of(pipeline.applications, has_listeners))
    return false;
  harness::Scenario scenario = world.scenario;
  scenario.deadline = std::chrono::minutes(1);
  const PaymentId second{1};
  const Treatment as_a_cancellation = treatment_of(second, scenario, executor);
  if (as_a_cancellation.ignores_it()) return false;
  Payment& record = scenario.workload.listed.at(index(second));
  record.type.clear();
  const Treatment as_a_repeated_payment = treatment_of(second, scenario, executor);
  // A handler that only has the type in its key takes the cancellation for another order's payment.
  record.order_id = record.id;
  return as_a_cancellation != as_a_repeated_payment &&
         as_a_cancellation != treatment_of(second, scenario, executor);
}

std::vector<PathExample> examples_of_other_paths(const VerifyWorld& world,
                                                 harness::SimulatedExecutor& executor) {
  harness::Scenario scenario = world.scenario;
  // An order that is retried without end has shown its path long before the usual deadline.
  scenario.deadline = std::chrono::minutes(1);
  Payment& order = scenario.workload.listed.front();
  const PathExample usual{order.amount, order.at};
  const Usage usage = executor.run(scenario).usage;

  std::uint64_t events = 0;
  std::set<std::string> known{path_of(scenario, executor, events)};
  std::vector<PathExample> examples;
  const auto try_order = [&](const PathExample& example) {
    order.amount = example.amount;
    order.at = example.at;
    order.value = example.value;
    if (known.insert(path_of(scenario, executor, events)).second) examples.push_back(example);
  };
  for (const std::int64_t amount : amounts_to_try(numbers_in(scenario)))
    try_order({Cents{amount}, usual.at});
  // Nothing but the clock and a job can make the time of a lone order matter. A handler in C++
  // declares neither.
  const harness::Pipeline pipeline = harness::pipeline_of(scenario);
  if (pipeline.any(&strategies::Program::may_read_the_clock) || !scenario.strategy.lua ||
      !scenario.applications.empty() || pipeline.longest_period() > Duration::zero()) {
    // A job that cannot be skipped is played through all the days before each of these orders.
    constexpr std::uint64_t events_for_every_time = 2'000'000;
    Duration last_tried{};
    for (const Duration time : times_to_try(usage)) {
      if (events > events_for_every_time && time < 3 * last_tried) continue;
      try_order({usual.amount, Time(last_tried = time)});
    }
  }
  for (const HandlerSet::PayloadField& field : pipeline.payload()) {
    for (const std::string& value : field.values) {
      PathExample example = usual;
      example.value.set(field.name, value);
      try_order(example);
    }
  }
  return examples;
}

}  // namespace idemsim::studies
