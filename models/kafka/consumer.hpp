// The blocking calls of Kafka's classic Java consumer, with eager rebalancing. Partitions change
// hands only inside poll() and close(), so an evicted consumer finishes its batch first.
#pragma once

#include <memory>
#include <optional>

#include "models/kafka/commit_policy.hpp"
#include "models/kafka/committer.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

class Consumer final : public Participant {
 public:
  /// The policy is also the rebalance listener.
  Consumer(ClientContext& context, sim::Thread& thread, CommitPolicy& policy);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() { context_.cluster.withdraw(*this); }

  /// Starts as this member of a stable group, at offset 0.
  void begin_as(const ClassicGroup::Member& member);

  /// Fills `records`, or returns with none when the policy wants to commit or after `wake_up`.
  Task<> poll(Positions& records);
  Task<CommitError> commit_sync(Positions positions);
  void commit_async(const Positions& positions) { committer_.commit_async(positions); }
  void seek(Position position) { fetcher_.seek(position); }
  void pause(Partition partition, Time until) { fetcher_.pause(partition, until); }

  /// Makes this and every later poll() return at once.
  void wake_up() { woken_ = true; }
  bool woken() const { return woken_; }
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

  Task<CommitError> commit_until(Positions positions, Time deadline);
  Task<> rebalance();
  Task<> revoke(bool lost);
  Task<> fetch_positions();
  void request_offsets(const Slot<OffsetFetchReply>& slot);
  Positions adopt(const OffsetFetchReply& reply);
  void set_idle(bool idle);

  ClientContext& context_;
  const ConsumerSettings& settings_;
  sim::Thread& thread_;
  CommitPolicy& policy_;
  Membership membership_;
  Fetcher fetcher_;
  Committer committer_;
  /// To be committed by the next poll().
  Positions initial_commit_;
  bool idle_ = false;
  bool woken_ = false;
};

}  // namespace idemsim::kafka
