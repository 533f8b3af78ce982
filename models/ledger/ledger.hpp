// Records what really happened to each payment. Verdicts are based on this record, and no strategy
// can read it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/require.hpp"
#include "models/ledger/effect.hpp"
#include "models/ledger/events.hpp"

namespace idemsim {

class Ledger {
 public:
  struct Account {
    std::uint32_t charges = 0;
    /// How many times the handler was called with this payment.
    std::uint32_t deliveries = 0;
    /// The deliveries, plus the attempts that failed before the handler was called.
    std::uint32_t attempts = 0;
    /// How many of the payment's dead letters have not been replayed.
    std::uint32_t dead_letters = 0;
    std::uint32_t refunds = 0;
    /// Has one bit for each application whose handler has been called with the payment.
    std::uint16_t applications = 0;
    /// At some time, the payment had more refunds than charges.
    bool refunded_too_often = false;
    /// A handler has acknowledged the payment's cancellation.
    bool cancelled = false;
    bool charged_since_cancellation = false;
    bool parked = false;
    /// The payment was parked or dead-lettered before any fault happened, and it still is.
    bool rejected = false;
    /// The database holds a committed row that was written for this payment.
    bool recorded = false;
    /// When the payment first reached the topic, and when it was first charged.
    Time arrived = sim::never;
    Time charged = sim::never;
  };

  Ledger(std::uint32_t payments, Trace& trace, std::span<const ExpectedEffect> effects = {})
      : accounts_(payments),
        effects_(effects),
        effect_counts_(payments * effects.size()),
        trace_(trace) {}

  void charge(PaymentId payment, sim::HostId by) {
    Account& account = accounts_[index(payment)];
    ++account.charges;
    trace_.emit(event::Charged{by, payment, account.charges});
    account.charged = std::min(account.charged, trace_.last_event());
    account.charged_since_cancellation = account.cancelled;
    ++charges_;
  }
  void refund(PaymentId payment, sim::HostId by) {
    Account& account = accounts_[index(payment)];
    const bool surplus = ++account.refunds > account.charges;
    account.refunded_too_often = account.refunded_too_often || surplus;
    trace_.emit(event::Refunded{by, payment, surplus});
  }
  void cancel(PaymentId payment, sim::HostId by) {
    Account& account = accounts_[index(payment)];
    account.cancelled = true;
    account.charged_since_cancellation = false;
    trace_.emit(event::OrderCancelled{by, payment});
  }
  /// `operation` is the kind of call that has brought the effect about.
  void count_effect(EffectId effect, PaymentId payment, sim::HostId by, Operation operation) {
    const std::uint32_t nth = ++effect_counts_[place_of(effect, payment)];
    trace_.emit(event::EffectHappened{by, payment, operation, nth}, effects_[index(effect)].name);
  }
  void note_arrival(PaymentId payment, Time now) {
    Time& arrived = accounts_[index(payment)].arrived;
    arrived = std::min(arrived, now);
  }
  /// Called when the database has lost the row that recorded a charge.
  void forget_charge(PaymentId payment) {
    require(accounts_[index(payment)].charges > 0, "only a charge that was made can be undone");
    --accounts_[index(payment)].charges;
    --charges_;
    trace_.emit(event::ChargeForgotten{payment});
  }

  void note_fault_fired() { no_fault_yet_ = false; }
  void park(PaymentId payment) { set_aside(payment).parked = true; }
  void add_dead_letter(PaymentId payment) { ++set_aside(payment).dead_letters; }
  /// Called when one of the payment's dead letters is back in the topic.
  void replay_dead_letter(PaymentId payment) {
    Account& account = accounts_[index(payment)];
    require(account.dead_letters > 0, "only a dead letter that was sent can be replayed");
    --account.dead_letters;
    if (account.dead_letters == 0 && !account.parked) account.rejected = false;
  }

  Account& operator[](PaymentId payment) { return accounts_[index(payment)]; }
  const std::vector<Account>& accounts() const { return accounts_; }

  std::uint64_t charges() const { return charges_; }
  std::span<const ExpectedEffect> effects() const { return effects_; }
  std::uint32_t count_of(EffectId effect, PaymentId payment) const {
    return effect_counts_[place_of(effect, payment)];
  }

  /// Adds what the verdict depends on.
  void add_to(sim::StateDigest& digest) const {
    // The first is fixed for a run, and the second is the sum of the accounts.
    digest.leave_out(effects_, charges_);

    digest.add(no_fault_yet_);
    for (const Account& account : accounts_) {
      digest.add(account.charges, account.dead_letters, account.parked, account.rejected,
                 account.arrived == sim::never);
      digest.add(account.refunds, account.refunded_too_often, account.cancelled,
                 account.charged_since_cancellation);
      // StateReader adds the deliveries where they matter. The others go only into figures.
      digest.leave_out(account.deliveries, account.attempts, account.applications, account.recorded,
                       account.charged);
    }
    digest.add(effect_counts_);
  }

 private:
  std::size_t place_of(EffectId effect, PaymentId payment) const {
    return index(payment) * effects_.size() + index(effect);
  }
  Account& set_aside(PaymentId payment) {
    Account& account = accounts_[index(payment)];
    account.rejected = account.rejected || no_fault_yet_;
    return account;
  }

  std::vector<Account> accounts_;
  std::span<const ExpectedEffect> effects_;
  std::vector<std::uint32_t> effect_counts_;
  Trace& trace_;
  std::uint64_t charges_ = 0;
  bool no_fault_yet_ = true;
};

}  // namespace idemsim
