// Finds out until when a handler that reads the clock would do the same thing again.
//
// A search may skip a retry only if the next one is sure to be the same. With
// `now() - row.since > PARK_AFTER`, that holds until one moment, which no timer shows. So the
// delivery is played again in another interpreter, with the answers that the real one got. There,
// now() returns an object that does arithmetic as a number does, and that notes at each comparison
// when its result will change. Any other use of it, as in a key, is an error, and nothing is
// skipped.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <lua.hpp>

#include "idemsim/time.hpp"

namespace idemsim::strategies::lua {

struct ClockProbe {
  /// Pushes the results of one call. It is empty for a call that has none.
  using Push = std::function<void(lua_State*)>;

  /// While the real delivery runs: adds the call that `thread` is making.
  void record(lua_State* thread, Push push = {});
  void record_the_time(lua_State* thread, lua_Integer milliseconds);
  /// Pushes the results of the next call. Returns false if the real delivery did not make this
  /// call.
  bool replay(lua_State* thread);

  struct Call {
    int line = 0;
    /// The `Request::Kind` of the delivery's latest request.
    int kind = 0;
    Push push;
  };
  std::vector<Call> calls;
  bool has_read_the_clock = false;
  bool is_replaying = false;
  std::size_t calls_replayed = 0;
  /// The moments at which a comparison or a rounding in the replay would give another result.
  std::vector<Time> deadlines;
};

/// Whether the running delivery is a replay, which must have no effect on the run.
bool is_a_replay(lua_State* thread);
/// For a function that Lua calls in a replay. It returns the number of results that it has pushed.
int replay_call(lua_State* thread);

bool is_a_probed_time(lua_State* thread, int index);
/// If the value on top of the stack is a probed time, this replaces it with its number.
void turn_into_a_number(lua_State* thread);

}  // namespace idemsim::strategies::lua
