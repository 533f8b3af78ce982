// A handler is the C++ counterpart of a @KafkaListener method. This header has the services that a
// handler can call and the outcomes that it can return. The simulator implements these interfaces,
// and later versions may add methods, so call them but do not derive from them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "idemsim/record.hpp"
#include "idemsim/result.hpp"
#include "idemsim/row.hpp"
#include "idemsim/task.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

/// Whether SET NX or INSERT ... ON CONFLICT DO NOTHING wrote the key, or found it already there.
enum class Claim : std::uint8_t { won, exists };

class Redis {
 public:
  using Ttl = std::optional<Duration>;

  virtual Task<Result<std::optional<std::string>>> get(std::string key) = 0;
  /// Without a TTL the key never expires, even if it had a TTL before.
  virtual Task<Result<>> set(std::string key, std::string value, Ttl ttl) = 0;
  virtual Task<Result<Claim>> set_nx(std::string key, std::string value, Ttl ttl) = 0;
  /// Returns true if the key existed and was deleted.
  virtual Task<Result<bool>> del(std::string key) = 0;
  /// Deletes the key only if it holds `value`. This is atomic, like a Lua script run by EVAL.
  virtual Task<Result<bool>> del_if(std::string key, std::string value) = 0;
  /// Gives the key a new TTL, and returns false if there is no such key. A TTL of zero deletes it.
  virtual Task<Result<bool>> expire(std::string key, Duration ttl) = 0;
  /// Adds 1 to a counter that starts at 0, and returns the sum. The key keeps its TTL.
  virtual Task<Result<std::int64_t>> incr(std::string key) = 0;

  /// Replaces the scenario's `redis.timeout` for this process's later commands.
  virtual void set_timeout(Duration timeout) = 0;

 protected:
  ~Redis() = default;
};

/// The SQL statements that a handler can run. Every table has one unique key, given as `key`.
class Statements {
 public:
  virtual Task<Result<std::optional<Row>>> select(std::string table, std::string key) = 0;
  virtual Task<Result<>> insert(std::string table, std::string key, Row row) = 0;
  /// INSERT ... ON CONFLICT DO NOTHING.
  virtual Task<Result<Claim>> insert_if_absent(std::string table, std::string key, Row row) = 0;
  /// Sets the given fields. Returns true if the row exists.
  Task<Result<bool>> update(std::string table, std::string key, Row fields) {
    return update(std::move(table), std::move(key), std::move(fields), Row());
  }
  /// Sets the fields only if the row has every value of `where`, and returns true if it did. After
  /// a wait for the row's lock, the condition is tested again.
  virtual Task<Result<bool>> update(std::string table, std::string key, Row fields, Row where) = 0;
  /// Adds to a whole number, which is 0 if there is no such row or field yet, and returns the sum.
  /// This is one atomic INSERT ... ON CONFLICT DO UPDATE.
  virtual Task<Result<std::int64_t>> add(std::string table, std::string key, std::string field,
                                         std::int64_t amount) = 0;
  /// Returns true if the row existed.
  virtual Task<Result<bool>> delete_row(std::string table, std::string key) = 0;
  /// Returns the keys of the rows that have every value of `where`, in order. It takes no lock.
  virtual Task<Result<std::vector<std::string>>> scan(std::string table, Row where) = 0;

 protected:
  ~Statements() = default;
};

/// A transaction can be used until the handler returns. If it is still open then, it is rolled
/// back.
class Transaction : public Statements {
 public:
  /// Locks the row until the transaction ends. A row that does not exist cannot be locked.
  virtual Task<Result<std::optional<Row>>> select_for_update(std::string table,
                                                             std::string key) = 0;
  /// An error means that the transaction may or may not have committed. If an earlier statement
  /// failed, commit() rolls back and reports no error, as PostgreSQL's JDBC driver does.
  virtual Task<Result<>> commit() = 0;
  virtual Task<Result<>> rollback() = 0;

 protected:
  ~Transaction() = default;
};

/// Timeouts that replace the server's settings for one transaction.
struct TransactionLimits {
  std::optional<Duration> lock_timeout;
  std::optional<Duration> idle_timeout;
};

/// A read replica. It shows each commit only `database.replica_lag` later.
class Replica {
 public:
  virtual Task<Result<std::optional<Row>>> select(std::string table, std::string key) = 0;
  virtual Task<Result<std::vector<std::string>>> scan(std::string table, Row where) = 0;

 protected:
  ~Replica() = default;
};

/// A statement that is run here, outside a transaction, commits at once (auto-commit).
class Database : public Statements {
 public:
  /// Borrows a connection from the pool, and starts a transaction on it.
  virtual Task<Result<Transaction*>> begin(TransactionLimits limits) = 0;
  Task<Result<Transaction*>> begin() { return begin(TransactionLimits{}); }
  virtual Replica& replica() = 0;

 protected:
  ~Database() = default;
};

/// What a record that is sent on is to hold. A part that is left out stays as it was received.
struct Contents {
  /// It also chooses the partition.
  std::optional<std::string> key;
  std::optional<Row> value;
  std::optional<Row> headers;
};

/// Everything outside the consumer's process that a handler can reach.
class Services {
 public:
  Redis& redis;
  Database& db;

  /// Charges the customer, in the way that the scenario's `charge` setting chooses.
  /// - A gateway charge is an HTTP call, which no rollback undoes. It sends `key` as its
  ///   Idempotency-Key header, unless `key` is empty.
  /// - A database charge ignores `key`. It writes a row in `transaction`, or in a transaction of
  ///   its own if `transaction` is null.
  virtual Task<Result<>> charge(const Record& record, std::string key,
                                Transaction* transaction) = 0;
  Task<Result<>> charge(const Record& record) { return charge(record, "", nullptr); }
  Task<Result<>> charge(const Record& record, std::string key) {
    return charge(record, std::move(key), nullptr);
  }
  Task<Result<>> charge(const Record& record, Transaction& transaction) {
    return charge(record, "", &transaction);
  }

  /// Asks the gateway how many charges of the record's payment have finished. A charge that is
  /// still running does not count.
  virtual Task<Result<std::int64_t>> find_charges(const Record& record) = 0;
  /// Pays the money back, with `key` as the Idempotency-Key unless that is empty. `record` is the
  /// payment or its cancellation. The gateway does not check that there was a charge to refund.
  virtual Task<Result<>> refund(const Record& record, std::string key) = 0;
  /// Any other outside effect, such as an email. Its receiver drops a repeat with the same `key`,
  /// unless that is empty. The name must be in `HandlerSet::effects` or the scenario's `effects`.
  virtual Task<Result<>> effect(std::string name, const Record& record, std::string key) = 0;
  /// Sends the record on to a topic and waits for the broker, like `send(...).get()`. The record is
  /// part of the listener's Kafka transaction, if there is one.
  virtual Task<Result<>> produce(std::string topic, const Record& record, Contents contents) = 0;
  Task<Result<>> produce(std::string topic, const Record& record) {
    return produce(std::move(topic), record, Contents());
  }
  /// Like a `send(...)` whose future is ignored. The record is in the process's memory until the
  /// broker has it, and the handler never hears of a failure.
  virtual Task<> produce_without_waiting(std::string topic, const Record& record,
                                         Contents contents) = 0;
  Task<> produce_without_waiting(std::string topic, const Record& record) {
    return produce_without_waiting(std::move(topic), record, Contents());
  }

  /// The record of the payment with this order id, or else with this payment id. It lets a job act
  /// on an order that it has found in a table, and makes no call.
  virtual std::optional<Record> order(std::string_view id) = 0;
  /// In a batch or a job, says which order the next calls are for, so that stories and scripts can
  /// name it. `order` and each call that takes a record do this too.
  virtual void turn_to(const Record& record) = 0;

  virtual Task<> sleep(Duration duration) = 0;
  virtual Time now() const = 0;
  /// `now()`, for a handler that only stores the time, and `now() > deadline`. The built-in recipes
  /// use them, so that a search knows when their answer can change and may skip the retries before
  /// that. The retries of your own handler are played in full whichever it calls.
  virtual Time timestamp() const { return now(); }
  virtual bool has_passed(Time deadline) const { return now() > deadline; }
  /// Whether a search is looking for retries to skip just now. Only the Lua interpreter asks.
  virtual bool looks_for_repeats() const { return false; }
  /// A new UUID. The same seed gives the same UUIDs, so that a run can be replayed.
  virtual std::string new_id() = 0;

  /// Adds a line to the order's story.
  virtual void log(std::string_view text) = 0;
  /// Declares a time limit in the handler's own logic, such as the age at which it takes over a
  /// PENDING row. A search then tries faults that last longer than the limit.
  virtual void note_time_limit(Duration limit) = 0;
  /// Sets the source line that a story shows beside the handler's next calls and its outcome.
  virtual void at_line(int line) = 0;
  /// For a handler that is interpreted, as a Lua one is: where to mark each source line that runs,
  /// by its number. It is null unless the run records that.
  virtual std::vector<bool>* lines_reached() { return nullptr; }

 protected:
  Services(Redis& redis_client, Database& database) : redis(redis_client), db(database) {}
  ~Services() = default;
};

/// The handler has finished with the record, and its offset may be committed.
struct Ack {
  bool calls_acknowledge = true;
};
/// The handler returns without calling `acknowledge()`. Where the container acknowledges by itself,
/// as in the ack modes batch and record, this is the same as `Ack{}`.
inline constexpr Ack no_ack{.calls_acknowledge = false};
/// The consumer seeks back to the record and pauses the partition, like Spring's `nack()`. This
/// does not count as a failed attempt.
struct RetryLater {
  Duration after{};
};
/// The order is stored durably for someone to reconcile, and the record is acknowledged.
struct Park {};

/// Returning an Error is like throwing from a listener: the consumer's error handler takes over.
using Outcome = std::variant<Ack, RetryLater, Park, Error>;

/// Each consumer process gets its own copy of the handler, so any state that the handler keeps in
/// memory is lost when the process dies.
using Handler = std::function<Task<Outcome>(Services&, const Record&)>;

}  // namespace idemsim
