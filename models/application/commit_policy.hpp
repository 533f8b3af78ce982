// When an application commits, and what. The poll loop asks at each point, and commits whatever
// comes back.
#pragma once

#include <memory>

#include "models/kafka/common/settings.hpp"

namespace idemsim::kafka {

class CommitPolicy {
 public:
  virtual ~CommitPolicy() = default;

  /// `batch` holds the position of each record that poll() returned.
  virtual Positions after_poll(const Positions& batch, Time now) = 0;
  /// `next` is the offset after a record that was acknowledged, or else given up on.
  virtual Positions after_record(Position next, bool given_up, Time now) = 0;
  virtual Positions before_error_handling(Time now) = 0;
  virtual Positions before_poll(Time now) = 0;
  /// Also asked for partitions that are already lost, where the commit then fails.
  virtual Positions on_revoke(Time now) = 0;
  /// Those partitions are gone, and nothing more is to be committed for them.
  virtual void forget(const Partitions& partitions) = 0;
  virtual Positions on_stop(Time now) = 0;

  /// When an idle poll() must return so that a commit can be made.
  virtual Time next_commit(Time now) const = 0;
  virtual bool commits_asynchronously() const = 0;
  /// Returns whether the failure counts as one of the record, or of the poll, that it follows.
  virtual bool commit_failed(const Positions& positions, CommitError error) = 0;
};

std::unique_ptr<CommitPolicy> java_commit_policy(const Settings& settings, Time now);
std::unique_ptr<CommitPolicy> spring_commit_policy(const Settings& settings, Time now);

/// Sets a partition's offset, keeping the positions in order of partition.
void put(Positions& positions, Position position);
void remove_from(Positions& positions, const Partitions& partitions);

/// The first of `last`, `last + period`, ... that is not before `now`.
Time next_on_grid(Time last, Duration period, Time now);

}  // namespace idemsim::kafka
