#include "models/common/workload.hpp"

#include <algorithm>
#include <charconv>

#include "models/common/operation.hpp"
#include "sim/hash.hpp"

namespace idemsim {

namespace {

enum class Trait : std::uint8_t { hot_key, malformed, declined, duplicated, second_payment };

bool has(std::size_t number, Trait trait, double share) {
  return share > 0 && static_cast<double>(sim::key_of(number, trait) >> 11U) < share * 0x1p53;
}

}  // namespace

std::string default_event_id(std::string_view id) { return std::string("evt-").append(id); }

Payment Workload::operator[](PaymentId payment) const {
  if (!listed.empty()) return listed[index(payment)];
  const std::size_t number = index(payment);
  const std::string id = std::to_string(number + 1);
  const bool second =
      number % 2 == 1 && has(number, Trait::second_payment, 2 * second_payment_share);
  return {.id = id,
          .order_id = second ? std::to_string(number) : id,
          .event_id = default_event_id(id),
          .amount = amount,
          .partition = std::nullopt,
          .at = time_of(payment),
          .malformed = malformed(payment),
          .declined = declined(payment),
          .duplicated = has(number, Trait::duplicated, duplicated_share),
          .key = has(number, Trait::hot_key, hot_key_share) ? "hot" : ""};
}

double Workload::microseconds_until(PaymentId payment) const {
  auto left = static_cast<double>(index(payment));
  double start = 0;
  for (const Surge& surge : surges) {
    const auto begins = static_cast<double>(surge.at.time_since_epoch().count());
    const auto lasts = static_cast<double>(surge.duration.count());
    const double before = (begins - start) * rate / 1e6;
    if (left < before) break;
    left -= before;
    if (left < lasts * surge.rate / 1e6) return begins + left * 1e6 / surge.rate;
    left -= lasts * surge.rate / 1e6;
    start = begins + lasts;
  }
  return start + left * 1e6 / rate;
}

Time Workload::time_of(PaymentId payment) const {
  if (!listed.empty()) return listed[index(payment)].at;
  return Time(Duration(static_cast<Duration::rep>(microseconds_until(payment))));
}

Time Workload::first_arrival() const {
  return listed.empty() ? time_of(PaymentId{0})
                        : std::ranges::min_element(listed, {}, &Payment::at)->at;
}

Time Workload::last_arrival() const {
  return listed.empty() ? time_of(PaymentId{count - 1})
                        : std::ranges::max_element(listed, {}, &Payment::at)->at;
}

bool Workload::malformed(PaymentId payment) const {
  return listed.empty() ? has(index(payment), Trait::malformed, malformed_share)
                        : listed[index(payment)].malformed;
}

bool Workload::declined(PaymentId payment) const {
  return listed.empty() ? has(index(payment), Trait::declined, declined_share)
                        : listed[index(payment)].declined;
}

std::optional<PaymentId> Workload::find(std::string_view id) const {
  if (!listed.empty()) {
    const auto found = std::ranges::find(listed, id, &Payment::id);
    if (found == listed.end()) return std::nullopt;
    return static_cast<PaymentId>(found - listed.begin());
  }
  std::uint32_t number = 0;
  std::from_chars(id.data(), id.data() + id.size(), number);
  if (number < 1 || number > count || std::to_string(number) != id) return std::nullopt;
  return PaymentId{number - 1};
}

std::optional<PaymentId> Workload::find_order(std::string_view order_id) const {
  if (listed.empty()) return find(order_id);
  const auto found = std::ranges::find_if(listed, [order_id](const Payment& payment) {
    return payment.order_id == order_id && payment.type.empty();
  });
  if (found == listed.end()) return std::nullopt;
  return static_cast<PaymentId>(found - listed.begin());
}

PaymentId Workload::payment_of(PaymentId record) const {
  if (is_a_payment(record)) return record;
  return find_order(listed[index(record)].order_id).value_or(record);
}

Record Workload::record_of(PaymentId id, std::uint32_t resend_number) const {
  Payment payment = (*this)[id];
  Record record{.amount = payment.amount, .payment = id, .key = payment.record_key()};
  record.event_id =
      resend_number > 0 ? payment.event_id_of(resend_number) : std::move(payment.event_id);
  record.order_id = std::move(payment.order_id);
  record.payment_id = std::move(payment.id);
  record.value = std::move(payment.value);
  record.headers = std::move(payment.headers);
  if (!payment.type.empty()) record.type = std::move(payment.type);
  return record;
}

}  // namespace idemsim
