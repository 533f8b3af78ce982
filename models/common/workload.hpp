// The payments of a scenario. They are either listed one by one, or numbered and generated on
// demand.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/index.hpp"
#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

/// Stands in for the order of a call that concerns none, as in a background job.
inline constexpr PaymentId no_payment{UINT32_MAX};

struct Payment {
  std::string id;
  std::string order_id;
  std::string event_id;
  Cents amount{};
  /// If this is empty, the hash of the record's key chooses the partition.
  std::optional<Partition> partition;
  Time at;
  bool malformed = false;
  /// The gateway refuses its card.
  bool declined = false;
  /// The producing service sends it a second time, a second later.
  bool duplicated = false;
  /// The record's key, if that is not the order id.
  std::string key;
  /// It is empty for a record that is a payment, and so is to be charged.
  std::string type;
  /// As `Record` has them.
  Row value;
  Row headers;

  bool is_a_cancellation() const { return type == "cancellation"; }
  const std::string& record_key() const { return key.empty() ? order_id : key; }
  /// The event id of a copy that was sent again. Number 0 is the original record.
  std::string event_id_of(std::uint32_t resend_number) const {
    return resend_number == 0 ? event_id : event_id + "-resend-" + std::to_string(resend_number);
  }
};

/// A period in which payments arrive at a different rate.
struct Surge {
  Time at;
  Duration duration{};
  double rate = 0;
};

struct Workload {
  std::vector<Payment> listed;
  /// Numbered payments "1", "2", ..., the first at time 0. Used when none is listed.
  std::uint32_t count = 0;
  double rate = 100;
  Cents amount{1000};
  /// Sorted by time. Surges do not overlap.
  std::vector<Surge> surges;
  /// The fractions of the numbered payments that have each property. Whether a payment has a
  /// property depends only on its number, not on the seed.
  double hot_key_share = 0;
  double malformed_share = 0;
  double declined_share = 0;
  double duplicated_share = 0;
  /// The fraction of payments that have the same order id as the payment before them.
  double second_payment_share = 0;

  std::uint32_t size() const {
    return listed.empty() ? count : static_cast<std::uint32_t>(listed.size());
  }
  Payment operator[](PaymentId payment) const;
  Time time_of(PaymentId payment) const;
  /// When the first and the last record are sent. A list need not be in order of time.
  Time first_arrival() const;
  Time last_arrival() const;
  /// When a numbered payment is sent. The result is a double because it may be too large for a
  /// Time.
  double microseconds_until(PaymentId payment) const;
  bool malformed(PaymentId payment) const;
  bool declined(PaymentId payment) const;
  std::optional<PaymentId> find(std::string_view id) const;
  /// The first payment with this order id.
  std::optional<PaymentId> find_order(std::string_view order_id) const;
  bool is_a_payment(PaymentId record) const {
    return listed.empty() || listed[index(record)].type.empty();
  }
  bool is_a_cancellation(PaymentId record) const {
    return !listed.empty() && listed[index(record)].is_a_cancellation();
  }
  /// The payment that a record of another type is about, or else the record itself.
  PaymentId payment_of(PaymentId record) const;
  /// The record as a handler sees it, but for its place in a topic.
  Record record_of(PaymentId id, std::uint32_t resend_number = 0) const;
};

std::string default_event_id(std::string_view id);

}  // namespace idemsim
