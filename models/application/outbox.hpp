// The rows of the table "outbox" that the relay has yet to deal with, oldest first. It stands for
// the relay's polling query, so that an empty outbox costs no events.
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
  /// Set while a relay is running.
  std::function<void()> on_entry;
};

}  // namespace idemsim
