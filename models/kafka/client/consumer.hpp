// Models the blocking calls of a Kafka consumer, such as poll(), commitSync() and close().
//
// In Java, partitions are revoked and assigned only inside poll() and close(), so a consumer that
// was removed from the group still finishes its batch. Without a rebalance callback, librdkafka
// rebalances on a background thread, whatever the application is doing.
#pragma once

#include <memory>
#include <optional>

#include "models/kafka/client/committer.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

class Consumer final : public Participant {
 public:
  /// Stands for both onPartitionsRevoked and onPartitionsLost.
  using RevokeListener = std::function<Task<>(Partitions)>;

  /// `background` is null unless the client rebalances on a background thread. If it does, the
  /// context's `wake` must wake both threads.
  Consumer(ClientContext& context, const Workload& workload, sim::Thread& thread,
           sim::Thread* background, RevokeListener on_revoke);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() { context_.subscription.remove_participant(*this); }

  /// Starts as the given member of a stable group, at offset 0.
  void start_as_member(const Group::MemberAssignment& assignment);

  /// Waits for records and puts them in `records`. Returns without any at the time `until`, or
  /// after `end_current_poll` or `wake_up`.
  Task<> poll(Positions& records, Time until);
  Task<CommitError> commit_sync(Positions positions);
  void commit_async(const Positions& positions) { committer_.commit_async(positions); }
  /// Who a transaction's offsets are sent as. It may be out of date, which fences a zombie.
  Credentials group_metadata() const;
  /// Tells the client that the application has finished the record before `next`.
  void store(Position next);
  void seek(Position position) { fetcher_.seek(position); }
  void pause(Partition partition, Time until) { fetcher_.pause(partition, until); }
  /// Pauses every partition, or resumes them.
  void pause_all(bool on) { all_paused_ = on; }
  /// Tells the consumer whether worker threads are still handling its records.
  void set_busy(bool on) { busy_ = on; }
  /// Called after each record, so that a client without a heartbeat thread can send its heartbeat.
  /// Returns true if the application should drop its batch and poll.
  bool between_records();

  /// Makes the current or the next poll() return at once.
  void end_current_poll() { poll_must_end_ = true; }
  /// Makes this and every later poll() return at once.
  void wake_up() { woken_ = true; }
  bool woken() const { return woken_ || context_.fatal; }
  /// Revokes the partitions and leaves the group, without an auto-commit.
  Task<> unsubscribe();
  Task<> close();

  bool steady() const override;
  bool keeps_session() const override;
  bool settled() const override;
  void note_jump(Duration skipped, Time since) override { membership_->note_jump(skipped, since); }

  /// The application must be inside `poll`, or inside `commit_sync` if it says that it `commits`.
  void add_to(sim::StateDigest& digest, bool commits) const;

 private:
  /// Holds a reply. It is shared because the reply may arrive after the caller has stopped waiting.
  template <class Value>
  using Slot = std::shared_ptr<std::optional<Value>>;
  struct CommitInProgress {
    const Positions* positions;
    Time deadline;
    int failures = 0;
  };

  template <class Value>
  auto callback_for(const Slot<Value>& slot);

  /// Whether the consumer must rejoin, apply a new assignment, fetch offsets or make its initial
  /// commit.
  bool assignment_needs_update() const;
  Task<> update_assignment(sim::Thread& thread);
  Task<> update_assignment_in_background(sim::Thread& thread);
  Task<> rejoin(sim::Thread& thread);
  Task<> complete_join(sim::Thread& thread);
  Task<> revoke(Partitions partitions, bool lost);
  Task<> fetch_positions(sim::Thread& thread);
  Task<CommitError> commit_until(sim::Thread& thread, Positions positions, Time deadline);
  void request_offsets(const Slot<OffsetFetchReply>& slot);
  Positions apply_fetched_offsets(const OffsetFetchReply& reply);
  void set_idle(bool idle);

  ClientContext& context_;
  const ConsumerSettings& settings_;
  sim::Thread& thread_;
  const bool has_background_;
  RevokeListener on_revoke_;
  std::unique_ptr<Membership> membership_;
  Fetcher fetcher_;
  Committer committer_;
  /// The positions that Spring's container commits on assignment. The next poll() commits them.
  Positions initial_commit_;
  Credentials joined_as_;
  /// When the current poll() stops looking for the coordinator.
  Time lookup_ends_;
  /// How many threads are waiting for a commit, and the latest commit if it has not ended. That
  /// points into the frame of `commit_until`.
  int committing_ = 0;
  const CommitInProgress* latest_commit_ = nullptr;
  bool idle_ = false;
  bool all_paused_ = false;
  bool busy_ = false;
  bool poll_must_end_ = false;
  bool woken_ = false;
  bool updating_in_background_ = false;
};

}  // namespace idemsim::kafka
