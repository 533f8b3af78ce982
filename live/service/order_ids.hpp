// The ids of the orders that a service with a service file gets. They are long enough to be
// recognised anywhere in a request, and short enough for a 32-bit column.
#pragma once

#include "harness/spec/scenario.hpp"
#include "live/service/placeholders.hpp"

namespace idemsim::live {

inline constexpr std::size_t long_id_size = 9;

/// The 16 bytes of the UUID that stands for an id.
std::string uuid_of(std::string_view id);
/// Writes 16 bytes in the usual form, with hyphens.
std::string uuid_text(std::string_view bytes);

/// The 24 hexadecimal digits of the MongoDB ObjectId that stands for an id. Its bytes are the first
/// 12 of the UUID.
std::string object_id_of(std::string_view id);

/// {order_id}, {event_uuid} and the rest, for one record of the payment.
Placeholders placeholders_of(const Payment& payment, std::uint32_t resend_number = 0);

/// An order that idemsim adds itself. Each number gives other ids.
Payment fresh_order(std::uint32_t number);

/// Gives each order ids of nine digits, such as 731000123 for 123, and keeps its partition.
void give_long_ids(harness::Scenario& scenario);

}  // namespace idemsim::live
