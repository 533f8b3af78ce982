// Follows the orders through the proxies' traffic: which consumer has fetched each record, and
// which order a call to Redis, the database or an HTTP server belongs to.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "live/service/service_file.hpp"
#include "live/traffic/call.hpp"
#include "live/traffic/group_observer.hpp"
#include "live/traffic/job_observer.hpp"
#include "live/traffic/order_finder.hpp"
#include "live/traffic/topic_observer.hpp"
#include "live/traffic/trial_change.hpp"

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

/// What the service calls itself and its database. Either may be empty.
struct Login {
  std::string user;
  std::string database;
};

/// How busy the service is, with all orders or with one.
struct Activity {
  /// The time of the last call, fetch of records, or commit that moved an offset.
  Time last;
  /// Each call in progress holds a copy, so a use count of 1 means that no call is in progress.
  std::shared_ptr<bool> pending = std::make_shared<bool>();

  /// The same for the calls that get no reply, and that only the service's own timeout will end.
  std::shared_ptr<bool> hanging = std::make_shared<bool>();

  bool has_pending_call() const { return pending.use_count() > 1; }
  bool has_hanging_call() const { return hanging.use_count() > 1; }
};

class TrafficObserver {
 public:
  struct Transaction {
    /// The order that its calls have belonged to.
    std::optional<PaymentId> order;
    /// The shape of its last write.
    std::string last_write;
  };

  TrafficObserver(harness::World& played, const ServiceFile& watched);

  void on_record(kafka::Position position, PaymentId order);
  /// idemsim has produced a further event of an order. Its record, its calls and its effects all
  /// count as the order's.
  void on_event_record(const std::string& topic_name, kafka::Position position, PaymentId record);
  /// The order's event if that was sent after it, and otherwise the order. A script names a call by
  /// it.
  PaymentId latest_record_of(PaymentId order) const;
  void on_fetch_response(sim::HostId host, kafka::Position position, PaymentId order);
  void on_commit(sim::HostId host, TopicObserver& of_topic, kafka::Position commit);
  /// The service has sent a record of the order to any topic.
  void on_record_sent(const std::string& topic_name, kafka::Position position, PaymentId order);
  /// Follows a listener of a service that the scenario does not describe, such as that of its own
  /// retry topic. This does nothing if the listener is known, or if there is no service file.
  void discover(const std::string& group_name, const std::string& topic_name);
  void on_assignments_changed(sim::HostId host);
  /// Null unless the service reads that topic, or reads it with that group.
  TopicObserver* topic_named(std::string_view name);
  TopicObserver* topic_named(std::string_view name, std::string_view group_name);
  /// False for a discovered listener that has gone, or that never commits.
  bool can_hold_up_orders(const TopicObserver& listener) const;
  /// The discovered listener that has yet to commit a record of the order, or null.
  const TopicObserver* listener_behind_on(PaymentId order) const;
  /// These two look at every topic that the service reads.
  bool is_uncommitted(PaymentId order) const;
  bool has_an_unanswered_commit(PaymentId order) const;
  bool has_committed_everything() const;

  std::vector<PaymentId> orders_named(sim::HostId host, const Clues& clues);
  /// The order that the consumer seems to be working on. If it is idle, the last one that it did.
  std::optional<PaymentId> last_order_of(sim::HostId host);
  /// Logs a call, and finds its orders. `shape` is the call without its values. A call with no
  /// order is a job's, or is one that the contract does not count.
  Call call_for(sim::HostId host, Operation operation, const Clues& clues, std::string text,
                const std::string& shape);
  /// Gives a job's call to the order that its reply names, or that it must have worked for. Returns
  /// whether the call now has an order. `found` is empty if the call found and changed nothing.
  bool claim(sim::HostId host, Call& call, const std::optional<Clues>& found);
  /// Logs a commit or a rollback. It is a call only if the transaction has an order.
  std::optional<Call> end_of(const Transaction& transaction, Operation ending,
                             const std::string& text, const std::string& shape);
  /// Logs a call that gets no fault.
  void exempt(Service server, const std::string& shape, Exemption exemption) {
    calls.exempt(calls.add(server, shape), exemption);
  }
  /// An effect has happened, and `what` shows no order, or several.
  void on_unclear_effect(const std::string& effect, const std::string& what, std::size_t orders);
  /// The order's case is over.
  void close(PaymentId order);
  /// A proxy cannot see the listener being invoked, so the first call about a fetched record counts
  /// as its delivery.
  void on_handler_call(sim::HostId host, PaymentId order, Operation operation);
  void note_activity(const std::vector<PaymentId>& orders);
  void forget(sim::HostId host);

  harness::World& world;
  const ServiceFile& service;
  GroupObserver group;
  /// The topic of the orders, then the scenario's retry topics, and then the discovered ones.
  std::deque<TopicObserver> topics;
  TopicObserver& topic;
  OrderFinder finder;
  JobObserver jobs;
  CallLog calls;
  /// That of the latest case.
  TrialChange trial_change;

  Activity activity;
  std::map<PaymentId, Activity> activity_of;
  Time last_commit_advance;
  /// When a client last gave up on a call that had no reply, and how long it had waited.
  std::optional<std::pair<Time, Duration>> last_timeout;
  /// When the broker last refused a commit for its old generation or epoch.
  std::optional<Time> last_outdated_commit;

  /// Newer versions of Kafka's protocol name a topic by its id.
  std::map<std::string, std::string, std::less<>> topic_names;
  /// The offsets that each transactional id has sent in its open transaction.
  std::map<std::string, std::vector<OffsetsOfTopic>> offsets_in_transaction;
  /// The orders whose offsets each transactional id has last tried to send.
  std::map<std::string, std::vector<PaymentId>> orders_in_transaction;
  /// The latest transaction of each MongoDB session.
  std::map<std::string, Transaction> transactions;
  /// Who last sent a record to each topic, and for which order.
  std::map<std::string, std::pair<sim::HostId, std::optional<PaymentId>>> last_sender;
  /// The consumers whose last EVALSHA named a script that Redis did not have.
  std::set<sim::HostId> lacking_a_script;

  /// The HTTP requests that matched no effect and no stub.
  std::set<std::string> unmatched_requests;
  /// The name of a database that the service has dialled, and that its service file does not name.
  std::string other_database;
  /// An address with an unusual port, at which the service has waited for the server to speak
  /// first.
  std::string silent_address;
  /// A clause for each kind of effect that could not be counted, and the latest such effect.
  std::set<std::string> unclear_effects;
  std::optional<std::pair<Time, std::string>> last_unclear_effect;
  /// For each address at which the service has begun TLS, whether it has ever sent a request there.
  std::map<std::string, bool> has_trusted;
  /// Sentences on anything else that could explain why the service does not work here.
  std::set<std::string> hints;

  std::function<bool()> is_an_instance_starting = [] { return false; };
  std::function<void(sim::HostId, std::string_view)> on_http_request =
      [](sim::HostId /*by*/, std::string_view /*request*/) {};
  /// Called for each topic of a JoinGroup, and in a draft of a Metadata request too, before the
  /// broker gets that request.
  std::function<void(const std::string&)> on_topic_needed = [](const std::string& /*topic*/) {};
  /// As `DatabaseServer::admit`.
  std::function<Login(const Login&)> admit = [](const Login& login) { return login; };
  /// Called for an address that nothing can answer, with a clause that says why.
  std::function<void(const std::string&, const std::string&)> on_unanswered =
      [](const std::string& /*address*/, const std::string& /*cause*/) {};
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
    std::optional<Time> joined_at;
    /// When it last fetched an order, or made a call for one.
    Time last_busy;
  };

  std::optional<PaymentId> order_in_progress(const Consumer& consumer) const;
  bool is_starting(const Consumer& consumer) const;
  bool is_closed(PaymentId order) const { return closed_orders_.contains(order); }
  void add_the_order_at_hand(const Consumer& consumer, const Clues& clues, Call& call);
  std::optional<PaymentId> order_of_unnamed(sim::HostId host, const Call& call, const Clues& clues);
  std::optional<PaymentId> order_by_the_contract(sim::HostId host, Operation operation);
  std::optional<PaymentId> order_behind_a_job(std::uint64_t place) const;

  std::deque<kafka::Settings> discovered_listeners_;
  /// By topic. A listener may be discovered after its first record was sent.
  std::map<std::string, std::vector<std::pair<kafka::Position, PaymentId>>> records_sent_;
  std::map<sim::HostId, Consumer> consumers_;
  /// When each order was last fetched, or named in a call.
  std::map<PaymentId, Time> last_named_;
  std::map<PaymentId, PaymentId> latest_records_;
  /// The orders that have arrived, by whether their case is over.
  std::set<PaymentId> open_orders_;
  std::set<PaymentId> closed_orders_;
  /// The places whose calls have named only earlier orders, as one with a last_order_id does.
  std::set<std::uint64_t> about_earlier_orders_;
};

}  // namespace idemsim::live
