#include <map>

#include <fmt/core.h>

#include "harness/format/duration.hpp"
#include "harness/format/parts.hpp"
#include "harness/format/readers.hpp"
#include "harness/limits.hpp"

namespace idemsim::harness {
namespace {

Payment read_order(const Value& order, const Scenario& scenario) {
  require_keys(order,
               spellings("id", "order_id", "event_id", "amount", "partition", "at", "malformed"));
  const std::string id = read_name(required(order, "id"));
  Payment payment{id, id, default_event_id(id), scenario.workload.amount};
  if (const Value* value = order.find("order_id")) payment.order_id = read_name(*value);
  if (const Value* value = order.find("event_id")) payment.event_id = read_name(*value);
  if (const Value* value = order.find("amount")) {
    if (value->text.find('.') != std::string::npos) {
      value->refuse("an amount is in whole cents, so 49.99 is written 4999");
    }
    payment.amount = Cents{read_count(*value)};
  }
  if (const Value* value = order.find("partition")) {
    const int number = read_count(*value, 0);
    if (number >= scenario.kafka.partitions) {
      value->refuse(fmt::format("there is no partition {}; the topic has {}, numbered from 0",
                                number, scenario.kafka.partitions));
    }
    payment.partition = Partition{number};
  }
  if (const Value* value = order.find("at")) payment.at = Time(read_duration(*value));
  if (const Value* value = order.find("malformed")) payment.malformed = read_bool(*value);
  return payment;
}

}  // namespace

PaymentId read_order_id(const Value& value, const Workload& workload) {
  if (const auto payment = workload.find(read_name(value))) return *payment;
  if (workload.listed.empty()) {
    value.refuse(fmt::format(R"(unknown order "{}"; the orders are "1" to "{}")", value.text,
                             workload.count));
  }
  std::vector<std::string_view> ids;
  for (const Payment& payment : workload.listed) {
    if (ids.size() < 1000) ids.emplace_back(payment.id);
  }
  value.refuse(unknown("order", value.text, ids));
}

void read_workload(const Value& workload, Scenario& scenario) {
  const Value* orders = workload.find("orders");
  if ((orders == nullptr) == (workload.find("count") == nullptr)) {
    workload.refuse(R"(give either "orders" or "count")");
  }
  if (orders == nullptr) {
    const double seconds = (scenario.workload.count - 1) / scenario.workload.rate;
    if (seconds * 1e6 > static_cast<double>(limits::duration.count())) {
      workload.refuse(fmt::format("at this rate the orders take longer than the limit of {}",
                                  format_duration(limits::duration)));
    }
    return;
  }

  if (const Value* rate = workload.find("rate")) {
    rate->refuse(R"("rate" goes with "count"; each listed order has its own "at")");
  }
  if (orders->kind != Value::Kind::array || orders->items.empty()) {
    orders->refuse("expected a list of at least one order");
  }
  std::map<std::string, int> lines;
  for (const Value& order : orders->items) {
    const Payment& payment = scenario.workload.listed.emplace_back(read_order(order, scenario));
    if (const auto [first, fresh] = lines.emplace(payment.id, order.place.line); !fresh) {
      order.refuse(fmt::format(
          R"(the id "{}" is already used on line {}; give a second payment for one order its own )"
          R"("id" and the same "order_id", or repeat a record with a "resend" step)",
          payment.id, first->second));
    }
  }
}

}  // namespace idemsim::harness
