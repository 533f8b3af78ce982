#include "live/executor/ledger_import.hpp"

#include "base/input_error.hpp"
#include "live/executor/contract.hpp"

namespace idemsim::live {
namespace {

PaymentId known(std::optional<PaymentId> payment, const std::string& what) {
  if (!payment)
    throw InputError("the consumer wrote " + what + ", but the scenario has no such payment");
  return *payment;
}

}  // namespace

bool import_database_rows(harness::World& world, Postgres& database, sim::HostId by) {
  const Workload& workload = world.scenario.workload;
  const auto charges = database.count_rows("charges");
  const auto parked = database.count_rows("parked");
  if (!charges || !parked) return false;
  if (world.scenario.charge == ChargeKind::database) {
    for (const auto& [id, count] : *charges) {
      const PaymentId payment = known(workload.find(id), "a charge with the payment_id " + id);
      while (world.ledger[payment].charges < count) world.ledger.charge(payment, by);
    }
  }
  for (const auto& [id, count] : *parked) {
    const PaymentId payment = known(workload.find(id), "a parked row with the payment_id " + id);
    if (world.ledger[payment].parked) continue;
    world.ledger.park(payment);
    world.trace.emit(event::Handled{by, payment, event::Handled::As::parked});
  }
  return true;
}

void import_dead_letters(harness::World& world, KafkaClient& kafka_client, sim::HostId by) {
  for (const std::string& value : kafka_client.new_dead_letters()) {
    const PaymentId payment =
        known(payment_in(value, world.scenario.workload), "the dead letter " + value.substr(0, 80));
    world.ledger.add_dead_letter(payment);
    world.trace.emit(event::DeadLettered{by, payment});
  }
}

}  // namespace idemsim::live
