#include "harness/search/shrink.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/require.hpp"
#include "harness/engine/executor/executor.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/search/alphabet.hpp"
#include "harness/search/order_edits.hpp"
#include "harness/search/scenario_edits.hpp"
#include "harness/spec/operation_errors.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

// Taking orders out one by one costs a run each, so it is done only among this many.
constexpr std::size_t most_listed_orders = 2'000;

class Shrinker {
 public:
  Shrinker(const Scenario& scenario, Violation violation, Executor& executor,
           const ShrinkOptions& options)
      : violation_(violation), executor_(executor), options_(options) {
    // Until there is a best one, it does not matter whether a candidate leaves a consumer running.
    best_.result.no_consumer_left = true;
    require(accept_if_failing(scenario), "the scenario to shrink shows its violation");
  }

  Failure finish() {
    for (bool smaller = true; smaller && !is_interrupted();) {
      smaller = keep_only_related_orders();
      smaller |= remove_steps();
      move_steps_to_the_failing_order();
      smaller |= keep_only_related_orders();
      smaller |= remove_orders();
      smaller |= remove_steps();
      smaller |= remove_partitions();
      smaller |= remove_members();
      smaller |= simplify_steps();
      if (options_.simplify_orders) smaller |= simplify_orders();
    }
    if (options_.find_shortest_lengths) find_shortest_lengths();
    return std::move(best_);
  }

 private:
  const Scenario& scenario() const { return best_.scenario; }
  bool is_interrupted() const { return options_.interrupted && options_.interrupted(); }
  // The order that shows the violation.
  std::optional<PaymentId> failing_order() const { return best_.result.find(violation_)->first; }

  // Plays the candidate. If it shows the violation, it becomes the best so far, less any steps that
  // did not fire.
  bool accept_if_failing(Scenario candidate) {
    if (has_best_ && is_interrupted()) return false;
    candidate = tidied(std::move(candidate));
    PlayOptions how{.interrupted = has_best_ ? options_.interrupted : nullptr};
    if (has_best_ && options_.skip_repeats)
      how.skip_repeats_with_exact_steps = candidate.script.size();
    RunResult result;
    try {
      result = executor_.play(candidate, how).result;
    } catch (const HandlerRefused& refused) {
      // Without its faults, a scenario may reach a Lua bug before any has fired. That is no result.
      if (!has_best_ || refused.output) throw;
      return false;
    }
    if (result.ending == Ending::interrupted || result.find(violation_) == nullptr) return false;
    if (violation_ == Violation::stall && result.no_consumer_left && !best_.result.no_consumer_left)
      return false;
    if (result.unfired.empty()) {
      if (has_best_ && options_.is_the_same_failure &&
          !options_.is_the_same_failure(candidate, result))
        return false;
      has_best_ = true;
      best_ = {std::move(candidate), std::move(result)};
      return true;
    }
    for (; !result.unfired.empty(); result.unfired.pop_back()) {
      candidate = without_steps(std::move(candidate), result.unfired.back(), 1);
    }
    return accept_if_failing(std::move(candidate));
  }

  // Delta debugging: tries to remove each half of the items, then each quarter, and so on down to
  // single items, always starting from the end.
  template <class Size, class Without>
  bool remove_in_chunks(Size size, std::size_t least, Without without) {
    const std::size_t before = size();
    for (std::size_t chunk = (before + 1) / 2; chunk > 0;
         chunk = chunk == 1 ? 0 : (chunk + 1) / 2) {
      for (std::size_t end = size(); end > 0;) {
        const std::size_t count = std::min(chunk, end);
        end -= count;
        if (size() - count >= least && accept_if_failing(without(end, count)))
          end = std::min(end, size());
      }
    }
    return size() < before;
  }

  bool remove_steps() {
    return remove_in_chunks([this] { return scenario().script.size(); }, 0,
                            [this](std::size_t first, std::size_t count) {
                              return without_steps(scenario(), first, count);
                            });
  }

  std::vector<PaymentId> orders_from(std::size_t first, std::size_t end) const {
    std::vector<PaymentId> orders;
    for (std::size_t position = first;
         position < std::min<std::size_t>(end, scenario().workload.size()); ++position) {
      orders.push_back(static_cast<PaymentId>(position));
    }
    return orders;
  }

  // Keeps only the failing order and the orders that the steps name. If that loses the violation,
  // it tries again with more and more of the failing order's neighbours.
  bool keep_only_related_orders() {
    const std::size_t size = scenario().workload.size();
    const std::size_t centre = index(failing_order().value_or(PaymentId{0}));
    for (std::size_t reach = 0; reach < most_listed_orders / 2; reach = reach * 4 + 1) {
      std::vector<PaymentId> kept =
          orders_from(centre - std::min(centre, reach), centre + reach + 1);
      for (const Step& step : scenario().script) {
        if (step.order) kept.push_back(*step.order);
        if (step.when && step.when->order) kept.push_back(*step.when->order);
      }
      std::ranges::sort(kept);
      kept.erase(std::ranges::unique(kept).begin(), kept.end());
      if (kept.size() == size) return false;
      if (accept_if_failing(with_only_orders(scenario(), kept))) return true;
    }
    return false;
  }

  bool remove_orders() {
    const auto size = [this] { return std::size_t{scenario().workload.size()}; };
    const auto without = [this, size](std::size_t first, std::size_t count) {
      std::vector<PaymentId> kept = orders_from(0, first);
      std::ranges::copy(orders_from(first + count, size()), std::back_inserter(kept));
      return with_only_orders(scenario(), kept);
    };
    if (size() <= most_listed_orders) return remove_in_chunks(size, 1, without);

    const std::size_t before = size();
    for (std::size_t tail = before / 2; tail > 0; tail /= 2) {
      if (tail < size()) accept_if_failing(without(size() - tail, tail));
    }
    return size() < before;
  }

  bool remove_members() {
    const std::size_t before = scenario().consumers.size();
    for (std::size_t member = before; member-- > 0;) {
      if (member < scenario().consumers.size() && has_another_member(member))
        accept_if_failing(without_member(scenario(), member));
    }
    return scenario().consumers.size() < before;
  }

  // Whether this consumer starts in a group, and is not the only one that does.
  bool has_another_member(std::size_t consumer) const {
    const Scenario& world = scenario();
    const std::uint32_t application = world.application_of(static_cast<ConsumerId>(consumer));
    if (application == 0) return consumer < world.members && world.members > 1;
    return application <= world.applications.size() &&
           world.applications[application - 1].members.size() > 1;
  }

  bool remove_partitions() {
    const int before = scenario().kafka.partitions;
    for (const int fewer : std::set{1, 2, before / 2, before - 1}) {
      if (fewer >= 1 && fewer < before && accept_if_failing(with_partitions(scenario(), fewer)))
        return true;
    }
    return false;
  }

  // A step that fires at a time, or on another order's call, hits the failing order only because of
  // the orders around it. Moving it to one of the failing order's own calls lets those be removed.
  void move_steps_to_the_failing_order() {
    for (std::size_t position = 0; position < scenario().script.size(); ++position) {
      const Step step = scenario().script[position];
      if (scenario().workload.size() == 1 || !failing_order() || is_interrupted()) return;
      if (step.when && step.when->order == failing_order()) continue;

      for (const Trigger& trigger : calls_of(*failing_order())) {
        // A fault on a call to another service would be another kind of fault.
        if (is_about_the_call(step.action) &&
            service_of(trigger.operation, scenario().charge) !=
                service_of(step.when->operation, scenario().charge)) {
          continue;
        }
        // The error may be one that another operation cannot have.
        const bool same_call = step.when && step.when->operation == trigger.operation;
        Scenario candidate = scenario();
        Step& moved = candidate.script[position];
        moved.when = trigger;
        moved.wait = {};
        moved.line = 0;
        if (step.action == Action::fail && !same_call)
          moved.error = default_error(trigger.operation);
        if (step.action == Action::resend) moved.order.reset();
        if (accept_if_failing(std::move(candidate))) break;
      }
    }
  }

  std::vector<Trigger> calls_of(PaymentId order) {
    std::vector<Trigger> triggers;
    executor_.play(scenario(), {.hook =
                                    [&](const FaultPoint& point) {
                                      if (point.trigger.order == order && point.trigger.nth <= 2)
                                        triggers.push_back(point.trigger);
                                      return std::optional<Step>();
                                    },
                                .interrupted = options_.interrupted});
    return triggers;
  }

  std::set<Duration> lengths() const {
    std::set<Duration> all{1s, 10s, 1min, 10min, 1h};
    for (const Fault& fault :
         alphabet_for(scenario(), best_.result.usage, default_faults(), {}).faults) {
      if (fault.duration > 0s) all.insert(fault.duration);
    }
    return all;
  }

  bool simplify_steps() {
    bool simpler = false;
    for (std::size_t position = 0; position < scenario().script.size(); ++position) {
      // Tries the step with one change. `change` returns whether it changed anything.
      const auto with = [&](auto change) {
        if (position >= scenario().script.size()) return false;
        Step step = scenario().script[position];
        if (!change(step)) return false;
        Scenario candidate = scenario();
        step.line = 0;
        candidate.script[position] = std::move(step);
        const bool kept = accept_if_failing(std::move(candidate));
        simpler = simpler || kept;
        return kept;
      };
      with([](Step& step) { return std::exchange(step.wait, 0s) > 0s; });
      with([](Step& step) { return std::exchange(step.new_event_id, false); });
      with([](Step& step) { return std::exchange(step.timeout_wins, false); });
      with([](Step& step) {
        if (!info_of(step.action).takes(StepKey::error)) return false;
        const std::uint8_t usual = default_error(step.when->operation);
        return std::exchange(step.error, usual) != usual;
      });
      with([](Step& step) { return std::exchange(step.restart_after, 10s) != 10s; });
      with([](Step& step) { return step.when && std::exchange(step.when->times, 1U) != 1U; });
      for (const std::uint32_t nth : {1U, 2U}) {
        with([nth](Step& step) { return step.when && std::exchange(step.when->nth, nth) > nth; });
      }
      with([](Step& step) {
        const bool has_caller = step.when && step.when->operation != Operation::produce;
        return has_caller && step.action != Action::start && std::exchange(step.consumer, {});
      });
      with([](Step& step) { return step.when && std::exchange(step.when->consumer, {}); });
      for (const Duration length : lengths()) {
        with([length](Step& step) { return std::exchange(step.duration, length) > length; });
        with([length](Step& step) { return std::exchange(step.wait, length) > length; });
        with([length](Step& step) {
          return length > 10s && std::exchange(step.restart_after, length) > length;
        });
      }
    }
    return simpler;
  }

  bool simplify_orders() {
    bool simpler = false;
    for (std::size_t edit = 0; edit < ways_to_simplify(scenario().workload); ++edit) {
      if (std::optional<Scenario> candidate = with_simpler_orders(scenario(), edit))
        simpler |= accept_if_failing(std::move(*candidate));
    }
    return simpler;
  }

  void find_shortest_lengths() {
    for (std::size_t position = 0; position < scenario().script.size(); ++position) {
      bisect(position, 0s, [](Step& step) -> Duration& { return step.duration; });
      bisect(position, 0s, [](Step& step) -> Duration& { return step.wait; });
      if (position < scenario().script.size() && scenario().script[position].restart_after) {
        bisect(position, *Step().restart_after,
               [](Step& step) -> Duration& { return *step.restart_after; });
      }
    }
  }

  // Shortens one length of a step, but not down to `too_short`. It tries only round values.
  template <class LengthOf>
  void bisect(std::size_t position, Duration too_short, LengthOf length_of) {
    const std::size_t steps = scenario().script.size();
    while (position < steps && scenario().script.size() == steps) {
      Scenario candidate = scenario();
      Duration& length = length_of(candidate.script[position]);
      const Duration unit = length > 5min ? Duration(1min) : Duration(1s);
      const Duration middle = (too_short + length) / 2 / unit * unit;
      if (middle <= too_short) return;
      length = middle;
      if (!accept_if_failing(std::move(candidate))) too_short = middle;
    }
  }

  Violation violation_;
  Executor& executor_;
  const ShrinkOptions& options_;
  /// False until the scenario itself has been played.
  bool has_best_ = false;
  Failure best_;
};

}  // namespace

Failure shrink(const Scenario& scenario, Violation violation, Executor& executor,
               const ShrinkOptions& options) {
  return Shrinker(scenario, violation, executor, options).finish();
}

Failure shrink(const Scenario& scenario, Violation violation) {
  return shrink(scenario, violation, *make_simulated_executor());
}

}  // namespace idemsim::harness
