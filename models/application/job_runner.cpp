#include "models/application/job_runner.hpp"

namespace idemsim {
namespace {

// Keeps the random keys of a job's producer apart from those of the process's consumers.
constexpr std::uint32_t first_job_thread = 1U << 20U;

}  // namespace

JobRunner::JobRunner(kafka::Subscription& subscription, sim::Thread& thread,
                     ServiceClients& services, const HandlerSet::Job& job, std::uint32_t number,
                     const Workload& workload)
    : thread_(thread),
      services_(services),
      job_(job),
      context_(subscription, thread.process(), nullptr, first_job_thread + number),
      publisher_(context_, workload) {
  services.publish_with(publisher_);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine owns its arguments.
Task<> JobRunner::run(std::function<void()> before_each_run) {
  const std::uint64_t job = sim::key_of(thread_.process().host().key(), context_.thread);
  for (;;) {
    next_run_ = thread_.now() + job_.every;
    co_await thread_.sleep(job_.every);
    next_run_.reset();
    before_each_run();
    context_.activity().note_action(job, thread_.now());
    const Time lock_ends = thread_.now() + job_.lock_at_most_for;
    if (job_.one_at_a_time && !take_the_lock_until(lock_ends)) continue;
    // The key has the time in it, so that a process that restarts does not draw the same ids again.
    co_await services_.run_job(job_, sim::key_of(job, thread_.now().time_since_epoch().count()));
    if (job_.one_at_a_time && locked_until() == lock_ends) locked_until() = Time();
  }
}

Time& JobRunner::locked_until() const {
  const std::uint64_t lock =
      sim::key_of(context_.subscription.settings().listener, context_.thread);
  return context_.cluster.environment().job_locks[lock];
}

// ShedLock's UPDATE succeeds if the row's lock_until has passed. The model makes no call for it.
bool JobRunner::take_the_lock_until(Time end) {
  services_.note_time_limit(job_.lock_at_most_for);
  if (locked_until() > thread_.now()) {
    context_.note_deadline(kafka::ClientContext::Deadline::job_lock, locked_until());
    return false;
  }
  locked_until() = end;
  return true;
}

void JobRunner::add_to(sim::StateDigest& digest) const {
  // It is fixed for a run.
  digest.leave_out(context_);

  if (job_.one_at_a_time) digest.add_wait(locked_until());
  if (!next_run_) return digest.refuse();
  digest.add_wait(*next_run_);
  publisher_.add_to(digest);
}

}  // namespace idemsim
