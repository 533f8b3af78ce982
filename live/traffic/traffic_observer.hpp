// Follows the orders through the proxies' traffic: which consumer has fetched each record, and
// which order a call to Redis, the database or an HTTP server belongs to.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "live/service/service_file.hpp"
#include "live/traffic/call.hpp"
#include "live/traffic/group_observer.hpp"
#include "live/traffic/order_finder.hpp"
#include "live/traffic/topic_observer.hpp"

namespace idemsim::live {

/// What a call gives away about its order.
struct Clues {
  /// Keys, parameters and the like, with the most telling first.
  std::vector<std::string> texts;
  /// Values that are often not ids at all, such as an amount or a LIMIT.
  std::vector<std::string> numbers;
  /// The order of the earlier statements in the same transaction.
  std::optional<PaymentId> transaction;
};

/// How busy the service is, with all orders or with one.
struct Activity {
  /// The time of the last call, fetch of records, or commit that moved an offset.
  Time last;
  /// Each call in progress holds a copy, so a use count of 1 means that no call is in progress.
  std::shared_ptr<bool> pending = std::make_shared<bool>();

  bool has_pending_call() const { return pending.use_count() > 1; }
};

class TrafficObserver {
 public:
  TrafficObserver(harness::World& played, const ServiceFile& watched);

  void on_record(kafka::Position position, PaymentId order);
  void on_fetch_response(sim::HostId host, kafka::Position position, PaymentId order);
  void on_commit(sim::HostId host, TopicObserver& of_topic, kafka::Position commit);
  /// Null unless it is the topic of the orders or one of its retry topics.
  TopicObserver* topic_named(std::string_view name);
  /// These two look at the retry topics as well.
  bool is_uncommitted(PaymentId order) const;
  bool has_an_unanswered_commit(PaymentId order) const;

  std::vector<PaymentId> orders_named(sim::HostId host, const Clues& clues);
  /// The order that the consumer seems to be working on. If it is idle, the last one that it did.
  std::optional<PaymentId> last_order_of(sim::HostId host);
  /// Returns nothing for a call that belongs to no order. `shape` is the call without its values.
  std::optional<Call> call_for(sim::HostId host, Operation operation, const Clues& clues,
                               std::string text, const std::string& shape);
  /// A proxy cannot see the listener being invoked, so the first call about a fetched record counts
  /// as its delivery.
  void on_handler_call(sim::HostId host, PaymentId order, Operation operation);
  void note_activity(const std::vector<PaymentId>& orders);
  void forget(sim::HostId host);

  /// A call from this place is for an order, even if it comes late, as from a consumer that wakes.
  /// This does nothing for a place that is already known as background work.
  void expect_orders_at(std::uint64_t place) {
    if (!is_background(place)) for_orders_.insert(place);
  }
  bool is_background(std::uint64_t place) const { return background_.contains(place); }

  harness::World& world;
  const ServiceFile& service;
  GroupObserver group;
  /// The topic of the orders, and then its retry topics.
  std::deque<TopicObserver> topics;
  TopicObserver& topic;
  OrderFinder finder;

  Activity activity;
  std::map<PaymentId, Activity> activity_of;
  Time last_commit_advance;
  /// When the broker last refused a commit for its old generation or epoch.
  std::optional<Time> last_outdated_commit;

  /// Newer versions of Kafka's protocol name a topic by its id.
  std::map<std::string, std::string, std::less<>> topic_names;
  /// The offsets that each transactional id has sent in its open transaction.
  std::map<std::string, kafka::Positions> offsets_in_transaction;
  /// The orders whose offsets each transactional id has last tried to send.
  std::map<std::string, std::vector<PaymentId>> orders_in_transaction;
  /// Who last sent a record to each topic, and for which order.
  std::map<std::string, std::pair<sim::HostId, std::optional<PaymentId>>> last_sender;
  /// The consumers whose last EVALSHA named a script that Redis did not have.
  std::set<sim::HostId> lacking_a_script;

  /// The HTTP requests that matched no effect and no stub.
  std::set<std::string> unmatched_requests;
  /// The calls that came during an order, and were taken for background work.
  std::set<std::string> ignored_calls;
  /// Sentences on anything else that could explain why the service does not work here.
  std::set<std::string> hints;

  /// Called when a consumer may have written a row that counts as an effect.
  std::function<void(sim::HostId)> on_transaction_end = [](sim::HostId /*by*/) {};
  /// Called when the script gives an HTTP request a 500. The flag says whether it had been handled.
  std::function<void(sim::HostId, std::string_view, bool)> on_server_error =
      [](sim::HostId /*by*/, std::string_view /*request*/, bool /*arrived*/) {};

 private:
  struct Consumer {
    std::map<PaymentId, std::set<std::pair<Partition, Offset>>> fetched;
    std::optional<PaymentId> order;
    std::optional<Operation> first_operation;
  };

  std::optional<PaymentId> order_in_progress(const Consumer& consumer) const;
  std::optional<PaymentId> order_of_unnamed(sim::HostId host, const Call& call, const Clues& clues,
                                            const std::string& shape);

  std::map<sim::HostId, Consumer> consumers_;
  /// When each order was last fetched, or named in a call.
  std::map<PaymentId, Time> last_named_;
  /// The places whose calls name no order, and have come while the consumer had none.
  std::set<std::uint64_t> background_;
  std::set<std::uint64_t> for_orders_;
};

}  // namespace idemsim::live
