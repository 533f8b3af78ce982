#include "harness/engine/world/process_manager.hpp"

#include <algorithm>
#include <utility>

#include "harness/engine/world/simulated_process.hpp"

namespace idemsim::harness {

using To = event::ProcessChanged::To;

struct Fleet::Slot {
  Slot(Fleet& fleet, ConsumerId consumer)
      : host(host_of(consumer)),
        relays(consumer == fleet.stage_.scenario.relay),
        restart(fleet.stage_.clock, [&fleet, consumer] { fleet.start(consumer); }) {}

  sim::HostId host;
  bool relays;
  std::unique_ptr<Life> live;
  sim::Timer restart;
  /// It is to start as soon as it may.
  bool wanted = false;
  /// It is to start this long after it is gone.
  Timeout comeback;
};

Fleet::Fleet(Stage& stage) : stage_(stage) {
  const Scenario& scenario = stage.scenario;
  std::vector<kafka::JoinRequest> members;
  add_slots();
  for (std::size_t place = 0; place < scenario.members; ++place) {
    for (int thread = 0; thread < scenario.kafka.client.concurrency; ++thread)
      members.push_back(
          scenario.kafka.consumer.join_request(stage.host(slots_[place]->host), {}, thread));
  }
  stage.kafka.group().begin_with(members);
  for (const kafka::Group::Seat& seat : stage.kafka.group().seats()) {
    Slot& slot = *slots_[index(*consumer_on(seat.host->id()))];
    if (!slot.live) incarnate(slot);
    static_cast<Incarnation&>(*slot.live).begin_as(seat);
    if (std::cmp_equal(seat.thread + 1, scenario.kafka.client.concurrency)) run(slot);
  }
  if (scenario.strategy.has_relay()) {
    Slot& slot = *slots_[index(*scenario.relay)];
    incarnate(slot);
    run(slot);
  }
}

Fleet::Fleet(Stage& stage, Launcher launcher) : stage_(stage), launcher_(std::move(launcher)) {
  add_slots();
  for (std::size_t place = 0; place < stage.scenario.members; ++place) {
    incarnate(*slots_[place]);
    run(*slots_[place]);
  }
}

void Fleet::add_slots() {
  slots_.reserve(stage_.scenario.consumers.size());
  for (std::uint32_t place = 0; place < stage_.scenario.consumers.size(); ++place)
    slots_.push_back(std::make_unique<Slot>(*this, ConsumerId{place}));
}

Fleet::~Fleet() {
  // Only an exception leaves work deferred, and that work must not run now.
  stage_.scheduler.discard_deferred();
  for (const auto& slot : slots_) {
    if (slot->live) dying_.push_back(std::move(slot->live));
  }
  for (const auto& incarnation : dying_) incarnation->unwind();
  stage_.scheduler.discard_deferred();
}

void Fleet::incarnate(Slot& slot) {
  sim::Process& process = stage_.spawn(slot.host);
  slot.live =
      launcher_ ? launcher_(process) : std::make_unique<Incarnation>(stage_, process, slot.relays);
}

void Fleet::run(Slot& slot) {
  Life& live = *slot.live;
  live.run([this, &slot, &process = live.process] {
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
void Fleet::end(Slot& slot, To how, bool vanishes) {
  if (const auto delay = std::exchange(slot.comeback, {})) slot.restart.arm(stage_.now() + *delay);
  stage_.trace.emit(event::ProcessChanged{slot.host, how});
  Life& dead = *dying_.emplace_back(std::move(slot.live));
  dead.process.kill();
  stage_.scheduler.defer([this, &slot, &dead, vanishes] {
    stage_.close_connections_of(dead.process, vanishes);
    dead.unwind();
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
  slot.comeback.reset();
  slot.wanted = true;
  launch_if_wanted(slot);
  return true;
}

bool Fleet::stop(ConsumerId consumer) {
  Slot& slot = *slots_[index(consumer)];
  const bool was_coming =
      std::exchange(slot.wanted, false) || slot.restart.armed() || slot.comeback;
  slot.restart.cancel();
  slot.comeback.reset();
  if (!slot.live || std::exchange(slot.live->stopping, true)) return was_coming;
  slot.live->stop();
  return true;
}

bool Fleet::crash(ConsumerId consumer, Timeout restart_after, bool vanishes) {
  Slot& slot = *slots_[index(consumer)];
  if (!slot.live) return false;
  slot.wanted = false;
  slot.comeback = restart_after;
  end(slot, To::killed, vanishes);
  return true;
}

void Fleet::redeploy(ConsumerId consumer, Duration grace, Duration restart_after) {
  Slot& slot = *slots_[index(consumer)];
  if (!slot.live || slot.live->stopping) return;
  stop(consumer);
  slot.comeback = restart_after;
  kill_after(slot, grace);
}

void Fleet::kill_after(Slot& slot, Duration grace) {
  stage_.clock.after(grace, [this, &slot, &process = slot.live->process] {
    if (process.alive()) end(slot, To::killed);
  });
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
    kill_after(*slot, grace);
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
  return {slot.live != nullptr, slot.wanted || slot.restart.armed() || slot.comeback ||
                                    (slot.live && !slot.live->stopping)};
}

kafka::Positions Fleet::in_hand() const {
  kafka::Positions records;
  for (const auto& slot : slots_) {
    if (slot->live && !slot->relays)
      std::ranges::copy(slot->live->in_hand(), std::back_inserter(records));
  }
  return records;
}

}  // namespace idemsim::harness
