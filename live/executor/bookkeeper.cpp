#include "live/executor/bookkeeper.hpp"

#include "base/input_error.hpp"
#include "live/executor/contract.hpp"

namespace idemsim::live {
namespace {

PaymentId known(std::optional<PaymentId> payment, const std::string& what) {
  if (!payment)
    throw InputError("the consumer wrote " + what + ", which names no payment of the scenario");
  return *payment;
}

}  // namespace

bool book_rows(harness::Stage& stage, Postgres& database, sim::HostId by) {
  const Workload& workload = stage.scenario.workload;
  const auto charges = database.count_rows("charges");
  const auto parked = database.count_rows("parked");
  if (!charges || !parked) return false;
  if (stage.scenario.charge == ChargeKind::database) {
    for (const auto& [id, count] : *charges) {
      const PaymentId payment = known(workload.find(id), "a charge with the payment_id " + id);
      while (stage.ledger[payment].charges < count) stage.ledger.charge(payment, by);
    }
  }
  for (const auto& [id, count] : *parked) {
    const PaymentId payment = known(workload.find(id), "a parked row with the payment_id " + id);
    if (stage.ledger[payment].parked) continue;
    stage.ledger.park(payment);
    stage.trace.emit(event::Handled{by, payment, event::Handled::As::parked});
  }
  return true;
}

void book_dead_letters(harness::Stage& stage, Topics& topics, sim::HostId by) {
  for (const std::string& value : topics.new_dead_letters()) {
    const PaymentId payment =
        known(payment_in(value, stage.scenario.workload), "the dead letter " + value.substr(0, 80));
    stage.ledger.add_dead_letter(payment);
    stage.trace.emit(event::DeadLettered{by, payment});
  }
}

}  // namespace idemsim::live
