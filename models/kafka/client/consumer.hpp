// The blocking calls of a consumer. In Java, partitions change hands only inside poll() and
// close(), so an evicted consumer finishes its batch first. librdkafka without a rebalance callback
// hands them over on a thread of its own, whatever the application is doing.
#pragma once

#include <memory>
#include <optional>

#include "models/kafka/client/committer.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

class Consumer final : public Participant {
 public:
  /// onPartitionsRevoked and onPartitionsLost.
  using RevokeListener = std::function<Task<>(Partitions)>;

  /// `background` is given if the client rebalances on a thread of its own. The context's `wake`
  /// must then wake both.
  Consumer(ClientContext& context, sim::Thread& thread, sim::Thread* background,
           RevokeListener on_revoke);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() { context_.cluster.withdraw(*this); }

  /// Starts as this member of a stable group, at offset 0.
  void start_as_member(const Group::MemberAssignment& assigned);

  /// Fills `records`, or returns with none at `until`, after `nudge` or after `wake_up`.
  Task<> poll(Positions& records, Time until);
  Task<CommitError> commit_sync(Positions positions);
  void commit_async(const Positions& positions) { committer_.commit_async(positions); }
  /// The application is done with the record before `next`.
  void store(Position next);
  void seek(Position position) { fetcher_.seek(position); }
  void pause(Partition partition, Time until) { fetcher_.pause(partition, until); }
  /// Pauses every partition, or resumes them.
  void hold(bool on) { held_ = on; }
  /// While it is set, other threads are at work on its records.
  void set_busy(bool on) { busy_ = on; }
  /// Returns whether the application should drop its batch and poll.
  bool between_records();

  /// Makes the current or the next poll() return at once.
  void nudge() { nudged_ = true; }
  /// Makes this and every later poll() return at once.
  void wake_up() { woken_ = true; }
  bool woken() const { return woken_ || context_.fatal; }
  /// Gives up the partitions and leaves the group. It makes no auto-commit.
  Task<> unsubscribe();
  Task<> close();

  bool steady() const override;
  bool keeps_session() const override;
  bool settled() const override;

 private:
  /// Where a reply lands, which may be after the caller has stopped waiting.
  template <class Value>
  using Slot = std::shared_ptr<std::optional<Value>>;
  template <class Value>
  auto filler(const Slot<Value>& slot);

  bool needs_tending() const;
  Task<> tend(sim::Thread& thread);
  Task<> tend_in_background(sim::Thread& thread);
  Task<> rejoin(sim::Thread& thread);
  Task<> complete_join(sim::Thread& thread);
  Task<> revoke(Partitions partitions, bool lost);
  Task<> fetch_positions(sim::Thread& thread);
  Task<CommitError> commit_until(sim::Thread& thread, Positions positions, Time deadline);
  void request_offsets(const Slot<OffsetFetchReply>& slot);
  Positions adopt(const OffsetFetchReply& reply);
  void set_idle(bool idle);

  ClientContext& context_;
  const ConsumerSettings& settings_;
  sim::Thread& thread_;
  const bool has_background_;
  RevokeListener on_revoke_;
  std::unique_ptr<Membership> membership_;
  Fetcher fetcher_;
  Committer committer_;
  /// To be committed by the next poll().
  Positions initial_commit_;
  bool idle_ = false;
  bool held_ = false;
  bool busy_ = false;
  bool nudged_ = false;
  bool woken_ = false;
  bool background_tending_ = false;
};

}  // namespace idemsim::kafka
