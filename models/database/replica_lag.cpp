#include "models/database/replica_lag.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace idemsim::database {

void ReplicaLag::replay_until(Time now) {
  if (is_stopped(now)) return;
  while (!unreplayed_.empty() && unreplayed_.front().at + lag_ <= now) unreplayed_.pop_front();
}

void ReplicaLag::note_commit(const RowKey& key, std::optional<Row> before, Time now) {
  replay_until(now);
  unreplayed_.push_back({now, key, std::move(before)});
}

void ReplicaLag::stop_replaying(Time now, Time until) {
  replay_until(now);
  stopped_until_ = std::max(stopped_until_, until);
}

void ReplicaLag::undo_in(const std::string& table, std::map<std::string, Row>& rows, Time now) {
  replay_until(now);
  for (const Commit& commit : std::views::reverse(unreplayed_)) {
    if (commit.key.table != table) continue;
    rows.erase(commit.key.key);
    if (commit.before) rows.emplace(commit.key.key, *commit.before);
  }
}

Time ReplicaLag::next_replay(Time now) const {
  for (const Commit& commit : unreplayed_) {
    if (const Time replayed = std::max(commit.at + lag_, stopped_until_); replayed > now)
      return replayed;
  }
  return sim::never;
}

}  // namespace idemsim::database
