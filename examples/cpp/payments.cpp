#include "payments.hpp"

namespace payments {
namespace {

using namespace idemsim;

Task<Outcome> pay(Services& io, const Record& record, bool with_key) {
  const auto receipt = co_await io.db.select("receipts", record.order_id);
  if (!receipt) co_return receipt.error();
  if (receipt->has_value()) co_return Ack{};

  const std::string key = with_key ? record.order_id : "";
  const auto charged = co_await io.charge(record, key);
  if (!charged) co_return charged.error();

  const auto written = co_await io.db.insert_if_absent("receipts", record.order_id, Row());
  if (!written) co_return written.error();
  co_return Ack{};
}

}  // namespace

Task<Outcome> check_then_charge(Services& io, const Record& record) {
  return pay(io, record, false);
}

Task<Outcome> charge_with_key(Services& io, const Record& record) { return pay(io, record, true); }

}  // namespace payments
