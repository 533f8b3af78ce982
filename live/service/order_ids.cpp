#include "live/service/order_ids.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/hex.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "models/kafka/common/placement.hpp"

namespace idemsim::live {
namespace {

constexpr std::uint32_t first_fresh_id = 730'000'000;
constexpr std::uint32_t first_padded_id = 731'000'000;

bool is_a_number(std::string_view id) {
  return !id.empty() && id.find_first_not_of("0123456789") == id.npos;
}

// Gives the same long id for the same id, and never the same one for two.
class LongIds {
 public:
  std::string of(const std::string& id) {
    if (const auto known = given_.find(id); known != given_.end()) return known->second;
    std::uint64_t number = first_padded_id;
    if (is_a_number(id) && id.size() <= 6) number += std::stoul(id);
    if (is_a_number(id) && id.size() == long_id_size && id.front() != '0') number = std::stoul(id);
    while (!taken_.insert(number).second) ++number;
    return given_[id] = std::to_string(number);
  }

 private:
  std::map<std::string, std::string> given_;
  std::set<std::uint64_t> taken_;
};

}  // namespace

// The UUID has the version bits of a random one, because some services accept no other kind.
std::string uuid_of(std::string_view id) {
  const boost::uuids::uuid hash =
      boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(id.data(), id.size());
  std::string bytes(hash.begin(), hash.end());
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);
  return bytes;
}

std::string uuid_text(std::string_view bytes) {
  boost::uuids::uuid uuid{};
  std::ranges::copy(bytes.substr(0, uuid.size()), uuid.begin());
  return boost::uuids::to_string(uuid);
}

std::string object_id_of(std::string_view id) {
  return boost::algorithm::hex_lower(uuid_of(id).substr(0, 12));
}

Placeholders placeholders_of(const Payment& payment, std::uint32_t resend_number) {
  const std::string event_id = payment.event_id_of(resend_number);
  return {{"order_id", payment.order_id},
          {"order_number", payment.order_id},
          {"order_uuid", uuid_text(uuid_of(payment.order_id))},
          {"order_object_id", object_id_of(payment.order_id)},
          {"event_id", event_id},
          {"event_uuid", uuid_text(uuid_of(event_id))},
          {"amount", std::to_string(static_cast<std::int64_t>(payment.amount))}};
}

Payment fresh_order(std::uint32_t number) {
  const std::string id = std::to_string(first_fresh_id + number);
  return {.id = id,
          .order_id = id,
          .event_id = default_event_id(id),
          .amount = Cents{4999},
          .partition = Partition{0}};
}

void give_long_ids(harness::Scenario& scenario) {
  LongIds ids;
  Workload renamed;
  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place) {
    Payment payment = scenario.workload[PaymentId{place}];
    const auto added = std::ranges::count_if(scenario.script, [&](const harness::Step& step) {
      return step.action == harness::Action::add_partitions && step.at + step.wait <= payment.at;
    });
    payment.partition = payment.partition.value_or(kafka::partition_for(
        payment.record_key(), scenario.kafka.partitions + static_cast<int>(added)));
    const std::string_view event = payment.event_id;
    payment.id = ids.of(payment.id);
    payment.order_id = ids.of(payment.order_id);
    payment.event_id =
        default_event_id(ids.of(std::string(event.starts_with("evt-") ? event.substr(4) : event)));
    renamed.listed.push_back(std::move(payment));
  }
  scenario.workload = std::move(renamed);
}

}  // namespace idemsim::live
