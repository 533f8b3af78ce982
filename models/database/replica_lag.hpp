// Models a hot standby under asynchronous streaming replication. It replays the primary's commits
// in order and a little later, and answers reads even while its replay has stopped. So its rows are
// the primary's, less the commits that are listed here.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "models/database/storage.hpp"
#include "sim/scheduler.hpp"

namespace idemsim::database {

class ReplicaLag {
 public:
  explicit ReplicaLag(Duration lag) : lag_(lag) {}

  /// `before` is the row that the commit replaces, if there was one.
  void note_commit(const RowKey& key, std::optional<Row> before, Time now);
  /// As pg_wal_replay_pause() does.
  void stop_replaying(Time now, Time until);
  /// After the primary has lost data, the replica is a new copy of it.
  void copy_the_primary() { unreplayed_.clear(); }

  /// Turns the primary's rows of a table into the replica's.
  void undo_in(const std::string& table, std::map<std::string, Row>& rows, Time now);
  /// When the replica's rows change next. It is `never` if they are the primary's.
  Time next_replay(Time now) const;
  bool is_stopped(Time now) const { return now < stopped_until_; }

 private:
  struct Commit {
    Time at;
    RowKey key;
    std::optional<Row> before;
  };

  void replay_until(Time now);

  Duration lag_;
  Time stopped_until_;
  std::deque<Commit> unreplayed_;
};

}  // namespace idemsim::database
