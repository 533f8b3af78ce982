#include "live/executor/effect_counter.hpp"

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "live/executor/contract.hpp"
#include "live/service/order_ids.hpp"
#include "live/wire/http.hpp"

namespace idemsim::live {
namespace {

PaymentId known_payment(std::optional<PaymentId> payment, const std::string& what) {
  if (!payment)
    throw InputError("the consumer wrote " + what + ", but the scenario has no such payment");
  return *payment;
}

std::vector<Effect> with_outputs(std::vector<Effect> effects,
                                 std::span<const ExpectedEffect> outputs) {
  for (const ExpectedEffect& output : outputs) {
    const bool is_known = std::ranges::any_of(effects, [&output](const Effect& effect) {
      return std::ranges::count(effect.topics, output.topic) > 0;
    });
    if (is_known || output.times == Times::any) continue;
    Effect& effect = effects.emplace_back();
    effect.name = output.name;
    effect.kind = Effect::Kind::topic;
    effect.source = harness::flag_value(output.topic, "");
    effect.topics = {output.topic};
    if (!output.is_too_many(2)) effect.times = Effect::Times::at_least_once;
    if (!output.is_too_few(0)) effect.times = Effect::Times::at_most_once;
  }
  return effects;
}

}  // namespace

EffectCounter::EffectCounter(TrafficObserver& observer, DatabaseServer& database)
    : observer_(observer),
      world_(observer.world),
      service_(observer.service),
      database_(database),
      effects_(with_outputs(service_.effects, world_.ledger.effects())) {}

std::uint32_t EffectCounter::records_in(const std::string& topic, PaymentId order) const {
  const auto found = records_.find({topic, order});
  return found == records_.end() ? 0 : found->second;
}

std::optional<std::vector<std::string>> EffectCounter::broken_invariants() {
  std::vector<std::string> broken;
  for (const harness::Value& invariant : service_.invariants) {
    const std::optional<std::uint32_t> failures = database_.count(invariant.text, invariant.place);
    if (!failures) return std::nullopt;
    if (*failures > 0) broken.push_back(invariant.key);
  }
  return broken;
}

void EffectCounter::on_event(PaymentId record) {
  const Workload& workload = world_.scenario.workload;
  const PaymentId order = workload.payment_of(record);
  events_.try_emplace({order, workload[record].type}, world_.ledger[order].charges == 0);
}

bool EffectCounter::was_cancelled_in_time(PaymentId order) const {
  const auto sent = events_.find({order, "cancellation"});
  return sent != events_.end() && sent->second && world_.ledger[order].charges == 0;
}

std::string EffectCounter::doubt_about(PaymentId record) const {
  const std::string type = world_.scenario.workload[record].type;
  if (!type.empty()) {
    const std::string& topic = service_.events.at(type).topic;
    if (observer_.topic_named(topic) != nullptr) return "";
    return fmt::format("the service does not read the topic {}, to which the event {} was sent",
                       topic, type);
  }
  for (const Effect& effect : effects_) {
    if (!effect.event.empty() && !events_.contains({record, effect.event}) &&
        count_of(effect, record) > 0)
      return fmt::format(R"(an order had the effect "{}" without its event {})", effect.name,
                         effect.event);
  }
  return "";
}

void EffectCounter::count_for_the_last_time(std::uint32_t orders) {
  for (; first_order_in_the_database_ < orders; ++first_order_in_the_database_)
    count_rows_of(PaymentId{first_order_in_the_database_}, host_of(harness::ConsumerId{0}));
}

bool EffectCounter::is_due(const Effect& effect, PaymentId order) const {
  return world_.scenario.workload.is_a_payment(order) && !was_cancelled_in_time(order) &&
         (effect.event.empty() || events_.contains({order, effect.event}));
}

std::uint32_t EffectCounter::count_of(const Effect& effect, PaymentId order) const {
  if (effect.is_the_charge()) return world_.ledger[order].charges;
  const auto found = counts_.find({effect.name, order});
  return found == counts_.end() ? 0 : found->second;
}

void EffectCounter::add(const Effect& effect, PaymentId order, sim::HostId by) {
  if (effect.is_the_charge()) return world_.ledger.charge(order, by);
  constexpr std::array operations_by_kind{Operation::http, Operation::db_commit, Operation::publish,
                                          Operation::http};
  world_.trace.emit(event::EffectHappened{by, order, operations_by_kind.at(index(effect.kind)),
                                          ++counts_[{effect.name, order}]},
                    effect.name);
}

// The headers of a dead letter quote its exception, which may name other orders of the batch. So
// they count only if the key and the value name none.
std::vector<PaymentId> EffectCounter::orders_in(const KafkaRecord& record,
                                                sim::HostId sender) const {
  const std::optional<PaymentId> by_contract =
      record.value.starts_with(malformed_prefix)
          ? observer_.finder.with_payment_id(record.value.substr(malformed_prefix.size()))
          : payment_in(record.value, observer_.finder);
  if (by_contract) return {*by_contract};
  std::vector<PaymentId> named =
      observer_.orders_named(sender, {.texts = {record.key.value_or(""), record.value}});
  if (!named.empty()) return named;
  Clues headers;
  for (const auto& [name, value] : record.headers) headers.numbers.push_back(value);
  return observer_.orders_named(sender, headers);
}

// Under the contract, a record that names no order belongs to the one that its sender was working
// on. With a service file, orders overlap and relays send records, so that would be a guess.
void EffectCounter::add(const StoredRecord& stored) {
  const auto& [topic, position, record] = stored;
  const auto sent = observer_.last_sender.find(topic);
  // The orders that idemsim has produced itself are already known.
  if (sent == observer_.last_sender.end()) return;
  if (topic == world_.scenario.kafka.topic &&
      !observer_.topic.between(position.partition, position.offset, position.offset + 1).empty())
    return;
  const auto [sender, senders_order] = sent->second;
  const std::vector<PaymentId> named = orders_in(record, sender);
  if (service_.is_a_file() && named.size() != 1)
    return observer_.on_unclear_effect("it", "a record in the topic " + topic, named.size());
  const PaymentId order = known_payment(
      named.empty() ? senders_order : named.front(),
      fmt::format("the record \"{}\" to the topic {}", excerpt_of(record.value, 80), topic));

  if (topic == world_.scenario.kafka.topic) return observer_.on_record(position, order);
  observer_.note_activity({order});
  ++records_[{topic, order}];
  TopicObserver* retries = observer_.topic_named(topic);
  if (retries != nullptr && retries->has(position.partition)) retries->add(position, order);
  if (topic == service_.dead_letters_for(world_.scenario)) {
    // An event that has come first and is given up says nothing of the order that is yet to come.
    const PaymentId given_up =
        world_.ledger[order].arrived == sim::never ? observer_.latest_record_of(order) : order;
    world_.ledger.add_dead_letter(given_up);
    world_.trace.emit(event::DeadLettered{sender, given_up}, topic);
  }
  for (const Effect& effect : effects_) {
    if (std::ranges::count(effect.topics, topic) > 0) add(effect, order, sender);
  }
}

bool EffectCounter::count_rows(const std::set<PaymentId>& orders, sim::HostId by) {
  if (!database_.started() || !database_.ready()) return true;
  return count_contract_tables(by) &&
         std::ranges::all_of(orders, [&](PaymentId order) { return count_rows_of(order, by); });
}

bool EffectCounter::count_rows_of(PaymentId order, sim::HostId by) {
  if (!world_.scenario.workload.is_a_payment(order) || index(order) < first_order_in_the_database_)
    return true;
  const Placeholders values = placeholders_of(world_.scenario.workload[order]);
  const auto count = [&](const harness::Value& query) {
    return database_.count(rendered(query, values), query.place);
  };
  for (const Effect& effect : service_.effects) {
    if (effect.kind != Effect::Kind::query) continue;
    std::optional<std::uint32_t> rows = count(effect.source);
    if (!rows) return false;
    if (observer_.latest_record_of(order) != order && effect.event.empty()) {
      std::uint32_t& removed = removed_rows_[{effect.name, order}];
      removed = std::max(removed + *rows, count_of(effect, order)) - *rows;
      *rows += removed;
    }
    // A query can return a huge number by mistake, and a few are enough to show a violation.
    while (count_of(effect, order) < std::min(*rows, 100U)) add(effect, order, by);
    if (*rows >= count_of(effect, order)) continue;
    // The service has undone the effect.
    if (!effect.is_the_charge()) counts_[{effect.name, order}] = *rows;
    while (*rows < count_of(effect, order)) world_.ledger.forget_charge(order);
  }
  const auto parked = service_.parked ? count(*service_.parked) : std::optional(0U);
  if (parked > 0U) park(order, by);
  if (service_.parked && parked == 0U) world_.ledger[order].parked = false;
  return parked.has_value();
}

bool EffectCounter::count_contract_tables(sim::HostId by) {
  const OrderFinder& finder = observer_.finder;
  if (service_.charge().from_contract && world_.scenario.charge == ChargeKind::database) {
    const auto charges = database_.count_rows("charges");
    if (!charges) return false;
    for (const auto& [id, count] : *charges) {
      const PaymentId payment =
          known_payment(finder.with_payment_id(id), "a charge with the payment_id " + id);
      while (world_.ledger[payment].charges < count) world_.ledger.charge(payment, by);
    }
  }
  const auto parked = service_.parked ? DatabaseServer::Counts() : database_.count_rows("parked");
  if (!parked) return false;
  for (const auto& [id, count] : *parked)
    park(known_payment(finder.with_payment_id(id), "a parked row with the payment_id " + id), by);
  return true;
}

void EffectCounter::park(PaymentId order, sim::HostId by) {
  if (world_.ledger[order].parked) return;
  world_.ledger.park(order);
  world_.trace.emit(event::Handled{by, order, event::Handled::As::parked});
}

}  // namespace idemsim::live
