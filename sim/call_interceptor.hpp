// The two points in every call at which a fault can strike.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/time.hpp"

namespace idemsim::sim {

class Process;

enum class Phase : std::uint8_t {
  before,  ///< The request has not left.
  after,   ///< The server has answered, and the caller has not heard yet.
};

/// What a call is. The network gives no meaning to the numbers.
struct CallSite {
  std::uint8_t operation = 0;
  /// What the call is about. Callers may leave it empty unless the operation is watched.
  std::vector<std::uint32_t> subjects;
  /// How many calls of its kind came before it in the same piece of work.
  std::uint32_t ordinal = 0;
};

/// What a fault does to the call itself.
struct Interference {
  bool drop = false;
  bool reset = false;
  Duration delay{};
  std::optional<std::uint8_t> error;
};

class CallInterceptor {
 public:
  virtual bool watches(std::uint8_t operation) const = 0;
  /// Whether a background call could match, in which case none may be skipped.
  virtual bool watches_background(std::uint8_t operation) const = 0;

  /// Called for watched operations. It may also pause or kill processes and take servers down.
  virtual Interference intercept(Phase phase, const CallSite& site, const Process& caller) = 0;

 protected:
  ~CallInterceptor() = default;
};

}  // namespace idemsim::sim
