// The rows of the table "outbox" that the relay has not processed yet, oldest first. This list
// replaces the relay's polling query, so that an empty outbox causes no events.
#pragma once

#include <functional>
#include <list>
#include <string>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

struct Outbox {
  struct Entry {
    std::string key;
    PaymentId payment;
  };

  std::list<Entry> pending;
  Time last_progress;
  /// Wakes the relay when a row is added. It is set while a relay is running.
  std::function<void()> on_entry;
};

}  // namespace idemsim
