// The threads that a step of the clock need not wake. Most of a step's cost is that of waking
// threads, and most of a broker's threads only poll a queue that is empty.
#pragma once

#include <cstdint>
#include <string_view>

namespace idemsim::live {

enum class ThreadRole : std::uint8_t {
  ordinary,
  /// Whoever has work for it wakes it, so its timeouts may pass in real time.
  woken_by_its_work,
  /// Nothing that a client can see depends on it, so the clock need not wait for it either.
  unrelated,
};

/// `name` is as Linux has it, and so at most 15 characters long.
ThreadRole role_of_a_thread(std::string_view name, bool is_in_a_broker);

}  // namespace idemsim::live
