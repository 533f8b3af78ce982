#include "live/traffic/traffic_observer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "live/traffic/decoding.hpp"

namespace idemsim::live {
namespace {

std::deque<TopicObserver> observers_for(const harness::World& world) {
  std::deque<TopicObserver> topics;
  for (const auto& subscription : world.kafka.subscriptions())
    topics.emplace_back(subscription->settings());
  return topics;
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
  const auto [partition, offset] = position;
  finder.add_name(order, fmt::format("{}@{}", index(partition), index(offset)));
  world.ledger.note_arrival(order, world.now());
  world.trace.emit(event::Appended{order, partition, offset});
  note_activity({order});
}

void TrafficObserver::on_fetch_response(sim::HostId host, kafka::Position position,
                                        PaymentId order) {
  note_activity({order});
  last_named_[order] = world.now();
  ++world.ledger[order].attempts;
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

bool TrafficObserver::is_uncommitted(PaymentId order) const {
  return std::ranges::any_of(
      topics, [order](const TopicObserver& each) { return each.is_uncommitted(order); });
}

bool TrafficObserver::has_an_unanswered_commit(PaymentId order) const {
  return std::ranges::any_of(
      topics, [order](const TopicObserver& each) { return each.has_an_unanswered_commit(order); });
}

// Long ids leave no doubt, so all of them count. Short ones turn up by chance, so only the best
// does: the longest in the first text that has any, and of those one that the consumer has fetched.
std::vector<PaymentId> TrafficObserver::orders_named(sim::HostId host, const Clues& clues) {
  const Consumer& consumer = consumers_[host];
  const auto rank = [&consumer](const OrderFinder::Match& match) {
    return std::tuple(match.size, consumer.fetched.contains(match.order),
                      match.order == consumer.order);
  };
  std::vector<PaymentId> certain;
  std::optional<PaymentId> likely;
  const auto look_in = [&](const std::string& text, bool is_a_number) {
    std::vector<OrderFinder::Match> matches;
    for (const std::string& reading : readings_of(text))
      std::ranges::copy(finder.find_in(reading), std::back_inserter(matches));
    for (const OrderFinder::Match& match : matches) {
      if (match.is_certain && std::ranges::count(certain, match.order) == 0)
        certain.push_back(match.order);
    }
    std::erase_if(matches, [&](const OrderFinder::Match& match) {
      return is_a_number && !consumer.fetched.contains(match.order) &&
             match.order != consumer.order;
    });
    if (!likely && !matches.empty()) likely = std::ranges::max(matches, {}, rank).order;
  };
  for (const std::string& text : clues.texts) look_in(text, false);
  for (const std::string& number : clues.numbers) look_in(number, true);
  if (certain.empty() && likely) certain.push_back(*likely);
  return certain;
}

// A service that commits first is still at work on the order for a moment after that.
std::optional<PaymentId> TrafficObserver::order_in_progress(const Consumer& consumer) const {
  const auto is_in_progress = [this](PaymentId order) {
    const auto named = last_named_.find(order);
    return is_uncommitted(order) ||
           (named != last_named_.end() && world.now() - named->second < std::chrono::seconds(1));
  };
  if (consumer.order && is_uncommitted(*consumer.order)) return consumer.order;
  for (const auto& [order, records] : consumer.fetched) {
    if (is_in_progress(order)) return order;
  }
  return consumer.order && is_in_progress(*consumer.order) ? consumer.order : std::nullopt;
}

std::optional<PaymentId> TrafficObserver::last_order_of(sim::HostId host) {
  const Consumer& consumer = consumers_[host];
  const std::optional<PaymentId> order = order_in_progress(consumer);
  return order ? order : consumer.order;
}

std::optional<PaymentId> TrafficObserver::order_of_unnamed(sim::HostId host, const Call& call,
                                                           const Clues& clues,
                                                           const std::string& shape) {
  if (!service.is_a_file()) {
    if (call.operation == Operation::redis_get || call.operation == Operation::db_select)
      return std::nullopt;
    return call.operation == Operation::http ? last_order_of(host) : consumers_[host].order;
  }
  if (clues.transaction) return clues.transaction;
  if (for_orders_.contains(call.place)) return last_order_of(host);
  const std::optional<PaymentId> order = order_in_progress(consumers_[host]);
  if (!order) background_.insert(call.place);
  if (!is_background(call.place)) return order;
  if (order) ignored_calls.insert(excerpt_of(shape, 80));
  return std::nullopt;
}

std::optional<Call> TrafficObserver::call_for(sim::HostId host, Operation operation,
                                              const Clues& clues, std::string text,
                                              const std::string& shape) {
  Call call{.operation = operation, .orders = orders_named(host, clues), .text = std::move(text)};
  // A health check may run an order's statement with an id of its own, and that is another place.
  const bool is_named = !call.orders.empty();
  call.place = sim::key_of(operation, sim::hash_text(shape), is_named,
                           !is_named && clues.transaction.has_value());
  for (const PaymentId order : call.orders) last_named_[order] = world.now();
  if (!call.orders.empty()) return call;
  const std::optional<PaymentId> order = order_of_unnamed(host, call, clues, shape);
  if (!order) return std::nullopt;
  call.orders = {*order};
  return call;
}

void TrafficObserver::on_handler_call(sim::HostId host, PaymentId order, Operation operation) {
  note_activity({order});
  Consumer& consumer = consumers_[host];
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

void TrafficObserver::forget(sim::HostId host) {
  for (TopicObserver& each : topics) each.forget_unanswered_commits(host);
  consumers_.erase(host);
  lacking_a_script.erase(host);
  group.forget(host);
}

}  // namespace idemsim::live
