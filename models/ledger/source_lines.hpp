// Remembers which line of a user's handler made each call, so that a story can cite the line. It
// exists only in runs whose trace has a listener.
#pragma once

#include <map>
#include <utility>

#include "models/ledger/events.hpp"

namespace idemsim {

class SourceLines {
 public:
  void set(sim::HostId host, PaymentId payment, int line) {
    current_[{host, payment}] = line;
    latest_ = line;
  }
  int latest() const { return latest_; }
  /// The handler has returned, so a record that is sent now comes from its error handler.
  void forget_effect(sim::HostId host, PaymentId payment) { effects_.erase({host, payment}); }
  void note_call(sim::HostId host, PaymentId payment, Operation operation) {
    if (const int line = at(current_, {host, payment})) {
      calls_[{host, operation}] = line;
      if (operation == Operation::charge) charges_[{host, payment}] = line;
      if (operation == Operation::effect || operation == Operation::publish ||
          operation == Operation::refund)
        effects_[{host, payment}] = line;
    }
  }

  int of_last_call(sim::HostId host, Operation operation) const {
    return at(calls_, {host, operation});
  }
  /// The line that caused the event, or zero if the handler did not cause it.
  int of(const Event& event) const;

 private:
  template <class Key>
  static int at(const std::map<Key, int>& lines, const Key& key) {
    const auto found = lines.find(key);
    return found == lines.end() ? 0 : found->second;
  }

  template <class Kind>
  int line_of(const Kind& happened) const;

  std::map<std::pair<sim::HostId, PaymentId>, int> current_;
  std::map<std::pair<sim::HostId, PaymentId>, int> charges_;
  std::map<std::pair<sim::HostId, PaymentId>, int> effects_;
  std::map<std::pair<sim::HostId, Operation>, int> calls_;
  int latest_ = 0;
};

}  // namespace idemsim
