#include "harness/engine/world/process_manager.hpp"

#include <algorithm>
#include <utility>

#include "harness/engine/world/simulated_process.hpp"

namespace idemsim::harness {

using To = event::ProcessChanged::To;

// One consumer of the scenario, across all its restarts.
struct ProcessManager::Slot {
  Slot(ProcessManager& processes, ConsumerId consumer)
      : host(host_of(consumer)),
        application(processes.world_.scenario.application_of(consumer)),
        restart(processes.world_.clock, [&processes, consumer] { processes.start(consumer); }),
        started_up(processes.world_.clock, [&processes, this] { processes.launch(*this); }) {}

  sim::HostId host;
  std::uint32_t application;
  /// Null while the consumer is not running.
  std::unique_ptr<ConsumerProcess> live;
  sim::Timer restart;
  /// Armed during client.start_up_time, while the consumer is still only `wanted`.
  sim::Timer started_up;
  std::uint32_t launches = 0;
  /// The consumer is to start as soon as nothing prevents it.
  bool wanted = false;
  /// The consumer is to start again this long after its process has ended.
  Timeout restart_delay;
};

ProcessManager::ProcessManager(World& world) : world_(world) {
  add_slots();
  for (std::uint32_t number = 0; number < world.pipeline.applications.size(); ++number)
    start_members(number);
}

void ProcessManager::start_members(std::uint32_t application) {
  std::vector<Slot*> members;
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    if (application == 0 ? number < world_.scenario.members
                         : slots_[number]->application == application)
      members.push_back(slots_[number].get());
  }
  const std::vector<std::uint32_t>& listeners = world_.pipeline.applications[application].listeners;
  for (const std::uint32_t listener : listeners) {
    kafka::Subscription& subscription = *world_.kafka.subscriptions()[listener];
    const kafka::Settings& settings = subscription.settings();
    std::vector<kafka::JoinRequest> requests;
    for (const Slot* member : members) {
      for (int thread = 0; thread < settings.client.concurrency; ++thread)
        requests.push_back(settings.consumer.join_request(world_.host(member->host), {}, thread));
    }
    subscription.group().begin_with(requests);
    for (const kafka::Group::MemberAssignment& assigned :
         subscription.group().member_assignments()) {
      Slot& slot = *slots_[index(*consumer_on(assigned.host->id()))];
      if (!slot.live) create_process(slot);
      static_cast<SimulatedProcess&>(*slot.live).start_as_member(subscription, assigned);
      if (listener == listeners.back() &&
          std::cmp_equal(assigned.thread + 1, settings.client.concurrency))
        run(slot);
    }
  }
  if (!listeners.empty()) return;
  for (Slot* relay : members) {
    create_process(*relay);
    run(*relay);
  }
}

ProcessManager::ProcessManager(World& world, Launcher launcher)
    : world_(world), launcher_(std::move(launcher)) {
  add_slots();
  for (std::size_t number = 0; number < world.scenario.members; ++number) {
    create_process(*slots_[number]);
    run(*slots_[number]);
  }
}

void ProcessManager::add_slots() {
  slots_.reserve(world_.scenario.consumers.size());
  for (std::uint32_t number = 0; number < world_.scenario.consumers.size(); ++number)
    slots_.push_back(std::make_unique<Slot>(*this, ConsumerId{number}));
}

ProcessManager::~ProcessManager() {
  // Only an exception leaves work deferred, and that work must not run now.
  world_.scheduler.discard_deferred();
  for (const auto& slot : slots_) {
    if (slot->live) dying_.push_back(std::move(slot->live));
  }
  for (const auto& incarnation : dying_) incarnation->unwind();
  world_.scheduler.discard_deferred();
}

void ProcessManager::create_process(Slot& slot) {
  sim::Process& process = world_.spawn(slot.host);
  slot.live = launcher_ ? launcher_(process)
                        : std::make_unique<SimulatedProcess>(world_, process, slot.application);
}

void ProcessManager::run(Slot& slot) {
  ConsumerProcess& live = *slot.live;
  live.run([this, &slot, &process = live.process] {
    if (!process.alive()) return;
    stopped_by_policy_ = stopped_by_policy_ || !slot.live->stopping;
    end(slot, To::stopped);
  });
}

bool ProcessManager::may_launch(const Slot& slot) const {
  return slot.wanted && !slot.live && (shutdowns_ == 0 || slot.application != 0);
}

// A real process takes its own time to start.
void ProcessManager::launch_if_wanted(Slot& slot) {
  if (!may_launch(slot)) return;
  const std::vector<std::uint32_t>& listeners =
      world_.pipeline.applications[slot.application].listeners;
  const sim::Latency& start_up =
      world_.pipeline.listeners[listeners.empty() ? 0 : listeners.front()].client.start_up_time;
  if (launcher_ || start_up.high() == Duration::zero()) return launch(slot);
  const std::uint64_t key = sim::key_of(world_.host(slot.host).key(), ++slot.launches);
  slot.started_up.arm(world_.now() + start_up.draw(world_.environment.network.random, key));
}

void ProcessManager::launch(Slot& slot) {
  if (!may_launch(slot)) return;
  slot.wanted = false;
  world_.trace.emit(event::ProcessChanged{slot.host, To::started});
  create_process(slot);
  run(slot);
}

// The process may be in the middle of a call, so it is only marked dead here. Its sockets close
// and its coroutine unwinds once the current event has returned, and then it is freed.
void ProcessManager::end(Slot& slot, To how, bool vanishes) {
  if (const auto delay = std::exchange(slot.restart_delay, {}))
    slot.restart.arm(world_.now() + *delay);
  world_.trace.emit(event::ProcessChanged{slot.host, how});
  ConsumerProcess& dead = *dying_.emplace_back(std::move(slot.live));
  dead.process.kill();
  world_.scheduler.defer([this, &slot, &dead, vanishes] {
    world_.close_connections_of(dead.process, vanishes);
    dead.unwind();
    world_.scheduler.defer([this, &slot, &dead] {
      std::erase_if(dying_, [&dead](const auto& each) { return each.get() == &dead; });
      launch_if_wanted(slot);
    });
  });
}

bool ProcessManager::start(ConsumerId consumer) {
  Slot& slot = *slots_[index(consumer)];
  // A script may name the relay although the strategy has none.
  if (slot.application >= world_.pipeline.applications.size()) return false;
  if (slot.wanted || (slot.live && !slot.live->stopping)) return false;
  slot.restart.cancel();
  slot.restart_delay.reset();
  slot.wanted = true;
  launch_if_wanted(slot);
  return true;
}

bool ProcessManager::stop(ConsumerId consumer) {
  Slot& slot = *slots_[index(consumer)];
  const bool was_coming =
      std::exchange(slot.wanted, false) || slot.restart.armed() || slot.restart_delay;
  slot.restart.cancel();
  slot.restart_delay.reset();
  if (!slot.live || std::exchange(slot.live->stopping, true)) return was_coming;
  slot.live->stop();
  return true;
}

bool ProcessManager::crash(ConsumerId consumer, Timeout restart_after, bool vanishes) {
  Slot& slot = *slots_[index(consumer)];
  if (!slot.live) return false;
  slot.wanted = false;
  slot.restart_delay = restart_after;
  end(slot, To::killed, vanishes);
  return true;
}

void ProcessManager::redeploy(ConsumerId consumer, Duration grace, Duration restart_after) {
  Slot& slot = *slots_[index(consumer)];
  if (!slot.live || slot.live->stopping) return;
  stop(consumer);
  slot.restart_delay = restart_after;
  kill_after(slot, grace);
}

void ProcessManager::kill_after(Slot& slot, Duration grace) {
  world_.clock.after(grace, [this, &slot, &process = slot.live->process] {
    if (process.alive()) end(slot, To::killed);
  });
}

bool ProcessManager::pause(ConsumerId consumer, Duration duration, bool timeout_wins) {
  const Slot& slot = *slots_[index(consumer)];
  if (!slot.live) return false;
  slot.live->process.pause();
  if (timeout_wins) slot.live->process.let_timeouts_win();
  world_.clock.after(duration, [this, &process = slot.live->process] {
    process.resume();
    if (process.running()) world_.trace.emit(event::ProcessChanged{process.host().id(), To::woke});
  });
  return true;
}

void ProcessManager::shut_down(Duration grace) {
  ++shutdowns_;
  for (const auto& slot : slots_) {
    if (!slot->live || slot->application != 0) continue;
    if (!std::exchange(slot->live->stopping, true)) {
      slot->wanted = true;
      slot->live->stop();
    }
    kill_after(*slot, grace);
  }
}

void ProcessManager::reopen() {
  --shutdowns_;
  for (const auto& slot : slots_) launch_if_wanted(*slot);
}

bool ProcessManager::any_alive() const {
  return std::ranges::any_of(slots_,
                             [](const auto& slot) { return slot->live && slot->application == 0; });
}

bool ProcessManager::no_consumer_left() const {
  if (stopped_by_policy_) return false;
  std::vector<bool> has_a_consumer(world_.scenario.applications.size() + 1);
  for (const auto& slot : slots_) {
    if (slot->application < has_a_consumer.size() && status_of(*consumer_on(slot->host)).staying)
      has_a_consumer[slot->application] = true;
  }
  return std::ranges::count(has_a_consumer, false) > 0;
}

void ProcessManager::report_statuses(std::span<ConsumerStatus> statuses) const {
  for (std::uint32_t consumer = 0; consumer < statuses.size(); ++consumer)
    statuses[consumer] = status_of(ConsumerId{consumer});
}

ConsumerStatus ProcessManager::status_of(ConsumerId consumer) const {
  const Slot& slot = *slots_[index(consumer)];
  return {slot.live != nullptr, slot.wanted || slot.restart.armed() || slot.restart_delay ||
                                    (slot.live && !slot.live->stopping)};
}

std::vector<PaymentId> ProcessManager::in_progress() const {
  std::vector<PaymentId> orders;
  for (const auto& slot : slots_) {
    if (slot->live) slot->live->list_in_progress(orders);
  }
  return orders;
}

void ProcessManager::add_to(sim::StateDigest& digest) const {
  // It is fixed for a run.
  digest.leave_out(launcher_);

  if (shutdowns_ > 0 || !dying_.empty()) return digest.refuse();
  digest.add(stopped_by_policy_);
  for (const auto& slot : slots_) {
    digest.add(slot->live != nullptr, slot->wanted);
    // The scheduler adds the timer, and the count of launches only selects random draws.
    digest.leave_out(slot->application, slot->started_up, slot->launches);
    // It is set only while the process is stopping, and such a process has no digest.
    digest.leave_out(slot->restart_delay);
    digest.add_wait(slot->restart.armed() ? slot->restart.due() : sim::never);
    if (world_.host(slot->host).is_isolated_at(world_.now())) digest.refuse();
    if (slot->live) slot->live->add_to(digest);
  }
}

void ProcessManager::add_handler_memory_to(sim::StateDigest& digest) const {
  for (const auto& slot : slots_) {
    if (slot->live) slot->live->add_handler_memory_to(digest);
  }
}

}  // namespace idemsim::harness
