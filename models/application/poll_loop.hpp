// Models the consumer's application thread. It polls, delivers each record to the handler, applies
// the error policy and commits. It behaves like Spring's listener container with
// DefaultErrorHandler, or like a hand-written poll loop.
#pragma once

#include <cstdint>
#include <memory>

#include "models/application/commit_policy.hpp"
#include "models/application/failed_record_tracker.hpp"
#include "models/application/worker_pool.hpp"
#include "models/kafka/client/consumer.hpp"

namespace idemsim::kafka {

class PollLoop {
 public:
  /// `consumer_index` is this consumer's number among the consumers of its process.
  PollLoop(Subscription& subscription, Application& application, const Workload& workload,
           std::uint32_t consumer_index);

  sim::Thread& thread() const { return handler_thread_.thread; }
  void start_as_member(const Group::MemberAssignment& assignment) {
    consumer_.start_as_member(assignment);
  }
  /// Runs until `stop` is called or the error policy stops the consumer.
  Task<> run();
  /// Asks the loop to stop after it has finished the records of the current poll.
  void stop();

  /// Whether it is the consumer with this index in this group.
  bool is(const Subscription& subscription, std::uint32_t consumer_index) const {
    return &context_.subscription == &subscription && context_.thread == consumer_index;
  }
  /// Appends the orders that have been polled but not yet finished.
  void list_in_progress(std::vector<PaymentId>& orders) const;

  /// The exact number of failed attempts matters if they are limited, or if the handler reads it.
  void add_to(sim::StateDigest& digest, bool handler_reads_the_attempt) const;

 private:
  enum class Next : std::uint8_t { next_record, same_record, poll };

  /// What the loop is waiting for, as far as a digest of the state can cover it.
  enum class Awaits : std::uint8_t { something_else, poll, commit_before_poll, commit_of_a_record };

  Task<Next> attempt(Position position);
  Task<Next> handle_error(Position position, Error error);
  Task<> back_off(int attempts);
  /// Call this straight after the attempt that has ended with `error`.
  ExceptionClass class_of(Error error) const;
  void postpone(Position position, Duration delay);
  void seek_back();

  Task<> handle_as_batch();
  Positions acknowledge_batch(bool given_up);
  Task<std::optional<Error>> commit_as_part_of_the_attempt(bool is_the_first);
  Task<> fail_batch_at(std::size_t place, Error error);
  Task<CommitError> commit_records_before(std::size_t place);
  Task<> poll_while_paused(Duration duration);
  Task<bool> give_up_batch();
  Task<> submit_to_workers();
  Task<> collect_from_workers();
  Task<> drain_workers();

  Task<> handle_in_transactions();
  void drop_after_a_fence();
  void apply_the_default_processor(const Positions& records, Error error);
  Task<Outcome> run_transaction(const Positions& records);
  Task<std::optional<Error>> send_offsets_after(Outcome outcome, const Positions& records);
  Task<Outcome> call_error_handler(Error error, std::optional<std::size_t> failed_at);
  Task<bool> seek_or_recover(std::size_t place, Error error);
  Task<Outcome> retry_batch_in_transaction(Error error);

  /// Marks the record as finished, and returns the positions that must be committed now.
  Positions acknowledge(Position position, bool given_up);
  Task<std::optional<Error>> commit(Positions positions);
  Task<> on_revoke(Partitions partitions);
  void wake();
  /// Whether Spring's listener returns, and so acknowledges, before a worker has handled the
  /// record.
  bool acknowledges_on_submit() const;

  HandlerThread handler_thread_;
  sim::Thread* background_;
  sim::Timer wake_both_;
  ClientContext context_;
  const ClientSettings& settings_;
  std::unique_ptr<CommitPolicy> policy_;
  Consumer consumer_;
  /// Null unless the listener runs in Kafka transactions.
  std::unique_ptr<TransactionalProducer> transaction_;
  Dispatcher dispatcher_;
  std::optional<WorkerPool> workers_;

  Awaits awaits_ = Awaits::something_else;
  Positions batch_;
  std::size_t next_ = 0;
  /// The partitions that have been revoked or lost since the current batch was polled.
  Partitions lost_;
  FailedRecordTracker failures_;
  /// The counts of Spring's default AfterRollbackProcessor, if `failures_` is an error handler's.
  FailedRecordTracker failed_transactions_;
  /// How many transactions of a batch listener have been rolled back since one last committed.
  int rollbacks_ = 0;
};

}  // namespace idemsim::kafka
