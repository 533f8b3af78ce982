// What really became of each payment. Verdicts come from here, and no strategy can read it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/ledger/events.hpp"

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
    /// It was parked or dead-lettered before any fault, and still is.
    bool rejected = false;
    /// The database holds a committed row that was written for it.
    bool recorded = false;
    /// When it first reached the topic, and was first charged.
    Time arrived = sim::never;
    Time charged = sim::never;
  };

  Ledger(std::uint32_t payments, Trace& trace) : accounts_(payments), trace_(trace) {}

  void charge(PaymentId payment, sim::HostId by) {
    Account& account = accounts_[index(payment)];
    trace_.emit(event::Charged{by, payment, ++account.charges});
    account.charged = std::min(account.charged, trace_.last_event());
    ++charges_;
  }
  void note_arrival(PaymentId payment, Time now) {
    Time& arrived = accounts_[index(payment)].arrived;
    arrived = std::min(arrived, now);
  }
  /// The database has lost the row that was this charge.
  void forget_charge(PaymentId payment) {
    --accounts_[index(payment)].charges;
    --charges_;
    trace_.emit(event::ChargeForgotten{payment});
  }

  void note_fault_fired() { calm_ = false; }
  void park(PaymentId payment) { set_aside(payment).parked = true; }
  void add_dead_letter(PaymentId payment) { ++set_aside(payment).dead_letters; }
  /// One of its dead letters is back in the topic.
  void replay_dead_letter(PaymentId payment) {
    Account& account = accounts_[index(payment)];
    if (--account.dead_letters == 0 && !account.parked) account.rejected = false;
  }

  Account& operator[](PaymentId payment) { return accounts_[index(payment)]; }
  const std::vector<Account>& accounts() const { return accounts_; }

  std::uint64_t charges() const { return charges_; }

 private:
  Account& set_aside(PaymentId payment) {
    Account& account = accounts_[index(payment)];
    account.rejected = account.rejected || calm_;
    return account;
  }

  std::vector<Account> accounts_;
  Trace& trace_;
  std::uint64_t charges_ = 0;
  bool calm_ = true;
};

}  // namespace idemsim
