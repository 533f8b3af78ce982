#include "live/traffic/traffic_observer.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace idemsim::live {
namespace {

std::deque<TopicObserver> observers_for(const harness::World& world) {
  std::deque<TopicObserver> topics;
  for (const auto& subscription : world.kafka.subscriptions())
    topics.emplace_back(subscription->settings());
  return topics;
}

void add_to_discovered(TopicObserver& topic, kafka::Position position, PaymentId order) {
  topic.make_room_for(position.partition);
  if (topic.has(position.partition)) topic.add(position, order);
}

}  // namespace

TrafficObserver::TrafficObserver(harness::World& played, const ServiceFile& watched)
    : world(played),
      service(watched),
      group(played),
      topics(observers_for(played)),
      topic(topics.front()) {}

void TrafficObserver::note_activity(const std::vector<PaymentId>& orders) {
  activity.last = world.now();
  for (const PaymentId order : orders) activity_of[order].last = world.now();
}

void TrafficObserver::on_record(kafka::Position position, PaymentId order) {
  if (!topic.has(position.partition) || !topic.add(position, order)) return;
  on_record_sent(topic.listener.topic, position, order);
  if (world.ledger[order].arrived == sim::never) latest_records_.erase(order);
  const auto [partition, offset] = position;
  finder.add_name(order, fmt::format("{}@{}", index(partition), index(offset)));
  if (!is_closed(order)) open_orders_.insert(order);
  world.ledger.note_arrival(order, world.now());
  world.trace.emit(event::Appended{order, partition, offset});
  note_activity({order});
}

void TrafficObserver::on_event_record(const std::string& topic_name, kafka::Position position,
                                      PaymentId record) {
  const PaymentId order = world.scenario.workload.payment_of(record);
  if (topic_name == topic.listener.topic) topic.add(position, order);
  on_record_sent(topic_name, position, order);
  latest_records_[order] = record;
  world.ledger.note_arrival(record, world.now());
  world.trace.emit(event::Appended{record, position.partition, position.offset});
  note_activity({order});
}

PaymentId TrafficObserver::latest_record_of(PaymentId order) const {
  const auto found = latest_records_.find(order);
  return found == latest_records_.end() ? order : found->second;
}

void TrafficObserver::on_fetch_response(sim::HostId host, kafka::Position position,
                                        PaymentId order) {
  note_activity({order});
  last_named_[order] = world.now();
  ++world.ledger[order].attempts;
  consumers_[host].last_busy = world.now();
  consumers_[host].fetched[order].emplace(position.partition, position.offset);
  // A malformed record causes no handler call, so the fetch is the only sign of its delivery.
  if (world.scenario.workload.malformed(order))
    world.trace.emit(event::Delivered{host, order, position.partition, position.offset});
}

void TrafficObserver::on_commit(sim::HostId host, TopicObserver& of_topic, kafka::Position commit) {
  if (!of_topic.has(commit.partition)) return;
  const Offset from = of_topic.committed_or_zero(commit.partition);
  const std::vector<PaymentId> orders = of_topic.orders_committed_by(commit);
  if (from != commit.offset) note_activity(orders);
  of_topic.on_unanswered_commit(host, orders);
  of_topic.committed[index(commit.partition)] = commit.offset;
  if (commit.offset > from) last_commit_advance = world.now();
  if (from != commit.offset && &of_topic == &topic)
    world.trace.emit(event::OffsetCommitted{host, commit.partition, from, commit.offset});
}

TopicObserver* TrafficObserver::topic_named(std::string_view name) {
  const auto found = std::ranges::find_if(
      topics, [name](const TopicObserver& each) { return each.listener.topic == name; });
  return found == topics.end() ? nullptr : &*found;
}

TopicObserver* TrafficObserver::topic_named(std::string_view name, std::string_view group_name) {
  const auto found = std::ranges::find_if(topics, [&](const TopicObserver& each) {
    return each.listener.topic == name && each.listener.group == group_name;
  });
  return found == topics.end() ? nullptr : &*found;
}

void TrafficObserver::on_record_sent(const std::string& topic_name, kafka::Position position,
                                     PaymentId order) {
  records_sent_[topic_name].emplace_back(position, order);
  for (TopicObserver& each : topics) {
    if (each.was_discovered && each.listener.topic == topic_name)
      add_to_discovered(each, position, order);
  }
}

void TrafficObserver::discover(const std::string& group_name, const std::string& topic_name) {
  if (!service.is_a_file() || topic_named(topic_name, group_name) != nullptr) return;
  kafka::Settings& listener = discovered_listeners_.emplace_back(topic.listener);
  listener.group = group_name;
  listener.topic = topic_name;
  listener.partitions = 0;
  TopicObserver& discovered = topics.emplace_back(listener);
  discovered.was_discovered = true;
  for (const auto& [position, order] : records_sent_[topic_name])
    add_to_discovered(discovered, position, order);
}

void TrafficObserver::on_assignments_changed(sim::HostId host) {
  for (const auto& [group_name, topic_name] : group.groups_and_topics())
    discover(group_name, topic_name);
  std::optional<Time>& joined_at = consumers_[host].joined_at;
  if (!joined_at && group.has_joined(host)) joined_at = world.now();
}

bool TrafficObserver::can_hold_up_orders(const TopicObserver& listener) const {
  return !listener.was_discovered ||
         (!listener.never_commits && group.has_members(listener.listener.group));
}

const TopicObserver* TrafficObserver::listener_behind_on(PaymentId order) const {
  const auto found = std::ranges::find_if(topics, [&](const TopicObserver& each) {
    return each.was_discovered && each.is_uncommitted(order) && can_hold_up_orders(each);
  });
  return found == topics.end() ? nullptr : &*found;
}

bool TrafficObserver::is_uncommitted(PaymentId order) const {
  return std::ranges::any_of(topics, [&](const TopicObserver& each) {
    return each.is_uncommitted(order) && can_hold_up_orders(each);
  });
}

bool TrafficObserver::has_committed_everything() const {
  return std::ranges::none_of(closed_orders_,
                              [this](PaymentId order) { return is_uncommitted(order); });
}

bool TrafficObserver::has_an_unanswered_commit(PaymentId order) const {
  return std::ranges::any_of(
      topics, [order](const TopicObserver& each) { return each.has_an_unanswered_commit(order); });
}

void TrafficObserver::on_handler_call(sim::HostId host, PaymentId order, Operation operation) {
  note_activity({order});
  Consumer& consumer = consumers_[host];
  consumer.last_busy = world.now();
  const bool same_order = std::exchange(consumer.order, order) == order;
  if (!consumer.first_operation) consumer.first_operation = operation;
  const auto waiting = consumer.fetched.find(order);
  if (waiting == consumer.fetched.end() || (same_order && operation != consumer.first_operation))
    return;
  const auto [partition, offset] = waiting->second.extract(waiting->second.begin()).value();
  if (waiting->second.empty()) consumer.fetched.erase(waiting);
  ++world.ledger[order].deliveries;
  world.trace.emit(event::Delivered{host, order, partition, offset});
}

void TrafficObserver::on_unclear_effect(const std::string& effect, const std::string& what,
                                        std::size_t orders) {
  constexpr std::size_t most_listed = 20;
  const std::string clause = fmt::format("{} names {}, so {} could not be counted", what,
                                         orders == 0 ? "no order" : "several orders", effect);
  last_unclear_effect.emplace(world.now(), clause);
  if (unclear_effects.size() == most_listed) return;
  unclear_effects.insert(clause);
  hints.insert(fmt::format(
      "Note that {}. It must hold the id or the UUID of exactly one order: put {{order_id}} or "
      "{{order_uuid}} into a field of \"record\" that the service passes on.",
      clause));
}

void TrafficObserver::close(PaymentId order) {
  open_orders_.erase(order);
  closed_orders_.insert(order);
}

void TrafficObserver::forget(sim::HostId host) {
  for (TopicObserver& each : topics) each.forget_unanswered_commits(host);
  consumers_.erase(host);
  lacking_a_script.erase(host);
  group.forget(host);
}

}  // namespace idemsim::live
