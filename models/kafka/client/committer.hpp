// A consumer's single commit attempts and its auto-commit timer, after ConsumerCoordinator and
// librdkafka's rdkafka_offset.c.
#pragma once

#include <functional>

#include "models/kafka/client/fetcher.hpp"
#include "models/kafka/client/membership.hpp"

namespace idemsim::kafka {

class Committer {
 public:
  using Callback = std::function<void(CommitError)>;

  Committer(ClientContext& context, Membership& membership, Fetcher& fetcher);

  /// One attempt. `done` is called at once if nothing can be sent.
  void send(const Positions& positions, const Callback& done,
            sim::Lane lane = sim::Lane::foreground);
  /// commitAsync, which Java never retries, and librdkafka twice.
  void commit_async(const Positions& positions, sim::Lane lane = sim::Lane::foreground,
                    int retried = 0);
  bool async_pending() const { return async_pending_ > 0; }

  /// Java's auto-commit runs only inside poll(). It writes the positions, and knows nothing of
  /// whether the records before them were handled.
  void auto_commit_if_due();
  void keep_auto_committing(bool on);
  void restart_auto_commit();

  /// librdkafka's auto-commit writes the stored offsets, from a timer that needs no poll().
  void store(Position next);
  void forget(const Partitions& partitions);

  /// What auto-commit would write now.
  Positions automatic_offsets() const;
  /// Whether auto-commit has nothing new to write.
  bool up_to_date() const;
  bool steady() const;

 private:
  void tick();
  void commit_stored();
  CommitError receive(ErrorCode error, Credentials sent);
  void finish_async(const Positions& positions, CommitError error);

  ClientContext& context_;
  const ConsumerSettings& settings_;
  Membership& membership_;
  Fetcher& fetcher_;
  sim::Timer timer_;
  Time next_auto_commit_;
  /// Those that have not been committed yet.
  Positions stored_;
  Time started_;
  int async_pending_ = 0;
};

}  // namespace idemsim::kafka
