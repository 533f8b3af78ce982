// The payments of a scenario: listed one by one, or numbered and worked out on demand.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

struct Payment {
  std::string id;
  std::string order_id;
  std::string event_id;
  Cents amount{};
  /// Without one, the key's hash decides.
  std::optional<Partition> partition;
  Time at;
  bool malformed = false;
  /// The gateway refuses its card.
  bool declined = false;
  /// The producing service sends it a second time, a second later.
  bool duplicated = false;
  /// The record's key, if that is not the order id.
  std::string key;

  const std::string& record_key() const { return key.empty() ? order_id : key; }
  /// That of a copy, which is the order's own for resend_number 0.
  std::string event_id_of(std::uint32_t resend_number) const {
    return resend_number == 0 ? event_id : event_id + "-resend-" + std::to_string(resend_number);
  }
};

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
  /// In order, and apart.
  std::vector<Surge> surges;
  /// Shares of the numbered payments. Which ones they are follows from their numbers alone.
  double hot_key_share = 0;
  double malformed_share = 0;
  double declined_share = 0;
  double duplicated_share = 0;
  /// These have the order id of the payment before them.
  double second_payment_share = 0;

  std::uint32_t size() const {
    return listed.empty() ? count : static_cast<std::uint32_t>(listed.size());
  }
  Payment operator[](PaymentId payment) const;
  Time time_of(PaymentId payment) const;
  /// Of a numbered payment. It may be too far off for a Time.
  double microseconds_until(PaymentId payment) const;
  bool malformed(PaymentId payment) const;
  bool declined(PaymentId payment) const;
  std::optional<PaymentId> find(std::string_view id) const;
};

std::string default_event_id(std::string_view id);

}  // namespace idemsim
