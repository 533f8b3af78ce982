// What really became of each payment. Verdicts come from here, and no strategy can read it.
#pragma once

#include <cstdint>
#include <vector>

#include "models/events.hpp"

namespace idemsim {

class Ledger {
 public:
  struct Account {
    std::uint32_t charges = 0;
    /// Calls of the handler.
    std::uint32_t deliveries = 0;
    /// Deliveries, and also failures before the handler.
    std::uint32_t attempts = 0;
    /// Those that have not been replayed.
    std::uint32_t dead_letters = 0;
    bool parked = false;
  };

  Ledger(std::uint32_t payments, Trace& trace) : accounts_(payments), trace_(trace) {}

  void charge(PaymentId payment, sim::HostId by) {
    trace_.emit(event::Charged{by, payment, ++accounts_[index(payment)].charges});
  }
  /// The database has lost the row that was this charge.
  void forget_charge(PaymentId payment) {
    --accounts_[index(payment)].charges;
    trace_.emit(event::ChargeForgotten{payment});
  }

  Account& operator[](PaymentId payment) { return accounts_[index(payment)]; }
  const std::vector<Account>& accounts() const { return accounts_; }

 private:
  std::vector<Account> accounts_;
  Trace& trace_;
};

}  // namespace idemsim
