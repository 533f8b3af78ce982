#include "live/executor/order_sender.hpp"

#include "live/executor/contract.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::live {

void OrderSender::send_over_the_network(Partition partition, const kafka::LogEntry& entry) {
  harness::World& world = observer_.world;
  const Duration one_way = world.kafka.first().coordinator().typical_one_way();
  if (one_way < std::chrono::milliseconds(10)) return send(partition, entry);
  world.clock.after(one_way, [this, partition, entry] { send(partition, entry); });
}

// The producer does not go through a proxy, so it waits here until a Kafka outage is over. It
// must not wait inside the Kafka client, because the proxies run on the same thread.
void OrderSender::send(Partition partition, const kafka::LogEntry& entry) {
  harness::World& world = observer_.world;
  const Time back = world.kafka.first().coordinator().reachable_at(world.clock.host());
  if (back > world.now() || !takes_records_(partition) || waits_for_its_order(entry.payment) ||
      !prepare(entry.payment)) {
    return world.clock.at(std::max(back, world.now() + std::chrono::milliseconds(200)),
                          [this, partition, entry] { send(partition, entry); });
  }
  const Payment payment = world.scenario.workload[entry.payment];
  observer_.finder.add(world.scenario.workload.payment_of(entry.payment), payment,
                       entry.resend_number);
  const KafkaRecord record = record_for(payment, entry.resend_number);
  const auto time = workspace_.clock != nullptr ? workspace_.clock->time_of_day()
                                                : std::chrono::system_clock::now();
  if (payment.type.empty())
    return observer_.on_record(
        {partition, kafka_.produce(world.scenario.kafka.topic, partition, record, time)},
        entry.payment);
  const std::string& topic = observer_.service.events.at(payment.type).topic;
  effects_.on_event(entry.payment);
  observer_.on_event_record(topic, {partition, kafka_.produce(topic, partition, record, time)},
                            entry.payment);
}

// A call does not show which of an order's records it is for. So an event that follows its order is
// held back until the service has committed that, if it does so soon.
bool OrderSender::waits_for_its_order(PaymentId record) {
  const harness::World& world = observer_.world;
  if (world.scenario.workload.is_a_payment(record)) return false;
  const Time due = events_due_.try_emplace(record, world.now()).first->second;
  return observer_.topic.is_uncommitted(world.scenario.workload.payment_of(record)) &&
         world.now() - due < std::chrono::seconds(10) &&
         world.ledger.accounts()[index(record)].arrived == sim::never;
}

bool OrderSender::prepare(PaymentId order) {
  const ServiceFile& service = observer_.service;
  const Payment payment = observer_.world.scenario.workload[order];
  if (prepared_order_ids_.contains(payment.order_id)) return true;
  const Placeholders values = placeholders_of(payment);
  const auto& sql = service.setup.each_order;
  if (sql && !database_.execute(rendered(*sql, values), sql->place)) return false;
  for (const Effect& effect : service.effects) {
    if (effect.kind == Effect::Kind::query) require_no_rows(effect.source, values);
  }
  if (service.parked) require_no_rows(*service.parked, values);
  prepared_order_ids_.insert(payment.order_id);
  return true;
}

// A query that counts 1 whatever the service does would make every search pass.
void OrderSender::require_no_rows(const harness::Value& query, const Placeholders& values) {
  if (database_.count(rendered(query, values), query.place) > 0U) {
    query.refuse(
        "this query already counts something before the service has seen the order. It must count "
        "only what the service does");
  }
}

KafkaRecord OrderSender::record_for(const Payment& payment, std::uint32_t resend_number) const {
  const ServiceFile& service = observer_.service;
  KafkaRecord record{payment.record_key(), record_value(payment, resend_number)};
  const auto& [key, value, value_from, headers] =
      payment.type.empty() ? service.record : service.events.at(payment.type).record;
  const Placeholders values = placeholders_of(payment, resend_number);
  if (key) record.key = rendered(*key, values);
  if (key && key->kind == harness::Value::Kind::null) record.key.reset();
  for (const harness::Value& header : headers)
    record.headers.emplace_back(header.key, rendered(header, values));
  if (payment.malformed) return record;
  if (value) record.value = rendered(*value, values);
  if (!value_from.empty()) {
    LaunchOptions launch{.log = workspace_.log("value-from"),
                         .folder = service.folder,
                         .confinement = workspace_.confinement,
                         .clock = workspace_.clock};
    for (const std::string& word : value_from) launch.command.push_back(filled(word, values));
    record.value = output_of(launch, service.path + ": the command in record.value_from");
  }
  return record;
}

}  // namespace idemsim::live
