#include "models/workload.hpp"

#include <algorithm>
#include <charconv>

#include "models/operation.hpp"

namespace idemsim {

std::string default_event_id(std::string_view id) { return std::string("evt-").append(id); }

Payment Workload::operator[](PaymentId payment) const {
  if (!listed.empty()) return listed[index(payment)];
  const std::string id = std::to_string(index(payment) + 1);
  return {id, id, default_event_id(id), amount, std::nullopt, time_of(payment), false};
}

Time Workload::time_of(PaymentId payment) const {
  if (!listed.empty()) return listed[index(payment)].at;
  const double microseconds = static_cast<double>(index(payment)) * 1e6 / rate;
  return Time(Duration(static_cast<Duration::rep>(microseconds)));
}

bool Workload::malformed(PaymentId payment) const {
  return !listed.empty() && listed[index(payment)].malformed;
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

}  // namespace idemsim
