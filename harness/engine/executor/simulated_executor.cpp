#include "harness/engine/executor/simulated_executor.hpp"

#include <algorithm>

#include "harness/engine/faults/fault_injector.hpp"
#include "harness/engine/faults/fault_point_recorder.hpp"
#include "harness/engine/judge/judge.hpp"
#include "harness/engine/judge/measure.hpp"
#include "harness/engine/world/snapshots.hpp"
#include "harness/format/json/value.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

// Idle traffic is played out only while a step names it or a fault disturbs it.
constexpr std::uint64_t idle_events_per_event = 10;
// Far below where a microsecond count overflows.
constexpr Time end_of_time{std::chrono::years(10'000)};

class Run {
 public:
  Run(const Scenario& scenario, const RunOptions& options, database::Storage& storage)
      : options_(options),
        triggers_(scenario.script, [this](const Firing& firing) { injector_.fire(firing); }),
        world_(scenario, triggers_, storage, options.listener, options.lookout != nullptr),
        orders_(world_),
        processes_(world_),
        injector_(world_, processes_, orders_) {
    if (!options.lookout) return;
    recorder_.emplace(world_, processes_, injector_, options.lookout);
    triggers_.look_on(std::bind_front(&FaultPointRecorder::see, &*recorder_));
  }

  RunResult finish() {
    const Ending ending = play();
    RunResult result = judge(
        world_, {ending, injector_.has_unfired_step(), processes_.in_progress(), options_.follow});
    result.usage = world_.environment.usage;
    injector_.account_for_steps(triggers_, result);

    const sim::Scheduler& scheduler = world_.scheduler;
    const Time last_activity = std::max(scheduler.last_foreground(), world_.trace.last_event());
    result.simulated = (ending == Ending::deadline ? deadline() : last_activity).time_since_epoch();
    result.rebalances = world_.kafka.group().rebalances();
    result.events = scheduler.events(sim::Lane::foreground);
    result.idle_events = scheduler.events(sim::Lane::background);
    result.trace_hash = world_.trace.hash();
    const Time end(result.simulated);
    sample_until(end);
    result.metrics =
        measure(world_, end, ending == Ending::drained ? injector_.faults_end() : std::nullopt);
    result.metrics.series = std::move(series_);
    if (options_.describe_at) result.snapshot = snapshot_ ? snapshot_ : snapshot_of(world_.kafka);
    return result;
  }

 private:
  Time deadline() const {
    return std::max({injector_.last_disturbance(), world_.kafka.group().last_commit_advance(),
                     world_.outbox.last_progress}) +
           world_.scenario.deadline;
  }

  // A small group that rejoins every 100 ms takes some 300 events for each second of an outage.
  std::uint64_t budget() const {
    const Scenario& scenario = world_.scenario;
    if (scenario.max_events) return *scenario.max_events;
    const std::uint64_t seconds = injector_.time_in_faults() / std::chrono::seconds(1);
    return 5'000'000 + std::uint64_t{200} * scenario.workload.size() +
           std::min<std::uint64_t>(500 * seconds, 50'000'000);
  }

  // Takes the samples that fall before `time`.
  void sample_until(Time time) {
    if (!options_.sample_every) return;
    for (; next_sample_ < time; next_sample_ += *options_.sample_every) {
      if (std::ssize(series_) * (world_.scenario.kafka.partitions + 10) > limits::sampled_values) {
        throw InputError("the run is too long to sample so often; choose a longer interval");
      }
      series_.push_back(sample_of(world_, next_sample_));
    }
  }

  Ending play() {
    sim::Scheduler& scheduler = world_.scheduler;
    scheduler.run_deferred();
    const OrderInspector glimpser = [this](PaymentId order, const std::set<std::string>& keys) {
      return order_snapshot_of(world_, order, keys);
    };
    if (options_.onlooker) options_.onlooker(glimpser);
    std::uint32_t steps = 0;
    while (scheduler.next_foreground() != sim::never || !world_.kafka.settled() ||
           !world_.outbox.pending.empty()) {
      const Time next = scheduler.next_event();
      const Time limit = deadline();
      if (next > limit) return Ending::deadline;

      const std::uint64_t spent =
          std::max(scheduler.events(sim::Lane::foreground),
                   scheduler.events(sim::Lane::background) / idle_events_per_event);
      const std::uint64_t allowed = budget();
      if (spent >= allowed || next > end_of_time)
        return livelocked() ? Ending::livelock : Ending::budget;
      if (spent >= allowed / 2 && halfway_.empty()) halfway_ = world_.ledger.accounts();
      if (++steps % 4096 == 0 && options_.interrupted && options_.interrupted()) {
        return Ending::interrupted;
      }

      if (options_.describe_at && next > *options_.describe_at && !snapshot_) {
        snapshot_ = snapshot_of(world_.kafka);
      }
      sample_until(next);
      if (options_.skip_idle) world_.kafka.skip_idle_until(limit);
      scheduler.step();
      if (options_.onlooker) options_.onlooker(glimpser);
    }
    return Ending::drained;
  }

  // In the second half of the budget, some record kept coming back and no new one was reached.
  bool livelocked() const {
    if (injector_.recovery_to_come()) return false;
    bool repeating = false;
    for (std::size_t payment = 0; payment < halfway_.size(); ++payment) {
      const std::uint32_t before = halfway_[payment].attempts;
      const std::uint32_t now = world_.ledger.accounts()[payment].attempts;
      if (before == 0 && now > 0) return false;
      repeating = repeating || now - before > 20;
    }
    return repeating;
  }

  const RunOptions& options_;
  TriggerMatcher triggers_;
  World world_;
  OrderProducer orders_;
  ProcessManager processes_;
  FaultInjector injector_;
  std::optional<FaultPointRecorder> recorder_;
  std::vector<Sample> series_;
  Time next_sample_;
  std::vector<Ledger::Account> halfway_;
  std::optional<GroupSnapshot> snapshot_;
};

}  // namespace

RunResult SimulatedExecutor::run(const Scenario& scenario, const RunOptions& options) {
  try {
    return Run(scenario, options, storage_).finish();
  } catch (const strategies::lua::Mistake& mistake) {
    refuse(scenario.strategy, mistake);
  }
}

}  // namespace idemsim::harness
