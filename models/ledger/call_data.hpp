// What a handler's call read and wrote. It goes with the call's events in a run whose trace has a
// listener, for stories and for finding a failure's cause. It never affects the run.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "idemsim/row.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

struct CallData {
  /// The thread that made the call, counted from 1, and the line of a Lua handler.
  std::uint32_t thread = 0;
  int line = 0;
  /// Empty for a Redis key, whose value is a row with one field that has no name.
  std::string table;
  /// What the row held before the call, if the call has seen that.
  std::optional<Row> found;
  /// The fields that the call gives. For `event::Stored`, the whole row, or nothing if it is gone.
  std::optional<Row> written;
  std::optional<Duration> ttl;
  /// The server works the write out from the row as it is then, as with a WHERE or an increment.
  bool reads_the_row = false;
  /// For an invariant: the tables that it has read. The empty name stands for Redis.
  std::set<std::string> tables_read;
};

}  // namespace idemsim
