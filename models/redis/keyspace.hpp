// Models Redis 7's string commands, key expiry, memory limit and eviction.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "idemsim/result.hpp"
#include "models/redis/settings.hpp"
#include "sim/state_digest.hpp"

namespace idemsim::redis {

struct Command {
  enum class Kind : std::uint8_t { get, set, set_nx, del, del_if, expire, incr };

  Kind kind{};
  std::string key;
  std::string value;
  std::optional<Duration> ttl;
};

struct Answer {
  std::optional<ErrorKind> error;
  /// Whether the command wrote or deleted the key.
  bool changed = false;
  std::optional<std::string> value;
};

class Keyspace {
 public:
  /// What an empty server reports as used_memory.
  static constexpr std::int64_t empty_bytes = 970'000;

  /// `lose_writes_since` can be used only if `keeps_history` is true.
  Keyspace(const Settings& settings, sim::Random random, bool keeps_history)
      : settings_(settings), random_(random), keeps_history_(keeps_history) {}

  Answer execute(const Command& command, Time now);

  void lose_everything();
  /// Undoes every write made at or after `since`, so deleted keys come back.
  void lose_writes_since(Time since);

  /// Removes the keys that have expired, as Redis's background expiry would have done by now.
  void expire(Time now);
  /// Returns the key's value and expiry time. This does not count as a use of the key for LRU
  /// eviction.
  std::optional<std::pair<std::string, Time>> peek(const std::string& key, Time now) const;

  /// How many keys exist at `now` that were last written before `time`.
  std::size_t keys_written_before(Time time, Time now) const;
  /// When the first key expires that had not expired by `since`.
  Time next_expiry(Time since) const;

  std::int64_t used_bytes() const { return bytes_; }
  std::int64_t peak_bytes() const { return peak_bytes_; }
  std::uint64_t evictions() const { return evictions_; }

  /// The history of writes is left out.
  void add_to(sim::StateDigest& digest) const;

 private:
  struct Value {
    std::string text;
    Time deadline;
  };
  struct Entry;
  using Node = std::pair<const std::string, Entry>;
  using Deadlines = std::multimap<Time, Node*>;
  struct Entry {
    Value value;
    Time last_used;
    Time written;
    /// The index of this entry in `nodes_`.
    std::size_t slot = 0;
    /// This iterator is valid only if the value has a TTL.
    Deadlines::iterator expiry;
  };
  struct Undo {
    Time at;
    std::string key;
    std::optional<Value> value;
  };

  Answer increment(const std::string& key, Node* live, Time now);
  void change(const std::string& key, Node* old, std::optional<Value> value, Time now);
  void write(const std::string& key, Node* old, std::optional<Value> value, Time now);
  Node* find(const std::string& key);
  bool make_room(Time now);
  Node* choose_victim();

  const Settings& settings_;
  sim::Random random_;
  // This map is never iterated, so its hash order cannot affect a run.
  std::unordered_map<std::string, Entry> entries_;  // determinism: lookup only
  /// All entries, in a vector so that eviction can sample them at random.
  std::vector<Node*> nodes_;
  Deadlines deadlines_;
  std::vector<Undo> history_;
  bool keeps_history_;
  std::int64_t bytes_ = empty_bytes;
  std::int64_t peak_bytes_ = empty_bytes;
  std::uint64_t evictions_ = 0;
};

}  // namespace idemsim::redis
