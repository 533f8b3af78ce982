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
  /// Without one, the order id's hash decides.
  std::optional<Partition> partition;
  Time at;
  bool malformed = false;
};

struct Workload {
  std::vector<Payment> listed;
  /// Numbered payments "1", "2", ..., the first at time 0. Used when none is listed.
  std::uint32_t count = 0;
  double rate = 100;
  Cents amount{1000};

  std::uint32_t size() const {
    return listed.empty() ? count : static_cast<std::uint32_t>(listed.size());
  }
  Payment operator[](PaymentId payment) const;
  Time time_of(PaymentId payment) const;
  bool malformed(PaymentId payment) const;
  std::optional<PaymentId> find(std::string_view id) const;
};

std::string default_event_id(std::string_view id);

}  // namespace idemsim
