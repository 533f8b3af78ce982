// The part of the TrafficObserver that decides which orders a call belongs to. That chooses where a
// fault strikes and which story tells the call. It never decides whose effect a request is.
#include <algorithm>

#include "live/traffic/decoding.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;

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

// A framework may still run its start-up tasks just after the listeners have joined.
bool TrafficObserver::is_starting(const Consumer& consumer) const {
  if (world.now() == Time() || !consumer.joined_at) return true;
  return *consumer.joined_at != Time() && world.now() - *consumer.joined_at < 2s;
}

// A listener may write the id of an earlier order, as into a last_order_id column. That call is
// still a step of the order at hand. While cases overlap the earlier order may not be closed yet,
// so the place is remembered.
void TrafficObserver::add_the_order_at_hand(const Consumer& consumer, const Clues& clues,
                                            Call& call) {
  std::vector<PaymentId>& orders = call.orders;
  std::ranges::stable_partition(orders, [this](PaymentId order) { return !is_closed(order); });
  const auto is_next = [&](PaymentId order) {
    return consumer.fetched.contains(order) && !is_closed(order);
  };
  const std::optional<PaymentId> at_hand =
      clues.transaction ? clues.transaction : order_in_progress(consumer);
  if (std::ranges::any_of(orders, is_next)) {
    std::ranges::stable_partition(orders, is_next);
    return;
  }
  if (!at_hand || is_closed(*at_hand)) return;
  if (const auto named = std::ranges::find(orders, *at_hand); named != orders.end()) {
    std::rotate(orders.begin(), named, named + 1);
    return;
  }
  if (is_closed(orders.front())) about_earlier_orders_.insert(call.place);
  if (!about_earlier_orders_.contains(call.place)) return;
  orders.insert(orders.begin(), *at_hand);
  call.place = sim::key_of(call.place, sim::hash_text("for an earlier order"));
}

std::optional<PaymentId> TrafficObserver::order_by_the_contract(sim::HostId host,
                                                                Operation operation) {
  if (operation == Operation::redis_get || operation == Operation::db_select) return std::nullopt;
  return operation == Operation::http ? last_order_of(host) : consumers_[host].order;
}

// A call that also ran at start-up may be a job that has fallen due during an order. It is the
// listener's only if it closely follows the fetch, or another of the listener's calls.
std::optional<PaymentId> TrafficObserver::order_of_unnamed(sim::HostId host, const Call& call,
                                                           const Clues& clues) {
  if (!service.is_a_file()) return order_by_the_contract(host, call.operation);
  if (clues.transaction) return clues.transaction;
  if (jobs.is_a_job(call.place)) return std::nullopt;
  // A consumer that wakes from a pause makes its calls after another has finished the order.
  if (jobs.is_the_listeners(call.place)) return last_order_of(host);
  const Consumer& consumer = consumers_[host];
  if (jobs.was_seen_at_start_up(call.place) && world.now() - consumer.last_busy > 250ms)
    return std::nullopt;
  return order_in_progress(consumer);
}

Call TrafficObserver::call_for(sim::HostId host, Operation operation, const Clues& clues,
                               std::string text, const std::string& shape) {
  const Consumer& consumer = consumers_[host];
  Call call{.operation = operation,
            .orders = orders_named(host, clues),
            .text = std::move(text),
            .key = calls.add(service_of(operation, world.scenario.charge), shape)};
  // A health check may run an order's statement with an id of its own, and that is another place.
  const bool is_named = !call.orders.empty();
  call.place = sim::key_of(operation, sim::hash_text(shape), is_named,
                           !is_named && clues.transaction.has_value());
  if (is_named) {
    if (service.is_a_file()) add_the_order_at_hand(consumer, clues, call);
    for (const PaymentId order : call.orders) last_named_[order] = world.now();
  } else if (const std::optional<PaymentId> order = order_of_unnamed(host, call, clues)) {
    call.orders = {*order};
  }
  if (!call.orders.empty()) {
    calls.require_a_fault(call.key);
    return call;
  }

  call.is_a_jobs = service.is_a_file();
  const bool starts = is_starting(consumer);
  calls.exempt(call.key, starts ? Exemption::start_up : Exemption::empty_poll);
  if (jobs.is_the_listeners(call.place)) return call;
  if (starts) jobs.on_call_at_start_up(call.place);
  if (consumer.joined_at) jobs.on_run(call.place, host, world.now());
  return call;
}

// A relay's COMMIT is another call than the listener's, so a COMMIT is known by what it commits.
std::optional<Call> TrafficObserver::end_of(const Transaction& transaction, Operation ending,
                                            const std::string& text, const std::string& shape) {
  const CallKey key = calls.add(Service::database, shape,
                                ending == Operation::db_commit ? transaction.last_write : "");
  if (!transaction.order) {
    calls.exempt(key, Exemption::empty_transaction);
    return std::nullopt;
  }
  calls.require_a_fault(key);
  return Call{
      .operation = ending, .orders = {*transaction.order}, .text = text, .place = key, .key = key};
}

// With one order under way, a poll that finds work has found that order's. A job that always has
// work is given to the order only after its commit, so that the listener's calls keep their
// numbers.
std::optional<PaymentId> TrafficObserver::order_behind_a_job(std::uint64_t place) const {
  if (open_orders_.size() != 1 || !jobs.is_a_job(place)) return std::nullopt;
  const PaymentId order = *open_orders_.begin();
  const bool is_due =
      jobs.is_a_poll(place) ? world.ledger[order].deliveries > 0 : !topic.is_uncommitted(order);
  return is_due ? std::optional(order) : std::nullopt;
}

bool TrafficObserver::claim(sim::HostId host, Call& call, const std::optional<Clues>& found) {
  Consumer& consumer = consumers_[host];
  std::vector<PaymentId> orders = found ? orders_named(host, *found) : std::vector<PaymentId>();
  std::erase_if(orders, [this](PaymentId order) { return is_closed(order); });
  const bool is_named = !orders.empty();
  // A blocking read that was sent at start-up returns only when there is work.
  if (is_named && !jobs.is_a_job(call.place)) jobs.on_run(call.place, host, world.now());
  if (found && !is_named && is_starting(consumer)) return false;
  if (jobs.is_a_job(call.place)) jobs.on_result(call.place, found.has_value());
  if (!found) return false;

  calls.require_a_fault(call.key);
  if (const auto order = is_named ? std::nullopt : order_behind_a_job(call.place))
    orders = {*order};
  const std::uint64_t place = sim::key_of(call.place, is_named);
  std::erase_if(orders, [&](PaymentId order) { return !jobs.give_to(order, place); });
  if (orders.empty()) return false;
  call.orders = std::move(orders);
  call.place = place;
  // A relay goes on to mark the row as sent, and may name it only by an id of its own.
  if (is_named && !(consumer.order && is_uncommitted(*consumer.order))) {
    consumer.order = call.orders.front();
    last_named_[*consumer.order] = world.now();
  }
  return true;
}

}  // namespace idemsim::live
