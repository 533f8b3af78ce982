// The new rows of a table that a relay reads, as far as it has not processed them yet, oldest
// first. This list replaces the relay's polling query, so that an empty outbox causes no events.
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

  std::string table;
  std::list<Entry> pending;
  Time last_progress;
  /// Wakes the relay when a row is added. It is set while a relay is running.
  std::function<void()> on_entry;
};

}  // namespace idemsim
