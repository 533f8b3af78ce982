// A simulated consumer process, or a relay: its threads and their clients.
#pragma once

#include <functional>
#include <list>
#include <optional>

#include "harness/engine/world/consumer_process.hpp"
#include "harness/engine/world/world.hpp"
#include "models/application/job_runner.hpp"
#include "models/application/poll_loop.hpp"
#include "models/application/relay.hpp"

namespace idemsim::harness {

class SimulatedProcess final : public ConsumerProcess, public kafka::Application {
 public:
  SimulatedProcess(World& world, sim::Process& spawned, std::uint32_t application);

  void start_as_member(const kafka::Subscription& subscription,
                       const kafka::Group::MemberAssignment& assigned);
  /// The process finishes once all its poll loops have ended. The first to end stops the others.
  void run(std::function<void()> on_finish) override;
  /// A Spring application exits after its shutdown timeout, even if a poll loop is still running.
  void stop() override;
  void unwind() override;
  void list_in_progress(std::vector<PaymentId>& orders) const override;
  void add_to(sim::StateDigest& digest) const override;
  void add_handler_memory_to(sim::StateDigest& digest) const override;

 private:
  sim::Thread& new_thread() override { return threads_.emplace_back(process); }
  kafka::HandlerThread new_handler_thread() override;
  kafka::ProducerFactory& producer_factory() override { return producer_factory_; }
  std::uint32_t count_delivery(PaymentId payment) override;
  ServiceClients& new_services(sim::Thread& thread);
  /// Tells the activity log if the handler's memory differs from when this was last called.
  void note_a_change_of_memory();
  void stop_poll_loops();
  void exit_without_waiting();

  World& world_;
  std::uint32_t application_;
  const Pipeline::Part& part_;
  HandlerSet handlers_;
  std::optional<std::uint64_t> last_memory_;
  std::uint64_t memory_read_in_window_ = 0;
  std::list<sim::Thread> threads_;
  database::Pool pool_;
  kafka::ProducerFactory producer_factory_;
  std::list<ServiceClients> services_;
  /// A consumer process has one poll loop for each listener thread, and a relay has `relay_`.
  std::list<kafka::PollLoop> loops_;
  std::optional<Relay> relay_;
  std::list<JobRunner> jobs_;
  std::size_t running_ = 0;
  std::function<void()> on_finish_;
  sim::Timer shutdown_deadline_;
};

}  // namespace idemsim::harness
