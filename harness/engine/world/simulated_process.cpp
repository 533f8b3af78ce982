#include "harness/engine/world/simulated_process.hpp"

#include <utility>

#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {

SimulatedProcess::SimulatedProcess(World& world, sim::Process& spawned, std::uint32_t application)
    : ConsumerProcess(spawned),
      world_(world),
      application_(application),
      part_(world.pipeline.applications[application]),
      pool_(spawned, world.database),
      shutdown_deadline_(spawned, [this] { exit_without_waiting(); }) {
  part_.program->start(handlers_);
  const Workload& workload = world.scenario.workload;
  const auto& subscriptions = world.kafka.subscriptions();
  for (const std::uint32_t listener : part_.listeners) {
    kafka::Subscription& subscription = *subscriptions[listener];
    for (int number = 0; number < subscription.settings().client.concurrency; ++number)
      loops_.emplace_back(subscription, *this, workload, number);
  }
  kafka::Subscription& own = *subscriptions[part_.listeners.empty() ? 0 : part_.listeners.front()];
  if (!part_.table.empty()) {
    sim::Thread& thread = new_thread();
    relay_.emplace(own, thread, new_services(thread), world.outbox_of(part_), workload);
  }
  for (const HandlerSet::Job& job : handlers_.jobs) {
    sim::Thread& thread = new_thread();
    jobs_.emplace_back(own, thread, new_services(thread), job, jobs_.size(), workload);
  }
}

ServiceClients& SimulatedProcess::new_services(sim::Thread& thread) {
  const Backends backends{.redis = world_.redis,
                          .database = world_.database,
                          .pool = pool_,
                          .gateway = world_.gateway,
                          .charge = world_.scenario.charge,
                          .workload = world_.scenario.workload,
                          .records_lines = application_ == 0};
  return services_.emplace_back(world_.environment, thread, backends, handlers_);
}

kafka::HandlerThread SimulatedProcess::new_handler_thread() {
  sim::Thread& thread = new_thread();
  return {thread, new_services(thread)};
}

std::uint32_t SimulatedProcess::count_delivery(PaymentId payment) {
  note_a_change_of_memory();
  Ledger::Account& account = world_.ledger[payment];
  account.applications |= static_cast<std::uint16_t>(1U << application_);
  return ++account.deliveries;
}

// Reading the memory is costly. Once in each window is enough, since a jump needs two windows
// alike.
void SimulatedProcess::note_a_change_of_memory() {
  const sim::ActivityLog& activity = world_.scheduler.activity();
  if (!activity.recording() ||
      std::exchange(memory_read_in_window_, activity.windows_opened()) == activity.windows_opened())
    return;
  const auto memory_of = part_.program->memory_of;
  const std::optional<std::uint64_t> memory =
      memory_of != nullptr ? memory_of(handlers_.handle) : std::nullopt;
  if (!memory || (last_memory_ && last_memory_ != memory))
    world_.scheduler.activity().note_change();
  last_memory_ = memory;
}

void SimulatedProcess::start_as_member(const kafka::Subscription& subscription,
                                       const kafka::Group::MemberAssignment& assigned) {
  for (kafka::PollLoop& loop : loops_) {
    if (loop.is(subscription, assigned.thread)) loop.start_as_member(assigned);
  }
}

void SimulatedProcess::run(std::function<void()> on_finish) {
  for (JobRunner& job : jobs_)
    job.thread().start(job.run([this] { note_a_change_of_memory(); }), [] {});
  if (relay_) return threads_.front().start(relay_->run(), std::move(on_finish));
  running_ = loops_.size();
  on_finish_ = std::move(on_finish);
  for (kafka::PollLoop& loop : loops_) {
    loop.thread().start(loop.run(), [this, &self = process] {
      if (!self.alive()) return;
      if (--running_ == 0) {
        on_finish_();
      } else {
        stop_poll_loops();
      }
    });
  }
}

void SimulatedProcess::stop() {
  if (relay_) return relay_->stop();
  // The wait starts in an event of the process, because a paused process handles SIGTERM only when
  // it resumes.
  const kafka::Settings& settings = world_.pipeline.listeners[part_.listeners.front()];
  if (const Timeout timeout = settings.client.shutdown_timeout) {
    process.after({}, [this, timeout] { shutdown_deadline_.arm(process.now() + *timeout); });
  }
  stop_poll_loops();
}

void SimulatedProcess::stop_poll_loops() {
  for (kafka::PollLoop& loop : loops_) loop.stop();
}

// DefaultLifecycleProcessor only logs the containers that are still running. The JVM then halts, so
// they neither commit nor leave the group.
void SimulatedProcess::exit_without_waiting() {
  world_.trace.emit(event::ShutdownTimedOut{process.host().id()});
  on_finish_();
}

void SimulatedProcess::unwind() {
  for (sim::Thread& thread : threads_) thread.unwind();
}

void SimulatedProcess::list_in_progress(std::vector<PaymentId>& orders) const {
  for (const kafka::PollLoop& loop : loops_) loop.list_in_progress(orders);
}

void SimulatedProcess::add_to(sim::StateDigest& digest) const {
  // `add_handler_memory_to` adds the handlers, and the loops add their threads and the factory.
  digest.leave_out(application_, handlers_, last_memory_, memory_read_in_window_, threads_,
                   producer_factory_);
  // These change only once the process is stopping.
  digest.leave_out(running_, on_finish_, shutdown_deadline_);

  if (stopping || process.paused()) return digest.refuse();
  for (const kafka::PollLoop& loop : loops_)
    loop.add_to(digest, part_.program->may_read_the_attempt);
  if (relay_) relay_->add_to(digest);
  for (const JobRunner& job : jobs_) job.add_to(digest);
  // The time at which a job runs selects its random draws.
  if (!jobs_.empty() && part_.program->may_draw_random_numbers) digest.refuse();
  for (const ServiceClients& services : services_) services.add_to(digest);
  pool_.add_to(digest);
}

void SimulatedProcess::add_handler_memory_to(sim::StateDigest& digest) const {
  const auto memory_of = part_.program->memory_of;
  const std::optional<std::uint64_t> memory =
      memory_of != nullptr ? memory_of(handlers_.handle) : std::nullopt;
  if (!memory) digest.refuse();
  digest.add(memory);
}

}  // namespace idemsim::harness
