// Redis 7's string commands and expiry. Memory limits, persistence and replication are left out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "idemsim/result.hpp"
#include "idemsim/time.hpp"

namespace idemsim::redis {

struct Command {
  enum class Kind : std::uint8_t { get, set, set_nx, del, del_if };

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
  /// Only with `keeps_history` can it lose just its latest writes.
  explicit Keyspace(bool keeps_history) : keeps_history_(keeps_history) {}

  Answer execute(const Command& command, Time now);

  void lose_everything();
  /// Undoes every write made at or after `since`, so deleted keys come back.
  void lose_writes_since(Time since);

 private:
  struct Entry {
    std::string value;
    Time deadline;
  };
  struct Undo {
    Time at;
    std::string key;
    std::optional<Entry> entry;
  };

  void write(const std::string& key, std::optional<Entry> entry);

  // Never iterated, so its order cannot show.
  std::unordered_map<std::string, Entry> entries_;  // determinism: lookup only
  std::vector<Undo> history_;
  bool keeps_history_;
};

}  // namespace idemsim::redis
