#pragma once

#include "idemsim/handler.hpp"

namespace idemsim::strategies {

struct Program {
  Handler handler;
  /// If set, a process named "relay" calls it on each row of the table "outbox", by its key, until
  /// it acknowledges or parks.
  std::function<Task<Outcome>(Services&, const Record&, std::string key)> relay;
};

}  // namespace idemsim::strategies
