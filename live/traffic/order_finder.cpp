#include "live/traffic/order_finder.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>

#include "live/service/order_ids.hpp"
#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

// Whether the id at `start` is only a piece of a longer word or number.
bool is_a_piece(std::string_view bytes, std::size_t start, std::size_t size) {
  const auto joins = [size](unsigned char outside, unsigned char inside) {
    if (size < long_id_size) return std::isalnum(outside) != 0;
    return size == long_id_size && std::isdigit(outside) != 0 && std::isdigit(inside) != 0;
  };
  const std::size_t end = start + size;
  return (start > 0 && joins(bytes[start - 1], bytes[start])) ||
         (end < bytes.size() && joins(bytes[end], bytes[end - 1]));
}

}  // namespace

void OrderFinder::add(PaymentId order, const Payment& payment, std::uint32_t resend_number) {
  payment_ids_.emplace(payment.id, order);
  const std::string event_id = payment.event_id_of(resend_number);
  for (const std::string& id : {payment.id, payment.order_id, event_id}) add_name(order, id);

  const std::string& number = payment.order_id;
  if (number.size() != long_id_size || number.find_first_not_of("0123456789") != number.npos)
    return;
  add_encodings_of(order, std::stoull(number));
  add_name(order, object_id_of(number));
  add_name(order, uuid_of(number).substr(0, 12), /*is_binary=*/true);
  for (const std::string& bytes : {uuid_of(number), uuid_of(event_id)}) {
    add_name(order, bytes, /*is_binary=*/true);
    for (const std::string& text :
         {uuid_text(bytes), boost::erase_all_copy(uuid_text(bytes), "-")}) {
      add_name(order, text);
      add_name(order, boost::to_upper_copy(text));
    }
  }
}

// A long as Java and PostgreSQL send it, as Protobuf and Avro do, and as PostgreSQL's NUMERIC.
void OrderFinder::add_encodings_of(PaymentId order, std::uint64_t number) {
  std::string numeric = bytes_of(std::int32_t{0});
  for (const std::uint64_t digit : {number / 100'000'000, number / 10'000, number})
    numeric += bytes_of(static_cast<std::int16_t>(digit % 10'000));
  for (const std::string& bytes :
       {bytes_of(number), varint_of(number), varint_of(2 * number), numeric})
    add_name(order, bytes, /*is_binary=*/true);
}

void OrderFinder::add_name(PaymentId order, const std::string& name) {
  add_name(order, name, /*is_binary=*/false);
}

void OrderFinder::add_name(PaymentId order, const std::string& name, bool is_binary) {
  Name& known = names_[name];
  known.is_binary = is_binary;
  if (std::ranges::count(known.orders, order) == 0) known.orders.push_back(order);
  sizes_.insert(name.size());
}

std::vector<OrderFinder::Match> OrderFinder::find_in(std::string_view bytes) const {
  std::vector<Match> matches;
  for (std::size_t start = 0; start < bytes.size(); ++start) {
    for (const std::size_t size : sizes_) {
      if (start + size > bytes.size()) break;
      const auto found = names_.find(bytes.substr(start, size));
      if (found == names_.end()) continue;
      const auto& [orders, is_binary] = found->second;
      if (!is_binary && is_a_piece(bytes, start, size)) continue;
      const bool is_certain = (is_binary || size >= long_id_size) && orders.size() == 1;
      for (const PaymentId order : orders) matches.push_back({order, size, is_certain});
    }
  }
  return matches;
}

std::optional<PaymentId> OrderFinder::with_payment_id(const std::string& id) const {
  const auto found = payment_ids_.find(id);
  return found == payment_ids_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace idemsim::live
