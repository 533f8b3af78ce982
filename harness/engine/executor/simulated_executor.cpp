#include "harness/engine/executor/simulated_executor.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "harness/engine/executor/repeat_skipper.hpp"
#include "harness/engine/executor/state_reader.hpp"
#include "harness/engine/executor/still_stretch_recorder.hpp"
#include "harness/engine/executor/store_limits.hpp"
#include "harness/engine/faults/fault_injector.hpp"
#include "harness/engine/faults/fault_point_recorder.hpp"
#include "harness/engine/judge/invariants.hpp"
#include "harness/engine/judge/measure.hpp"
#include "harness/engine/judge/simulated_facts.hpp"
#include "harness/engine/world/snapshots.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/limits.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

// Heartbeats and empty fetches are played only while a step names them or a fault disturbs them.
// They are cheap, so this many of them count as one event against the run's budget.
constexpr std::uint64_t idle_events_per_event = 10;
// One event can be millions of instructions of a Lua handler.
constexpr std::uint32_t events_between_looks_at_the_time = 16;
// No run goes past this time, which is far below where a count of microseconds overflows.
constexpr Time end_of_time{std::chrono::years(10'000)};

struct OverfullStore : std::exception {
  OverfullStore(Service which, int last_line, Time when)
      : store(which), line(last_line), at(when) {}

  Service store;
  /// The line of the handler's last call. It is known only in a run that has a listener.
  int line;
  Time at;
};

// One play of a scenario: the world, the processes in it, and the event loop.
class Run {
 public:
  Run(const Scenario& scenario, const PlayOptions& play_options, const RunOptions& options,
      database::Storage& storage, const std::function<bool()>& out_of_time)
      : options_(options),
        out_of_time_(out_of_time),
        storage_(storage),
        script_(scenario.script),
        triggers_(script_, [this](const Firing& firing) { injector_.fire(firing); }),
        world_(scenario, triggers_, storage, options.listener,
               play_options.hook ? &script_ : nullptr),
        orders_(world_),
        processes_(world_),
        injector_(world_, processes_, orders_),
        has_jobs_(world_.pipeline.longest_period() > Duration::zero()) {
    using strategies::Program;
    const Pipeline& pipeline = world_.pipeline;
    if (scenario.charge == ChargeKind::none && pipeline.effects.empty() &&
        !pipeline.any(&Program::has_invariants)) {
      throw InputError(scenario.name +
                       ": with charge=none there is nothing to judge, because no "
                       "handler has an effect, an output topic or an invariant");
    }
    if (play_options.record_lines) world_.environment.lines_reached = &lines_reached_;
    if (play_options.record_behaviour) world_.environment.behaviour = &behaviour_;
    if (FaultPointRecorder::is_needed_for(play_options))
      recorder_.emplace(world_, processes_, injector_, triggers_, script_, play_options);
    // A scenario's own limit on events must be reached as it would be in `run`.
    if (play_options.skip_repeats_with_exact_steps && !scenario.max_events &&
        scenario.strategy.program->memory_of != nullptr) {
      triggers_.count_exactly_for(*play_options.skip_repeats_with_exact_steps);
      skipper_.emplace(world_);
    }
    if (play_options.record_still_stretches && skipper_ &&
        !pipeline.any(&Program::may_read_the_clock) &&
        !pipeline.any(&Program::may_draw_random_numbers))
      stillness_.emplace(world_);
    if (play_options.state_horizon && recorder_ && !scenario.max_events) {
      recorder_->read_states_with(StateReader{.world = world_,
                                              .processes = processes_,
                                              .orders = orders_,
                                              .injector = injector_,
                                              .triggers = triggers_,
                                              .horizon = *play_options.state_horizon});
    }
  }

  Playback play_to_the_end() {
    Playback playback{result_of(run_and_check_invariants())};
    if (recorder_) recorder_->finish(playback);
    if (stillness_) playback.still_stretches = std::move(stillness_->stretches);
    return playback;
  }

 private:
  // A bug that shows before any fault is a mistake in the input. One that only a fault leads to is
  // what a search is for, so the run ends with it as a violation. An output that the scenario does
  // not list is a mistake in the input whenever it shows.
  EndOfRun run_and_check_invariants() {
    EndOfRun end{.ending = Ending::lua_error, .follow = options_.follow};
    try {
      end.ending = run_events();
      if (end.ending == Ending::drained) end.broken_invariants = check_invariants(world_);
    } catch (const strategies::lua::HandlerBug& bug) {
      if (injector_.steps_fired() == 0 || (bug.output && !is_listed(*bug.output))) throw;
      const Scenario& scenario = world_.scenario;
      auto application = static_cast<std::uint32_t>(scenario.applications.size());
      while (application > 0 && scenario.strategy_of(application).lua != bug.file) --application;
      world_.trace.emit(event::LuaError{application, bug.line}, bug.what());
      end.lua_error = bug.what();
    }
    end.step_unfired = injector_.has_unfired_step();
    end.script_had_no_effect = injector_.had_no_effect();
    end.in_progress = processes_.in_progress();
    return end;
  }

  bool is_listed(const strategies::lua::HandlerBug::Output& output) const {
    const Pipeline& pipeline = world_.pipeline;
    return (output.is_a_topic
                ? std::ranges::count(pipeline.topics, output.name, &kafka::TopicSettings::name)
                : std::ranges::count(pipeline.effects, output.name, &ExpectedEffect::name)) > 0;
  }

  RunResult result_of(const EndOfRun& end_of_run) {
    const sim::Scheduler& scheduler = world_.scheduler;
    const Time last_activity = std::max(scheduler.last_foreground(), world_.trace.last_event());
    const Ending ending = end_of_run.ending;
    RunResult result = judge(facts_in(world_, end_of_run), end_of_run);
    result.lag = world_.environment.meter.lag;
    result.usage = world_.environment.usage;
    result.lines_reached = lines_reached_;
    result.behaviour = behaviour_.features();
    result.last_handler_line = last_handler_line();
    injector_.account_for_steps(triggers_, result);

    result.simulated = (ending == Ending::deadline ? deadline() : last_activity).time_since_epoch();
    result.skipped = scheduler.skipped();
    result.events = scheduler.events(sim::Lane::foreground);
    result.idle_events = scheduler.events(sim::Lane::background);
    result.trace_hash = world_.trace.hash();
    const Time end(result.simulated);
    if (options_.sample_every) sample_until(end);
    result.metrics =
        measure(world_, end, ending == Ending::drained ? injector_.faults_end() : std::nullopt);
    result.rebalances = result.metrics.at_end.rebalances;
    result.metrics.series = std::move(series_);
    if (options_.describe_at)
      result.snapshot = snapshot_ ? snapshot_ : snapshot_of(world_.kafka.first());
    return result;
  }

  int last_handler_line() const {
    const SourceLines* lines = world_.environment.lines;
    return lines != nullptr ? lines->latest() : 0;
  }

  Time last_progress() const {
    Time last = std::max(injector_.last_disturbance(), world_.kafka.last_commit_advance());
    for (const Outbox& outbox : world_.outboxes) last = std::max(last, outbox.last_progress);
    return last;
  }

  // A run that has made no progress by this time has stalled.
  Time deadline() const { return std::max(last_progress(), last_idle_) + world_.scenario.deadline; }

  bool consumers_are_idle() const { return world_.kafka.settled() && !world_.has_rows_to_relay(); }

  // Jobs never stop, so a run that has them ends when they have had time to finish their work.
  Time end_of_jobs() const {
    return last_progress() + world_.scenario.deadline + world_.time_for_jobs();
  }

  // Looking at the consumers is costly, so once they have been seen idle, they are left alone for a
  // simulated second.
  bool only_jobs_are_left(Time next) {
    const bool jobs_have_had_their_time = next > end_of_jobs();
    if (next < last_idle_ + std::chrono::seconds(1) && !jobs_have_had_their_time) return false;
    if (!consumers_are_idle()) return false;
    last_idle_ = next;
    return jobs_have_had_their_time;
  }

  // How many events the run may use. It grows with the faults, because a small group that tries to
  // rejoin every 100 ms takes some 300 events for each second of an outage.
  std::uint64_t budget() const {
    const Scenario& scenario = world_.scenario;
    if (scenario.max_events) return *scenario.max_events;
    const std::uint64_t seconds = injector_.time_in_faults() / std::chrono::seconds(1);
    return 5'000'000 + std::uint64_t{200} * scenario.workload.size() +
           std::min<std::uint64_t>(500 * seconds, 50'000'000);
  }

  // Takes the samples that fall before `time`.
  void sample_until(Time time) {
    for (; next_sample_ < time; next_sample_ += *options_.sample_every) {
      if (std::ssize(series_) * (world_.scenario.kafka.partitions + 10) > limits::sampled_values) {
        throw InputError("the run is too long to sample so often; choose a longer interval");
      }
      series_.push_back(sample_of(world_, next_sample_));
    }
  }

  Ending run_events() {
    sim::Scheduler& scheduler = world_.scheduler;
    scheduler.run_deferred();
    const OrderInspector inspector = [this](PaymentId order, const std::set<std::string>& keys) {
      return order_snapshot_of(world_, order, keys);
    };
    if (options_.between_events) options_.between_events(inspector);
    std::uint32_t steps = 0;
    while (scheduler.next_foreground() != sim::never || !consumers_are_idle()) {
      const Time next = scheduler.next_event();
      if (has_jobs_ && only_jobs_are_left(next)) return Ending::drained;
      const Time limit = deadline();
      if (next > limit) return Ending::deadline;

      const std::uint64_t spent =
          std::max(scheduler.events(sim::Lane::foreground),
                   scheduler.events(sim::Lane::background) / idle_events_per_event);
      const std::uint64_t allowed = budget();
      if (spent >= allowed || next > end_of_time)
        return livelocked() ? Ending::livelock : Ending::budget;
      if (spent >= allowed / 2 && halfway_.empty()) halfway_ = world_.ledger.accounts();
      if (++steps % events_between_looks_at_the_time == 0) {
        if (options_.interrupted && options_.interrupted()) return Ending::interrupted;
        if (out_of_time_ && out_of_time_()) throw OutOfTime();
      }

      if (options_.describe_at && next > *options_.describe_at && !snapshot_) {
        snapshot_ = snapshot_of(world_.kafka.first());
      }
      if (options_.sample_every) sample_until(next);
      // Idle consumers have no deadline to meet, however long it is until a job runs again.
      const bool waits_for_a_job = has_jobs_ && last_idle_ == next;
      if (options_.skip_idle)
        world_.kafka.skip_idle_until(waits_for_a_job ? std::max(limit, end_of_jobs()) : limit);
      if (stillness_) stillness_->before_event(next);
      scheduler.step();
      if (const auto store = overfull_store(world_, storage_))
        throw OverfullStore(*store, last_handler_line(), world_.now());
      if (stillness_) stillness_->after_event();
      if (options_.between_events) options_.between_events(inspector);
      if (skipper_ && skipper_->is_due()) skip_repeats();
    }
    return Ending::drained;
  }

  void skip_repeats() {
    const Time before = world_.now();
    const bool only_jobs_run = has_jobs_ && consumers_are_idle();
    skipper_->look(only_jobs_run ? end_of_jobs() : deadline(), only_jobs_run);
    if (stillness_ && world_.now() > before) stillness_->after_jump(skipper_->repeating_since());
  }

  // Whether a run that used up its events would have gone on for ever: in the second half of its
  // budget, some record was retried again and again, and no new record was reached.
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
  const std::function<bool()>& out_of_time_;
  database::Storage& storage_;
  /// The run's own copy of the script, to which a fault hook may add.
  std::vector<Step> script_;
  std::vector<bool> lines_reached_;
  Behaviour behaviour_;
  TriggerMatcher triggers_;
  World world_;
  OrderProducer orders_;
  ProcessManager processes_;
  FaultInjector injector_;
  bool has_jobs_;
  /// In a run with jobs: until when the consumers last had nothing to do.
  Time last_idle_;
  std::optional<FaultPointRecorder> recorder_;
  std::optional<RepeatSkipper> skipper_;
  std::optional<StillStretchRecorder> stillness_;
  std::vector<Sample> series_;
  Time next_sample_;
  /// The ledger as it was when half of the budget had been used.
  std::vector<Ledger::Account> halfway_;
  std::optional<GroupSnapshot> snapshot_;
};

}  // namespace

std::unique_ptr<Executor> make_simulated_executor() {
  return std::make_unique<SimulatedExecutor>();
}

Playback SimulatedExecutor::play(const Scenario& scenario, const PlayOptions& options) {
  return play(scenario, options, {.interrupted = options.interrupted});
}

RunResult SimulatedExecutor::run(const Scenario& scenario, const RunOptions& options) {
  return play(scenario, {}, options).result;
}

Playback SimulatedExecutor::play(const Scenario& scenario, const PlayOptions& play_options,
                                 const RunOptions& run_options) {
  try {
    return Run(scenario, play_options, run_options, storage_, out_of_time_).play_to_the_end();
  } catch (const strategies::lua::HandlerBug& bug) {
    refuse(bug);
  } catch (const OverfullStore& full) {
    // The run is played again to learn the line. A hook would not add the same faults again.
    if (!run_options.listener && !play_options.hook && scenario.strategy.lua) {
      RunOptions listening = run_options;
      listening.listener = [](const Trace::Entry& /*entry*/) {};
      return play(scenario, play_options, listening);
    }
    refuse_overfull_store(scenario, full.store, full.line, full.at);
  }
}

}  // namespace idemsim::harness
