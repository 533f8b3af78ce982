// A Java consumer's single commit attempts and its auto-commit timer, after ConsumerCoordinator.
#pragma once

#include <functional>

#include "models/kafka/fetcher.hpp"
#include "models/kafka/membership.hpp"

namespace idemsim::kafka {

class Committer {
 public:
  using Callback = std::function<void(CommitError)>;

  Committer(ClientContext& context, Membership& membership, Fetcher& fetcher);

  /// One attempt. `done` is called at once if nothing can be sent.
  void send(const Positions& positions, const Callback& done,
            sim::Lane lane = sim::Lane::foreground);
  /// commitAsync, which never retries.
  void commit_async(const Positions& positions, sim::Lane lane = sim::Lane::foreground);
  bool async_pending() const { return async_pending_ > 0; }

  /// Auto-commit runs only inside poll(). It writes the positions, and knows nothing of whether
  /// the records before them were handled.
  void auto_commit_if_due();
  void keep_auto_committing(bool on);
  void restart_auto_commit();

  /// Whether auto-commit has nothing new to write.
  bool up_to_date() const;
  bool steady() const;

 private:
  void tick();
  CommitError receive(ErrorCode error, Credentials sent);
  void finish_async(const Positions& positions, CommitError error);

  ClientContext& context_;
  const ConsumerSettings& settings_;
  Membership& membership_;
  Fetcher& fetcher_;
  sim::Timer timer_;
  Time next_auto_commit_;
  int async_pending_ = 0;
};

}  // namespace idemsim::kafka
