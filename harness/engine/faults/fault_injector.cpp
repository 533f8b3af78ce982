#include "harness/engine/faults/fault_injector.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {

using namespace std::chrono_literals;

Director::Director(Stage& stage, Fleet& fleet, OrderSource& orders)
    : stage_(stage),
      fleet_(fleet),
      orders_(orders),
      tallies_(stage.scenario.script.size()),
      last_disturbance_(orders.last_order()) {
  const std::vector<Step>& script = stage.scenario.script;
  for (std::uint32_t step = 0; step < script.size(); ++step) {
    if (script[step].when) continue;
    stage.clock.at(script[step].at, [this, step] { fire({step}); });
    last_disturbance_ = std::max(last_disturbance_, script[step].at);
  }
  last_recovery_ = last_disturbance_;
}

void Director::account_for_steps(const Triggers& triggers, RunResult& result) const {
  const Scenario& scenario = stage_.scenario;
  result.deserted = fleet_.deserted();
  for (std::uint32_t step = 0; step < tallies_.size(); ++step) {
    if (tallies_[step].took_effect) continue;
    (tallies_[step].fired ? result.without_effect : result.unfired).push_back(step);
    const auto& when = scenario.script[step].when;
    if (!when) continue;
    const bool charge = when->operation == Operation::charge;
    if (is_handler_operation(when->operation) && !charge && !triggers.seen(when->operation))
      result.applicable = false;
    // Under an outbox only the relay charges, and under other strategies there is no relay.
    const bool relay = when->consumer == scenario.relay;
    if (when->consumer && (scenario.strategy.has_relay() ? !relay && charge : relay))
      result.applicable = false;
  }
}

Duration Director::span_of(const Step& step, bool recurs) const {
  // The restarts of a crash loop are no progress, and do not put the deadline off.
  const Duration restart = recurs ? 0s : step.restart_after.value_or(0s);
  if (step.action == Action::crash) return restart;
  if (step.action == Action::vanish) return std::max(restart, stage_.scenario.database.keepalive);
  if (step.action != Action::deploy) return step.duration;
  const auto consumers = static_cast<Duration::rep>(stage_.scenario.consumers.size());
  return step.every * (consumers - 1) + step.grace + restart;
}

void Director::fire(const Firing& firing) {
  const Step& step = stage_.scenario.script[firing.step];
  tallies_.resize(stage_.scenario.script.size());
  if (!std::exchange(tallies_[firing.step].fired, true)) {
    ++steps_fired_;
    time_in_faults_ +=
        step.action == Action::vanish ? stage_.scenario.database.keepalive : step.duration;
  }

  const bool recurs = step.when && !step.when->times && !firing.first;
  const Time over = stage_.now() + step.wait + span_of(step, recurs);
  faults_end_ = std::max(faults_end_, std::optional(stage_.now() + step.wait + step.duration));
  if (firing.first || step.duration > 0s || (!recurs && over > stage_.now())) {
    last_disturbance_ = std::max(last_disturbance_, over);
  }
  if (!recurs) last_recovery_ = std::max(last_recovery_, over);

  if (step.wait > 0s) {
    stage_.clock.after(step.wait, [this, firing] { act(firing); });
  } else {
    act(firing);
  }
}

void Director::act(const Firing& firing) {
  const Step& step = stage_.scenario.script[firing.step];
  const sim::HostId host = step.consumer ? host_of(*step.consumer) : firing.caller;
  stage_.trace.emit(event::StepFired{firing.step, host});

  if (apply(step, firing, consumer_on(host))) {
    tallies_[firing.step].took_effect = true;
    stage_.ledger.note_fault();
  } else {
    stage_.trace.emit(event::StepWasted{firing.step, host});
  }
  if (step.action == Action::isolate || step.action == Action::outage ||
      step.action == Action::slow || step.action == Action::restart ||
      step.action == Action::failover) {
    stage_.clock.after(step.duration, [this, number = firing.step, host] {
      stage_.trace.emit(event::FaultEnded{number, host});
    });
  }
}

bool Director::apply(const Step& step, const Firing& firing, std::optional<ConsumerId> target) {
  switch (step.action) {
    case Action::drop:
    case Action::fail:
    case Action::delay:
    case Action::reset:
      return true;  // The network has done it.
    case Action::crash:
    case Action::vanish:
      return fleet_.crash(*target, step.restart_after, step.action == Action::vanish);
    case Action::pause:
      return fleet_.pause(*target, step.duration);
    case Action::start:
      return fleet_.start(*target);
    case Action::stop:
      return fleet_.stop(*target);
    case Action::isolate:
      for (const Service service : step.from) {
        stage_.host(host_of(*target)).isolate(zone_of(service), stage_.now() + step.duration);
      }
      return true;
    case Action::outage:
      for (sim::Server* server : stage_.servers_of(step.service)) {
        server->start_outage(step.mode, step.duration, stage_.clock);
      }
      return true;
    case Action::slow:
      for (sim::Server* server : stage_.servers_of(step.service)) {
        server->slow_down(*step.latency, step.duration, stage_.clock);
      }
      return true;
    case Action::lose_data:
      lose_data(step);
      return true;
    case Action::restart:
    case Action::failover:
      stage_.servers_of(step.service)
          .front()
          ->start_outage(sim::Outage::refuse, step.duration, stage_.clock);
      step.action == Action::restart ? stage_.redis.halt(step.halt) : lose_data(step);
      return true;
    case Action::crash_broker:
      return stage_.kafka.crash_broker(step.broker, step.duration, stage_.clock);
    case Action::deploy:
      return deploy(step);
    case Action::rewind:
    case Action::expire_offsets:
      fleet_.shut_down(10s);
      reset_offsets_when_empty(step.action == Action::rewind ? std::optional(step.to)
                                                             : std::nullopt);
      return true;
    case Action::resend:
      orders_.resend(step.order ? *step.order : *firing.order, step.new_event_id);
      return true;
    case Action::replay_dead_letters:
      return orders_.replay_dead_letters();
  }
  return false;
}

void Director::lose_data(const Step& step) {
  const Time since = step.last ? stage_.now() - *step.last : Time{};
  if (step.service == Service::gateway) {
    stage_.gateway.lose_keys_since(since);
  } else if (step.service == Service::redis) {
    redis::Keyspace& keyspace = stage_.redis.keyspace;
    step.last ? keyspace.lose_writes_since(since) : keyspace.lose_everything();
  } else {
    step.last ? stage_.database.lose_commits_since(since) : stage_.database.lose_everything();
  }
}

bool Director::deploy(const Step& step) {
  Duration turn{};
  for (std::uint32_t place = 0; place < stage_.scenario.consumers.size(); ++place) {
    const ConsumerId consumer{place};
    if (!fleet_.presence(consumer).alive) continue;
    stage_.clock.after(turn, [this, consumer, grace = step.grace, delay = *step.restart_after] {
      fleet_.redeploy(consumer, grace, delay);
    });
    turn += step.every;
  }
  return turn > 0s;
}

// The operator tries the reset once a second, and Kafka refuses it while the group has members.
void Director::reset_offsets_when_empty(std::optional<Offset> to) {
  const Time reachable = stage_.kafka.coordinator().reachable_at(stage_.clock.host());
  stage_.clock.at(std::max(stage_.now(), reachable) + 1s, [this, to] {
    const bool done = !fleet_.any_alive() &&
                      stage_.kafka.coordinator().healthy_for(stage_.clock.host()) &&
                      reset_offsets(to);
    done ? fleet_.reopen() : reset_offsets_when_empty(to);
  });
}

bool Director::reset_offsets(std::optional<Offset> to) {
  kafka::Cluster& cluster = stage_.kafka;
  if (cluster.group().state() != kafka::GroupState::empty) return false;
  if (!to) cluster.group().remove_offsets();
  for (int number = 0; to && number < cluster.log().partitions(); ++number) {
    const Partition partition{number};
    cluster.group().reset_offset(
        {partition, std::clamp(*to, cluster.log_start(partition), cluster.log().end(partition))});
  }
  return true;
}

}  // namespace idemsim::harness
