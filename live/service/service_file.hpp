// A service file adapts idemsim to a service that knows nothing of idemsim: how to start it, what
// its records look like, and what it must do for each order. docs/reference/service-file.md
// describes the format.
#pragma once

#include <filesystem>
#include <optional>

#include "harness/spec/scenario.hpp"
#include "live/service/placeholders.hpp"

namespace idemsim::live {

/// Such as "POST /v1/payments" or "GET https://crm.example/v1/customers/*".
struct Route {
  std::string method;
  std::string path;
  /// With or without a port. If it is empty, any host will do.
  std::string host;

  /// `target` is a request's path and query. The query counts only if the route has one too.
  bool matches(std::string_view request_method, std::string_view target,
               const std::string& request_host = "") const;
};

/// Something that the service must do for each order.
struct Effect {
  /// A `query` is SQL, or a collection and a filter for MongoDB.
  enum class Kind : std::uint8_t { http, query, topic, mail };
  enum class Times : std::uint8_t { exactly_once, at_least_once, at_most_once };

  std::string name;
  Kind kind = Kind::http;
  Times times = Times::exactly_once;
  /// The route, the query or the topic, as the file has it.
  harness::Value source;

  /// If set, only an order that has had the event of this name must have the effect.
  std::string event;
  /// A record in any of these counts.
  std::vector<std::string> topics;

  // For an HTTP effect.
  Route route;
  std::string idempotency_header;
  unsigned status = 200;
  /// The bodies of the responses. Those that the file does not give are the provider's, if any.
  std::optional<harness::Value> reply;
  std::optional<harness::Value> error_reply;
  std::optional<harness::Value> declined_reply;
  bool is_like_stripe = false;

  /// It is the charge of the contract in docs/reference/live.md, which stands in if the file names
  /// none.
  bool from_contract = false;

  bool is_the_charge() const { return name == "charge"; }
  bool is_too_many(std::uint32_t count) const { return count > 1 && times != Times::at_least_once; }
  bool is_too_few(std::uint32_t count) const { return count == 0 && times != Times::at_most_once; }
};

/// An HTTP request that gets a fixed answer and is not counted.
struct Stub {
  Route route;
  harness::Value reply;
};

struct ServiceFile {
  struct Record {
    std::optional<harness::Value> key;
    std::optional<harness::Value> value;
    std::vector<std::string> value_from;
    std::vector<harness::Value> headers;
  };
  /// A further kind of record about an order, such as its cancellation.
  struct Event {
    std::string topic;
    Record record;
  };

  struct Setup {
    /// The contents of the SQL file, with the place that names it.
    std::optional<harness::Value> sql;
    std::vector<std::string> command;
    /// The same for the SQL that runs once the instances have made their own tables.
    std::optional<harness::Value> after_start;
    std::optional<harness::Value> each_order;
  };

  /// Empty if the command came from the command line, and there is no file.
  std::string path;
  std::filesystem::path folder;
  /// The file on one line and without its comments.
  std::string contents;

  std::vector<std::string> command;
  std::map<std::string, std::string> env;
  /// Each has the path that the service reads as its key, and a template as its text.
  std::vector<harness::Value> files;
  /// The variables of idemsim's own environment that the commands get beyond the usual ones.
  std::vector<std::string> inherit_env;
  /// If set, how long an instance may take to start and to join its group.
  std::optional<Duration> start_timeout;
  /// Where these are empty, the scenario decides.
  std::string topic;
  std::string group;
  std::string dead_letter_topic;
  /// Further topics that must exist before the service starts.
  std::vector<std::string> topics;
  /// As `ServerKind::name`.
  std::string database = "PostgreSQL";
  /// A MongoDB driver refuses a replica set with another name than its URL has.
  std::string replica_set = "rs0";
  Record record;
  Setup setup;
  /// By their names, which are the `Payment::type` of their records.
  std::map<std::string, Event> events;
  /// The first is the charge.
  std::vector<Effect> effects;
  /// Each has its name as its key. Its text is a query that counts 1 if it does not hold, and 0 if
  /// it does.
  std::vector<harness::Value> invariants;
  std::vector<Stub> stubs;
  std::optional<harness::Value> parked;
  /// If false, the commands can reach other hosts and Unix sockets.
  bool private_network = true;
  /// Each has an address as its key, and the `ServerKind::key` of what answers there as its text.
  std::vector<harness::Value> addresses;
  /// The unreachable addresses that do not make a search inconclusive. Each may hold a *.
  std::vector<std::string> ignore_unreachable;

  /// `idemsim new --record` is finding out what the service does. Every topic that it asks for is
  /// then created, and every HTTP request succeeds.
  bool is_a_draft = false;

  bool is_a_file() const { return !path.empty(); }
  const Effect& charge() const { return effects.front(); }
  /// "payments" for payments.service.json.
  std::string name() const;
  /// `contents`, and the contents of the files that it names.
  std::string all_contents() const;
  std::string dead_letters_for(const harness::Scenario& scenario) const {
    return dead_letter_topic.empty() ? scenario.kafka.topic + "-dlt" : dead_letter_topic;
  }
  /// Gives the scenario this service's topic, group and kind of charge, and long order ids. Throws
  /// an InputError if it has a record of a type that is not among the `events`.
  void apply_to(harness::Scenario& scenario) const;
};

/// A consumer that follows the contract in docs/reference/live.md.
ServiceFile service_by_contract(std::vector<std::string> command);

/// Returns the `ServerKind::name`.
std::string read_database(const harness::Value& value);

/// Reads the name of a variable to inherit, and refuses an assignment.
std::string read_variable_name(const harness::Value& value);

/// Each of these throws an InputError that names the place and the cause.
ServiceFile read_service_file(const std::string& path);
ServiceFile parse_service_file(std::string_view text, const std::string& path);

}  // namespace idemsim::live
