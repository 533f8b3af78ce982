// Models Spring Kafka's ack modes, following KafkaMessageListenerContainer. In the manual modes,
// the listener calls acknowledge() as its last step.
#include <algorithm>
#include <utility>

#include "models/application/commit_policy.hpp"
#include "models/common/periodic.hpp"
#include "models/kafka/common/digests.hpp"
#include "models/kafka/common/positions.hpp"

namespace idemsim::kafka {
namespace {

class SpringCommitPolicy final : public CommitPolicy {
 public:
  SpringCommitPolicy(const Settings& settings, Time now)
      : settings_(settings.client),
        mode_(settings.client.ack_mode),
        auto_commit_(settings.consumer.auto_commit),
        due_(now + settings.client.ack_time) {}

  Positions after_poll(const Positions& batch, Time now) override {
    if (acks_.empty()) due_ = next_due_time(due_, settings_.ack_time, now);
    if (batch.empty() && counts() && !acks_.empty()) return take_acks();
    return std::exchange(refused_, {});
  }

  Positions after_record(Position next, bool given_up, Time now) override {
    if (auto_commit_) return {};
    // MANUAL_IMMEDIATE commits a recovered record only if commitRecovered is set. With asyncAcks or
    // a batch listener, a recovered record is acknowledged like any other.
    if (mode_ == AckMode::manual_immediate && given_up && !settings_.async_acks &&
        settings_.listener != ListenerKind::batch)
      return {};
    if (mode_ == AckMode::record || mode_ == AckMode::manual_immediate) {
      supersede(next.partition);
      return {next};
    }
    put(acks_, next);
    ++count_;
    return (counts() || times()) && !given_up ? due_acks(now) : Positions();
  }

  Positions before_error_handling(Time now) override { return due_acks(now); }
  Positions before_poll(Time now) override { return due_acks(now); }

  Positions on_revoke(Time /*now*/) override {
    Positions positions = std::exchange(refused_, {});
    for (const Position& ack : take_acks()) put(positions, ack);
    return positions;
  }

  void forget(const Partitions& partitions) override {
    remove_from(acks_, partitions);
    remove_from(refused_, partitions);
  }

  Positions on_stop(Time /*now*/) override { return take_acks(); }

  Time next_commit(Time now) const override {
    if (acks_.empty() && refused_.empty()) return sim::never;
    const Time poll_returns = now + settings_.poll_timeout;
    return times() && !acks_.empty() ? std::min(due_, poll_returns) : poll_returns;
  }

  bool commits_asynchronously() const override { return false; }

  // Spring keeps the offsets for a retry only if a rebalance refused them. It drops them after any
  // other failure.
  bool commit_failed(const Positions& positions, CommitError error) override {
    if (error == CommitError::rebalance_in_progress) {
      for (const Position& position : positions) put(refused_, position);
      return false;
    }
    // The count and time modes commit through doProcessCommits, which swallows
    // CommitFailedException.
    return error != CommitError::commit_failed || !(counts() || times());
  }

  void add_to(sim::StateDigest& digest, Time now) const override {
    // These are fixed for a run.
    digest.leave_out(mode_, auto_commit_);

    add_positions(digest, acks_);
    add_positions(digest, refused_);
    if (counts()) digest.add(count_);
    if (times())
      digest.add_periodic_wait(acks_.empty() ? next_due_time(due_, settings_.ack_time, now) : due_);
  }

 private:
  bool counts() const { return mode_ == AckMode::count || mode_ == AckMode::count_time; }
  bool times() const { return mode_ == AckMode::time || mode_ == AckMode::count_time; }

  void supersede(Partition partition) {
    std::erase_if(refused_, [&](const Position& old) { return old.partition == partition; });
  }

  Positions take_acks() {
    count_ = 0;
    for (const Position& ack : acks_) supersede(ack.partition);
    return std::exchange(acks_, {});
  }

  Positions due_acks(Time now) {
    const bool due = (!counts() && !times()) || (counts() && count_ >= settings_.ack_count) ||
                     (times() && now >= due_);
    if (!due) return {};
    due_ = now + settings_.ack_time;
    return take_acks();
  }

  const ClientSettings& settings_;
  AckMode mode_;
  bool auto_commit_;
  Positions acks_;
  /// Offsets whose commit was refused during a rebalance. They are committed again after the next
  /// poll or on revocation.
  Positions refused_;
  int count_ = 0;
  Time due_;
};

}  // namespace

std::unique_ptr<CommitPolicy> spring_commit_policy(const Settings& settings, Time now) {
  return std::make_unique<SpringCommitPolicy>(settings, now);
}

}  // namespace idemsim::kafka
