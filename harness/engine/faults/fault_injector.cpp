#include "harness/engine/faults/fault_injector.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {

using namespace std::chrono_literals;

FaultInjector::FaultInjector(World& world, ProcessManager& processes, OrderProducer& orders)
    : world_(world),
      processes_(processes),
      orders_(orders),
      recreation_(world, processes),
      last_disturbance_(orders.last_order()),
      last_recovery_(last_disturbance_) {
  for (std::uint32_t step = 0; step < world.script.size(); ++step) add(step);
}

void FaultInjector::add(std::uint32_t step) {
  steps_.resize(world_.script.size());
  const Step& added = world_.script[step];
  if (added.when) return;
  world_.clock.at(added.at, [this, step] { fire({step}); });
  last_disturbance_ = std::max(last_disturbance_, added.at);
  last_recovery_ = std::max(last_recovery_, added.at);
}

void FaultInjector::account_for_steps(const TriggerMatcher& triggers, RunResult& result) const {
  const Scenario& scenario = world_.scenario;
  result.no_consumer_left = processes_.no_consumer_left();
  for (std::uint32_t step = 0; step < steps_.size(); ++step) {
    if (steps_[step].took_effect) continue;
    (steps_[step].fired ? result.without_effect : result.unfired).push_back(step);
    const auto& when = world_.script[step].when;
    if (!when) continue;
    const bool charge = when->operation == Operation::charge;
    if (is_handler_operation(when->operation) && !charge && !triggers.seen(when->operation))
      result.applicable = false;
    // With an outbox only the relay charges, and other strategies have no relay.
    const bool relay = when->consumer == scenario.relay;
    if (when->consumer && (scenario.strategy.has_relay() ? !relay && charge : relay))
      result.applicable = false;
  }
}

Duration FaultInjector::span_of(const Step& step, bool recurs) const {
  // A step that crashes a consumer again and again must not postpone the deadline with each
  // restart.
  const Duration restart = recurs ? 0s : step.restart_after.value_or(0s);
  if (step.action == Action::crash) return restart;
  if (step.action == Action::vanish) return std::max(restart, world_.scenario.database.keepalive);
  if (step.action != Action::deploy) return step.duration;
  const auto consumers = static_cast<Duration::rep>(world_.scenario.consumers.size());
  return step.every * (consumers - 1) + step.grace + restart;
}

void FaultInjector::fire(const Firing& firing) {
  const Step& step = world_.script[firing.step];
  steps_.resize(world_.script.size());
  if (!std::exchange(steps_[firing.step].fired, true)) {
    ++steps_fired_;
    time_in_faults_ +=
        step.action == Action::vanish ? world_.scenario.database.keepalive : step.duration;
  }

  const bool recurs = step.when && !step.when->times && !firing.first;
  const Time begins = world_.now() + step.wait + firing.held_up;
  const Time over = begins + span_of(step, recurs);
  faults_end_ = std::max(faults_end_, std::optional(begins + step.duration));
  if (firing.first || step.duration > 0s || (!recurs && over > world_.now())) {
    last_disturbance_ = std::max(last_disturbance_, over);
  }
  const bool acts_later =
      step.wait > 0s || step.action == Action::deploy || step.action == Action::vanish;
  world_.environment.faults_begin = std::min(world_.environment.faults_begin, world_.now());
  world_.environment.faults_end = std::max(world_.environment.faults_end, over);
  acting_until_ = std::max(acting_until_, acts_later ? over : world_.now());
  if (!recurs) last_recovery_ = std::max(last_recovery_, over);
  // A step that fails every call of a kind is part of the retry loop that it causes.
  const bool is_part_of_a_loop = recurs && is_about_the_call(step.action) && step.duration == 0s;
  if (!is_part_of_a_loop) world_.scheduler.activity().note_change();

  if (step.wait > 0s) {
    world_.clock.after(step.wait, [this, firing] {
      world_.scheduler.activity().note_change();
      act(firing);
    });
  } else {
    act(firing);
  }
}

void FaultInjector::act(const Firing& firing) {
  const Step& step = world_.script[firing.step];
  const sim::HostId host = step.consumer ? host_of(*step.consumer) : firing.caller;
  world_.trace.emit(event::StepFired{firing.step, host});

  if (apply(step, firing, consumer_on(host))) {
    steps_[firing.step].took_effect = true;
    // Nothing has gone wrong in a race, so it does not excuse an order that is set aside.
    if (step.action != Action::race) world_.ledger.note_fault_fired();
  } else {
    world_.trace.emit(event::StepHadNoEffect{firing.step, host});
  }
  if (info_of(step.action).reports_its_end) {
    world_.clock.after(step.duration, [this, number = firing.step, host] {
      world_.trace.emit(event::FaultEnded{number, host});
    });
  }
}

bool FaultInjector::apply(const Step& step, const Firing& firing,
                          std::optional<ConsumerId> target) {
  switch (step.action) {
    case Action::drop:
    case Action::fail:
    case Action::delay:
    case Action::reset:
    case Action::race:
      return true;  // TriggerMatcher has told the network what to do to the call.
    case Action::crash:
    case Action::vanish:
      return processes_.crash(*target, step.restart_after, step.action == Action::vanish);
    case Action::pause:
      return processes_.pause(*target, step.duration, step.timeout_wins);
    case Action::start:
      return processes_.start(*target);
    case Action::stop:
      return processes_.stop(*target);
    case Action::isolate:
      for (const Service service : step.from) {
        world_.host(host_of(*target)).isolate(zone_of(service), world_.now() + step.duration);
      }
      return true;
    case Action::outage:
      for (sim::Server* server : world_.servers_of(step.service)) {
        server->start_outage(step.mode, step.duration, world_.clock);
      }
      return true;
    case Action::slow:
      for (sim::Server* server : world_.servers_of(step.service)) {
        server->slow_down(*step.latency, step.duration, world_.clock);
      }
      return true;
    case Action::lose_data:
      lose_data(step);
      return true;
    case Action::restart:
    case Action::failover:
      world_.servers_of(step.service)
          .front()
          ->start_outage(sim::Outage::refuse, step.duration, world_.clock);
      if (step.action == Action::restart) {
        world_.redis.halt(step.halt);
      } else {
        lose_data(step);
      }
      return true;
    case Action::crash_broker:
      return crash_broker(step);
    case Action::deploy:
      return deploy(step);
    case Action::rewind:
    case Action::expire_offsets:
      processes_.shut_down(10s);
      reset_offsets_when_empty(step.action == Action::rewind ? std::optional(step.to)
                                                             : std::nullopt);
      return true;
    case Action::resend:
      orders_.resend(step.order ? *step.order : *firing.order, step.new_event_id);
      return true;
    case Action::replay_dead_letters:
      return orders_.replay_dead_letters();
    case Action::lag_replica:
      // The run goes on for as long, so that the jobs get to see the replica recover.
      world_.clock.after(step.duration, [] {});
      return world_.database.stop_the_replica_for(step.duration);
    case Action::add_partitions:
      add_a_partition();
      return true;
    case Action::recreate_topic:
      return recreate_the_topic();
  }
  return false;
}

void FaultInjector::lose_data(const Step& step) {
  const Time since = step.last ? world_.now() - *step.last : Time{};
  if (step.service == Service::gateway) {
    world_.gateway.lose_keys_since(since);
  } else if (step.service == Service::redis) {
    redis::Keyspace& keyspace = world_.redis.keyspace;
    step.last ? keyspace.lose_writes_since(since) : keyspace.lose_everything();
  } else {
    step.last ? world_.database.lose_commits_since(since) : world_.database.lose_everything();
  }
}

bool FaultInjector::crash_broker(const Step& step) {
  return world_.kafka.crash_broker(step.broker, step.duration, world_.clock);
}

bool FaultInjector::deploy(const Step& step) {
  Duration turn{};
  for (std::uint32_t number = 0; number < world_.scenario.consumers.size(); ++number) {
    const ConsumerId consumer{number};
    if (!processes_.status_of(consumer).alive) continue;
    world_.clock.after(turn, [this, consumer, grace = step.grace, delay = *step.restart_after] {
      processes_.redeploy(consumer, grace, delay);
    });
    turn += step.every;
  }
  return turn > 0s;
}

// The operator tries the reset once a second, and Kafka refuses it while the group has members.
void FaultInjector::reset_offsets_when_empty(std::optional<Offset> to) {
  const Time reachable = world_.kafka.first().coordinator().reachable_at(world_.clock.host());
  world_.clock.at(std::max(world_.now(), reachable) + 1s, [this, to] {
    const sim::Server& coordinator = world_.kafka.first().coordinator();
    const bool done = !processes_.any_alive() && coordinator.answers(world_.clock.host()) &&
                      !coordinator.read_only() && reset_offsets(to);
    done ? processes_.reopen() : reset_offsets_when_empty(to);
  });
}

bool FaultInjector::reset_offsets(std::optional<Offset> to) {
  kafka::Subscription& first = world_.kafka.first();
  if (first.group().state() != kafka::GroupState::empty) return false;
  if (!to) {
    first.group().remove_offsets();
    world_.trace.emit(event::OffsetsExpired{});
  }
  for (int number = 0; to && number < first.log().partitions(); ++number) {
    const Partition partition{number};
    first.group().reset_offset(
        {partition, std::clamp(*to, first.log_start(partition), first.log().end(partition))});
  }
  return true;
}

}  // namespace idemsim::harness
