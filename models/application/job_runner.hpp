// Runs one background job of a process, as Spring does for @Scheduled(fixedDelay). The first run
// comes one period after the start, and each later one a period after the last has ended.
#pragma once

#include <functional>

#include "models/application/service_clients.hpp"

namespace idemsim {

class JobRunner {
 public:
  /// `number` tells the jobs of one process apart.
  JobRunner(kafka::Subscription& subscription, sim::Thread& thread, ServiceClients& services,
            const HandlerSet::Job& job, std::uint32_t number, const Workload& workload);

  /// Runs for as long as the process lives.
  Task<> run(std::function<void()> before_each_run);
  sim::Thread& thread() const { return thread_; }

  void add_to(sim::StateDigest& digest) const;

 private:
  Time& locked_until() const;
  /// Returns false if another process holds the lock.
  bool take_the_lock_until(Time end);

  sim::Thread& thread_;
  ServiceClients& services_;
  const HandlerSet::Job& job_;
  kafka::ClientContext context_;
  kafka::Publisher publisher_;
  /// Empty while the job is running.
  std::optional<Time> next_run_;
};

}  // namespace idemsim
