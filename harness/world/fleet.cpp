#include "harness/world/fleet.hpp"

#include <algorithm>

#include "models/kafka/poll_loop.hpp"
#include "models/relay.hpp"
#include "models/service_clients.hpp"
#include "strategies/program.hpp"

namespace idemsim::harness {

using To = event::ProcessChanged::To;

namespace {

Handler handler_for(Stage& stage, bool relays) {
  const strategies::Program& program = *stage.scenario.strategy.program;
  if (!relays) return program.handler;
  return [relay = program.relay, &outbox = stage.outbox](Services& io, const Record& record) {
    return relay(io, record, outbox.pending.front().key);
  };
}

}  // namespace

struct Fleet::Incarnation {
  Incarnation(Stage& stage, sim::Process& spawned, bool relays)
      : process(spawned),
        thread(spawned),
        services(stage.environment, thread,
                 {stage.redis, stage.database, stage.gateway, stage.scenario.charge},
                 handler_for(stage, relays)) {
    const Workload& workload = stage.scenario.workload;
    if (relays) {
      relay.emplace(stage.environment, thread, services, stage.outbox, workload);
    } else {
      loop.emplace(stage.kafka, thread, workload, [this, &stage](const Record& record) {
        return services.handle(record, ++stage.ledger[record.payment].deliveries);
      });
    }
  }

  Task<> run() { return loop ? loop->run() : relay->run(); }
  void stop() { loop ? loop->stop() : relay->stop(); }

  sim::Process& process;
  sim::Thread thread;
  ServiceClients services;
  /// It has one or the other.
  std::optional<kafka::PollLoop> loop;
  std::optional<Relay> relay;
  bool stopping = false;
};

struct Fleet::Slot {
  Slot(Fleet& fleet, ConsumerId consumer)
      : host(host_of(consumer)),
        relays(consumer == fleet.stage_.scenario.relay),
        restart(fleet.stage_.clock, [&fleet, consumer] { fleet.start(consumer); }) {}

  sim::HostId host;
  bool relays;
  std::unique_ptr<Incarnation> live;
  sim::Timer restart;
  /// It is to start as soon as it may.
  bool wanted = false;
};

Fleet::Fleet(Stage& stage) : stage_(stage) {
  const Scenario& scenario = stage.scenario;
  std::vector<kafka::JoinRequest> members;
  for (std::size_t place = 0; place < scenario.consumers.size(); ++place) {
    const Slot& slot =
        *slots_.emplace_back(std::make_unique<Slot>(*this, static_cast<ConsumerId>(place)));
    if (place < scenario.members) {
      members.push_back(scenario.kafka.consumer.join_request(stage.host(slot.host), {}));
    }
  }
  stage.kafka.group().begin_with(members);
  for (const auto& member : stage.kafka.group().members()) {
    Slot& slot = *slots_[index(*consumer_on(member.request.host->id()))];
    incarnate(slot).loop->begin_as(member);
    run(slot);
  }
  if (scenario.strategy.has_relay()) {
    Slot& slot = *slots_[index(*scenario.relay)];
    incarnate(slot);
    run(slot);
  }
}

Fleet::~Fleet() {
  // Only an exception leaves work deferred, and that work must not run now.
  stage_.scheduler.discard_deferred();
  for (const auto& slot : slots_) {
    if (slot->live) dying_.push_back(std::move(slot->live));
  }
  for (const auto& incarnation : dying_) incarnation->thread.unwind();
  stage_.scheduler.discard_deferred();
}

Fleet::Incarnation& Fleet::incarnate(Slot& slot) {
  slot.live = std::make_unique<Incarnation>(stage_, stage_.spawn(slot.host), slot.relays);
  return *slot.live;
}

void Fleet::run(Slot& slot) {
  Incarnation& live = *slot.live;
  live.thread.start(live.run(), [this, &slot, &process = live.process] {
    if (!process.alive()) return;
    one_gave_up_ = one_gave_up_ || !slot.live->stopping;
    end(slot, To::stopped);
  });
}

void Fleet::launch_if_wanted(Slot& slot) {
  if (!slot.wanted || slot.live || (shutdowns_ > 0 && !slot.relays)) return;
  slot.wanted = false;
  stage_.trace.emit(event::ProcessChanged{slot.host, To::started});
  incarnate(slot);
  run(slot);
}

// The process may be in the middle of a call, so it is only marked dead here. Its sockets close
// and its coroutine unwinds once the current event has returned, and then it is freed.
void Fleet::end(Slot& slot, To how) {
  stage_.trace.emit(event::ProcessChanged{slot.host, how});
  Incarnation& dead = *dying_.emplace_back(std::move(slot.live));
  dead.process.kill();
  stage_.scheduler.defer([this, &slot, &dead] {
    stage_.close_connections_of(dead.process);
    dead.thread.unwind();
    stage_.scheduler.defer([this, &slot, &dead] {
      std::erase_if(dying_, [&dead](const auto& each) { return each.get() == &dead; });
      launch_if_wanted(slot);
    });
  });
}

bool Fleet::start(ConsumerId consumer) {
  Slot& slot = *slots_[index(consumer)];
  if (slot.relays && !stage_.scenario.strategy.has_relay()) return false;
  if (slot.wanted || (slot.live && !slot.live->stopping)) return false;
  slot.restart.cancel();
  slot.wanted = true;
  launch_if_wanted(slot);
  return true;
}

bool Fleet::stop(ConsumerId consumer) {
  Slot& slot = *slots_[index(consumer)];
  const bool was_coming = std::exchange(slot.wanted, false) || slot.restart.armed();
  slot.restart.cancel();
  if (!slot.live || std::exchange(slot.live->stopping, true)) return was_coming;
  slot.live->stop();
  return true;
}

bool Fleet::crash(ConsumerId consumer, Timeout restart_after) {
  Slot& slot = *slots_[index(consumer)];
  if (!slot.live) return false;
  slot.wanted = false;
  if (restart_after) slot.restart.arm(stage_.now() + *restart_after);
  end(slot, To::killed);
  return true;
}

bool Fleet::pause(ConsumerId consumer, Duration duration) {
  const Slot& slot = *slots_[index(consumer)];
  if (!slot.live) return false;
  slot.live->process.pause();
  stage_.clock.after(duration, [this, &process = slot.live->process] {
    process.resume();
    if (process.running()) stage_.trace.emit(event::ProcessChanged{process.host().id(), To::woke});
  });
  return true;
}

void Fleet::shut_down(Duration grace) {
  ++shutdowns_;
  for (const auto& slot : slots_) {
    if (!slot->live || slot->relays) continue;
    if (!std::exchange(slot->live->stopping, true)) {
      slot->wanted = true;
      slot->live->stop();
    }
    stage_.clock.after(grace, [this, &slot = *slot, &process = slot->live->process] {
      if (process.alive()) end(slot, To::killed);
    });
  }
}

void Fleet::reopen() {
  --shutdowns_;
  for (const auto& slot : slots_) launch_if_wanted(*slot);
}

bool Fleet::any_alive() const {
  return std::ranges::any_of(slots_, [](const auto& slot) { return slot->live && !slot->relays; });
}

bool Fleet::deserted() const {
  return !one_gave_up_ && std::ranges::none_of(slots_, [this](const auto& slot) {
    return !slot->relays && presence(*consumer_on(slot->host)).staying;
  });
}

Presence Fleet::presence(ConsumerId consumer) const {
  const Slot& slot = *slots_[index(consumer)];
  return {slot.live != nullptr,
          slot.wanted || slot.restart.armed() || (slot.live && !slot.live->stopping)};
}

kafka::Positions Fleet::in_hand() const {
  kafka::Positions records;
  for (const auto& slot : slots_) {
    if (slot->live && !slot->relays)
      std::ranges::copy(slot->live->loop->in_hand(), std::back_inserter(records));
  }
  return records;
}

}  // namespace idemsim::harness
