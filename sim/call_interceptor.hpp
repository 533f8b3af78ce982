// The interface through which faults are injected into calls. Every call passes it twice: before
// the request is sent, and after the server has answered.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/time.hpp"

namespace idemsim::sim {

class Process;

enum class Phase : std::uint8_t {
  before,  ///< The request has not been sent yet.
  after,   ///< The server has answered, but the caller has not received the reply yet.
};

/// Describes a call, so that a fault can be matched to it. Only the models interpret the numbers.
struct CallSite {
  std::uint8_t operation = 0;
  /// The payments that the call is about. Callers need to fill this in only if the operation is
  /// watched.
  std::vector<std::uint32_t> subjects;
  /// How many calls of the same operation the handler has already made for this delivery.
  std::uint32_t ordinal = 0;
  /// The caller has held the connection since an earlier call, and has not tested it.
  bool on_a_held_connection = false;
  /// Tells apart the threads that run handlers and jobs. It is zero for any other caller.
  std::uint32_t thread = 0;
  /// A hash of the caller's line and of its delivery so far, if the run records those.
  std::uint64_t history = 0;
};

/// What a fault does to the call itself.
struct Interference {
  bool drop = false;
  bool reset = false;
  Duration delay{};
  /// The caller sends the request this much later. Its timeout starts only then.
  Duration hold{};
  std::optional<std::uint8_t> error;
};

class CallInterceptor {
 public:
  /// Whether some fault is waiting for calls of this operation.
  virtual bool watches(std::uint8_t operation) const = 0;
  /// Whether a fault could match a background call of this operation. If so, no such call may be
  /// skipped.
  virtual bool watches_background(std::uint8_t operation) const = 0;

  /// Called for each watched operation. Besides changing the call, it may pause or kill processes
  /// and take servers down.
  virtual Interference intercept(Phase phase, const CallSite& site, const Process& caller) = 0;

 protected:
  ~CallInterceptor() = default;
};

}  // namespace idemsim::sim
