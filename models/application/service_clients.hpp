// Implements the public Services interface with simulated Redis, database and gateway clients. Each
// listener thread has its own instance.
#pragma once

#include "idemsim/handler_set.hpp"
#include "models/application/publisher.hpp"
#include "models/database/client.hpp"
#include "models/gateway/client.hpp"
#include "models/redis/client.hpp"

namespace idemsim {

struct Backends {
  redis::Server& redis;
  database::Server& database;
  /// All threads of the process share this pool.
  database::Pool& pool;
  gateway::Server& gateway;
  ChargeKind charge;
  const Workload& workload;
  /// A run records the lines of only one handler.
  bool records_lines = false;
};

/// This is a base class of ServiceClients so that the clients are constructed before the Services
/// base class, which refers to them.
struct ClientSet {
  ClientSet(Environment& environment, sim::Thread& thread, const Backends& backends)
      : context(environment, thread),
        redis_client(context, backends.redis),
        database_client(context, backends.database, backends.pool),
        gateway_client(context, backends.gateway) {}

  HandlerContext context;
  redis::Client redis_client;
  database::Client database_client;
  gateway::Client gateway_client;
};

class ServiceClients final : private ClientSet, public Services {
 public:
  /// All threads of the process share `handlers`.
  ServiceClients(Environment& environment, sim::Thread& thread, const Backends& backends,
                 HandlerSet& handlers);

  /// Call this before the handler first runs.
  void publish_with(kafka::Publisher& publisher) { publisher_ = &publisher; }
  bool has_batch_handler() const { return handlers_.handle_batch != nullptr; }

  /// Runs the handler on one record, and rolls back any transaction that the handler leaves open.
  /// `occurrence` is part of the key of every random draw for this call of the handler. `listener`
  /// is as `kafka::Settings::further_listener`.
  Task<Outcome> handle(const Record& record, std::uint32_t occurrence,
                       std::optional<std::size_t> listener = {});
  Task<BatchOutcome> handle_batch(std::span<const Record> records, std::uint32_t occurrence);
  Task<> run_job(const HandlerSet::Job& job, std::uint64_t key);

  /// The handler's database transactions then stay open until `end_deferred_transactions`.
  void defer_database_commits() {
    database_client.defer_commits();
    defers_commits_ = true;
  }
  Task<Result<>> end_deferred_transactions(bool commit);
  /// Whether the database's connection broke in the last delivery, and a rollback then failed.
  bool rollback_has_thrown() const { return database_client.rollback_has_thrown(); }

  using Services::charge;
  Task<Result<>> charge(const Record& record, std::string key, Transaction* transaction) override;
  Task<Result<std::int64_t>> find_charges(const Record& record) override;
  Task<Result<>> refund(const Record& record, std::string key) override;
  Task<Result<>> effect(std::string name, const Record& record, std::string key) override;
  using Services::produce;
  Task<Result<>> produce(std::string topic, const Record& record, Contents contents) override;
  using Services::produce_without_waiting;
  Task<> produce_without_waiting(std::string topic, const Record& record,
                                 Contents contents) override;
  std::optional<Record> order(std::string_view id) override;
  void turn_to(const Record& record) override;
  Task<> sleep(Duration duration) override;
  Time now() const override;
  Time timestamp() const override;
  bool has_passed(Time deadline) const override;
  bool looks_for_repeats() const override { return context.environment().activity().recording(); }
  std::string new_id() override;
  void log(std::string_view text) override;
  void note_time_limit(Duration limit) override;
  void at_line(int line) override;
  std::vector<bool>* lines_reached() override {
    return records_lines_ ? context.environment().lines_reached : nullptr;
  }

  /// Adds what the clients keep from one record to the next.
  void add_to(sim::StateDigest& digest) const {
    // These are fixed for a run, or are set again for each delivery.
    digest.leave_out(charge_, records_lines_, publisher_, defers_commits_, has_several_orders_,
                     sleeps_);
    redis_client.add_to(digest);
  }

 private:
  void require_a_gateway(std::string_view call) const;
  kafka::AddressedEntry begin_to_produce(std::string_view topic, const Record& record,
                                         Contents contents);
  Task<Result<>> send(kafka::AddressedEntry record, std::string topic);
  Task<> queue(kafka::AddressedEntry record, std::string topic);
  Task<Outcome> park(std::span<const Record> records);

  ChargeKind charge_;
  const Workload& workload_;
  bool records_lines_;
  HandlerSet& handlers_;
  kafka::Publisher* publisher_ = nullptr;
  /// The handler is a batch listener or a job.
  bool has_several_orders_ = false;
  bool defers_commits_ = false;
  /// How often the handler has slept in this delivery.
  std::uint32_t sleeps_ = 0;
};

}  // namespace idemsim
