#include "models/application/worker_pool.hpp"

#include <algorithm>

namespace idemsim::kafka {

WorkerPool::WorkerPool(ClientContext& context, Application& application, Dispatcher& dispatcher,
                       std::function<void()> on_progress)
    : context_(context),
      dispatcher_(dispatcher),
      progress_(context.process, std::move(on_progress)),
      wake_workers_(context.process, [this] {
        for (const HandlerThread& handler_thread : threads_) {
          if (!context_.process.running()) return wake_workers_.arm(context_.now());
          handler_thread.thread.wake();
        }
      }) {
  for (int worker = 0; worker < context.client().workers; ++worker) {
    const HandlerThread& handler_thread = threads_.emplace_back(application.new_handler_thread());
    handler_thread.thread.start(work(handler_thread), [] {});
  }
}

void WorkerPool::submit(const Positions& records) {
  for (const Position& record : records) {
    const JobPtr& job = queue_.emplace_back(std::make_shared<Job>(Job{record}));
    unfinished_.push_back(job);
    unreported_[record.partition].push_back(job);
  }
  if (!records.empty()) wake_workers_.arm(context_.now());
}

Task<> WorkerPool::work(const HandlerThread& handler_thread) {
  for (;;) {
    while (queue_.empty()) co_await handler_thread.thread.wait();
    const JobPtr job = std::move(queue_.front());
    queue_.pop_front();
    if (queue_.empty()) progress_.arm(context_.now());
    if (!wants_to_stop_) {
      const std::optional<Finished> finished = co_await handle(handler_thread, job->position);
      if (finished) finish(*job, *finished);
    }
    unfinished_.erase(std::ranges::find(unfinished_, job));
    progress_.arm(context_.now());
  }
}

// With asyncAcks, the container matches an ack to a record by its offset. A late ack from before a
// rebalance therefore counts if the same record has been polled again.
void WorkerPool::finish(Job& job, const Finished& finished) {
  job.finished = finished;
  const auto pending = unreported_.find(job.position.partition);
  if (!context_.client().async_acks || pending == unreported_.end()) return;
  for (const JobPtr& other : pending->second) {
    if (other->position == job.position) other->finished = finished;
  }
}

// Returns nothing if the record is abandoned. It is then never acknowledged, and leaves a gap in
// the offsets.
Task<std::optional<WorkerPool::Finished>> WorkerPool::handle(const HandlerThread& handler_thread,
                                                             Position position) {
  const ClientSettings& settings = context_.client();
  for (int attempts = 0;;) {
    const Outcome outcome = co_await dispatcher_.deliver(handler_thread, position, attempts);
    if (withholds_the_ack(outcome, context_.subscription.settings())) co_return std::nullopt;
    const auto* error = std::get_if<Error>(&outcome);
    const auto* later = std::get_if<RetryLater>(&outcome);
    if (error == nullptr && later == nullptr) co_return Finished{position, false};
    // The exception from nack() ends the worker's task, and the container never sees it.
    if (later != nullptr && settings.nack_throws()) co_return std::nullopt;

    if (error != nullptr) ++attempts;
    if (error != nullptr && !dispatcher_.may_retry(*error, attempts)) {
      const bool disposed_of = co_await dispatcher_.give_up(handler_thread.thread, position);
      wants_to_stop_ = wants_to_stop_ || settings.on_exhausted == OnExhausted::stop;
      if (settings.on_exhausted == OnExhausted::stop) co_return std::nullopt;
      if (settings.on_exhausted == OnExhausted::move_on && settings.async_acks)
        co_return std::nullopt;
      if (disposed_of) co_return Finished{position, true};
      attempts = 0;
    }
    const Time until = handler_thread.thread.now() +
                       (later != nullptr ? later->after : settings.backoff_after(attempts));
    while (handler_thread.thread.now() < until && retries_)
      co_await handler_thread.thread.wait(until);
    if (!retries_) co_return std::nullopt;
  }
}

std::vector<WorkerPool::Finished> WorkerPool::take_finished(bool gap_free) {
  std::vector<Finished> all;
  for (auto& [partition, jobs] : unreported_) {
    for (auto job = jobs.begin(); job != jobs.end() && ((*job)->finished || !gap_free);) {
      if (!(*job)->finished) {
        ++job;
        continue;
      }
      all.push_back(*(*job)->finished);
      job = jobs.erase(job);
    }
  }
  return all;
}

bool WorkerPool::has_missing_acks() const {
  return std::ranges::any_of(unreported_, [](const auto& partition) {
    return std::ranges::any_of(partition.second, [](const JobPtr& job) { return !job->finished; });
  });
}

void WorkerPool::forget(const Partitions& partitions) {
  for (const Partition partition : partitions) unreported_.erase(partition);
}

void WorkerPool::stop_retrying() {
  retries_ = false;
  wake_workers_.arm(context_.now());
}

Positions WorkerPool::in_progress() const {
  Positions records;
  records.reserve(unfinished_.size());
  for (const JobPtr& job : unfinished_) records.push_back(job->position);
  return records;
}

void WorkerPool::add_to(sim::StateDigest& digest) const {
  // An idle pool has no jobs, and the scheduler adds the timers.
  digest.leave_out(threads_, queue_, unfinished_, progress_, wake_workers_);

  const bool has_unreported_jobs =
      std::ranges::any_of(unreported_, [](const auto& jobs) { return !jobs.second.empty(); });
  if (!idle() || has_unreported_jobs) digest.refuse();
  digest.add(retries_, wants_to_stop_);
}

}  // namespace idemsim::kafka
