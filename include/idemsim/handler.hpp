// What a handler can call, and what it can answer. The simulator implements these interfaces,
// and they may gain methods: call them, do not derive from them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "idemsim/record.hpp"
#include "idemsim/result.hpp"
#include "idemsim/row.hpp"
#include "idemsim/task.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

enum class Claim : std::uint8_t { won, exists };

class Redis {
 public:
  using Ttl = std::optional<Duration>;

  virtual Task<Result<std::optional<std::string>>> get(std::string key) = 0;
  /// Without a TTL the key is kept for ever, whatever TTL it had.
  virtual Task<Result<>> set(std::string key, std::string value, Ttl ttl) = 0;
  virtual Task<Result<Claim>> set_nx(std::string key, std::string value, Ttl ttl) = 0;
  /// True if a key was deleted.
  virtual Task<Result<bool>> del(std::string key) = 0;
  /// Deletes the key only if it holds `value`, in one script.
  virtual Task<Result<bool>> del_if(std::string key, std::string value) = 0;

  /// Replaces the scenario's `redis.timeout` for this process's later commands.
  virtual void set_timeout(Duration timeout) = 0;

 protected:
  ~Redis() = default;
};

/// Every table has a unique key.
class Statements {
 public:
  virtual Task<Result<std::optional<Row>>> select(std::string table, std::string key) = 0;
  virtual Task<Result<>> insert(std::string table, std::string key, Row row) = 0;
  /// INSERT ... ON CONFLICT DO NOTHING.
  virtual Task<Result<Claim>> insert_if_absent(std::string table, std::string key, Row row) = 0;
  /// Sets the given fields. True if there was such a row.
  virtual Task<Result<bool>> update(std::string table, std::string key, Row fields) = 0;

 protected:
  ~Statements() = default;
};

/// Valid until the handler returns. One that is still open then is rolled back.
class Transaction : public Statements {
 public:
  /// An error means that the outcome is unknown. After a failed statement this rolls back and
  /// reports no error, as PostgreSQL's JDBC driver does.
  virtual Task<Result<>> commit() = 0;
  virtual Task<Result<>> rollback() = 0;

 protected:
  ~Transaction() = default;
};

/// Limits for one transaction, in place of the server's.
struct TransactionLimits {
  std::optional<Duration> lock_timeout;
  std::optional<Duration> idle_timeout;
};

/// Statements on the database itself commit at once.
class Database : public Statements {
 public:
  /// Borrows a connection from the pool.
  virtual Task<Result<Transaction*>> begin(TransactionLimits limits) = 0;
  Task<Result<Transaction*>> begin() { return begin(TransactionLimits{}); }

 protected:
  ~Database() = default;
};

class Services {
 public:
  Redis& redis;
  Database& db;

  /// A gateway charge is sent with `key` as its Idempotency-Key, if that is not empty, and no
  /// rollback undoes it. A database charge ignores the key, and is a row written in `transaction`,
  /// or in one of its own if that is null.
  virtual Task<Result<>> charge(const Record& record, std::string key,
                                Transaction* transaction) = 0;
  Task<Result<>> charge(const Record& record) { return charge(record, "", nullptr); }
  Task<Result<>> charge(const Record& record, std::string key) {
    return charge(record, std::move(key), nullptr);
  }
  Task<Result<>> charge(const Record& record, Transaction& transaction) {
    return charge(record, "", &transaction);
  }

  virtual Task<> sleep(Duration duration) = 0;
  virtual Time now() const = 0;
  /// A UUID that follows from the run's seed.
  virtual std::string new_id() = 0;

  /// Adds a line to the order's story.
  virtual void log(std::string_view text) = 0;
  /// Tells a search of a length of time that the handler compares the clock with, such as the age
  /// at which it takes a claim over, so that some faults outlast it.
  virtual void note_time_limit(Duration limit) = 0;
  /// The line of the handler's source that stories show for its next calls and its outcome.
  virtual void at_line(int line) = 0;

 protected:
  Services(Redis& redis_client, Database& database) : redis(redis_client), db(database) {}
  ~Services() = default;
};

/// The record is dealt with, and its offset may be committed.
struct Ack {};
/// Seek back and pause the partition. No attempt is used up.
struct RetryLater {
  Duration after{};
};
/// Record the order durably for reconciliation, and acknowledge it.
struct Park {};

/// An Error goes to the client's error policy, as an exception would.
using Outcome = std::variant<Ack, RetryLater, Park, Error>;

/// Each consumer process gets its own copy, so whatever a handler remembers dies with the process.
using Handler = std::function<Task<Outcome>(Services&, const Record&)>;

}  // namespace idemsim
