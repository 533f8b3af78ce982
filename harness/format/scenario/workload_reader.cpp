// Reads a scenario's "workload": either a list of orders, or a count with a rate and surges.
#include <map>

#include <fmt/core.h>

#include "base/duration.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/spec/limits.hpp"
#include "strategies/catalogue/payload.hpp"

namespace idemsim::harness {
namespace {

Row read_fields(const Value& object) {
  require_object(object);
  Row fields;
  std::size_t bytes = 0;
  for (const Value& field : object.items) {
    const bool is_a_string = field.kind == Value::Kind::string;
    if (!is_a_string && field.kind != Value::Kind::number && field.kind != Value::Kind::boolean)
      field.refuse(
          "expected a string, a number or a boolean; give a nested field a name of its own");
    bytes += field.key.size() + field.text.size();
    if (bytes > limits::payload_bytes)
      object.refuse(
          fmt::format("this is larger than the limit of {} bytes", limits::payload_bytes));
    fields.set(field.key, is_a_string ? strategies::field_for_string(field.text) : field.text);
  }
  return fields;
}

Payment read_order(const Value& order, const Scenario& scenario) {
  require_keys(order,
               spellings("id", "order_id", "event_id", "amount", "partition", "at", "malformed",
                         "declined", "duplicated", "key", "type", "value", "headers"));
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
  if (const Value* value = order.find("declined")) payment.declined = read_bool(*value);
  if (const Value* value = order.find("duplicated")) payment.duplicated = read_bool(*value);
  if (const Value* value = order.find("key")) payment.key = read_name(*value);
  if (const Value* value = order.find("type"); value != nullptr && !is_word(*value, "payment"))
    payment.type = is_word(*value, "cancellation") ? "cancellation" : read_name(*value);
  if (const Value* value = order.find("value")) payment.value = read_fields(*value);
  if (const Value* value = order.find("headers")) payment.headers = read_fields(*value);
  return payment;
}

void read_surges(const Value& list, std::vector<Surge>& surges) {
  if (list.kind != Value::Kind::array) list.refuse(R"(expected a list of {"at", "for", "rate"})");
  if (list.items.size() > limits::surges)
    list.refuse(fmt::format("this list has more than the limit of {} surges", limits::surges));
  for (const Value& item : list.items) {
    require_keys(item, spellings("at", "for", "rate"));
    const Surge surge{Time(read_duration(required(item, "at"))),
                      read_duration(required(item, "for"), Duration(1)),
                      read_real(required(item, "rate"), 0, 1e9)};
    if (!surges.empty() && surge.at < surges.back().at + surges.back().duration) {
      item.refuse(
          "this surge begins before the previous one has ended; list surges in time order, without "
          "overlap");
    }
    surges.push_back(surge);
  }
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
    if (const Value* surges = workload.find("surges"))
      read_surges(*surges, scenario.workload.surges);
    if (scenario.workload.microseconds_until(PaymentId{scenario.workload.count - 1}) >
        static_cast<double>(limits::duration.count())) {
      workload.refuse(fmt::format("at this rate the orders take longer than the limit of {}",
                                  format_duration(limits::duration)));
    }
    return;
  }

  if (const Value* rate = workload.find("rate")) {
    rate->refuse(
        R"("rate" applies only with "count"; give each listed order its own "at" instead)");
  }
  for (const Value& member : workload.items) {
    if (member.key == "surges" || member.key.ends_with("_share"))
      member.refuse(
          R"(this key applies only with "count"; remove it, or replace "orders" with "count")");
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
