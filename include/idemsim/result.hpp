// Errors are values, because C++ does not allow co_await in a catch block.
#pragma once

#include <cstdint>
#include <utility>
#include <variant>

namespace idemsim {

enum class Service : std::uint8_t { kafka, redis, database, gateway };

enum class ErrorKind : std::uint8_t {
  timeout,              ///< No answer in time. The call may have taken effect, or still may.
  connection_lost,      ///< The call may have taken effect.
  unavailable,          ///< The call was refused, or got a temporary error.
  read_only,            ///< The server accepts no writes.
  out_of_memory,        ///< Redis has reached `maxmemory`.
  invalid_request,      ///< The server rejects the arguments, such as a TTL of zero.
  duplicate_key,        ///< SQLSTATE 23505.
  transaction_aborted,  ///< SQLSTATE 25P02: an earlier statement of the transaction failed.
  lock_timeout,         ///< SQLSTATE 55P03.
  statement_timeout,    ///< SQLSTATE 57014.
  deadlock,             ///< SQLSTATE 40P01.
  pool_timeout,         ///< No database connection could be borrowed.
  conflict,             ///< HTTP 409: a request with this idempotency key is still running.
  malformed_record,     ///< The record could not be deserialized.
  commit_failed,        ///< The offset commit that follows the record was refused.
  unexpected_rollback,  ///< Spring refuses to commit a transaction that is marked rollback-only.
  declined,             ///< HTTP 402: the card was declined, and a retry will be too.
  key_mismatch,         ///< HTTP 400: this idempotency key was first used with other parameters.
  server_error,         ///< HTTP 500: the outcome is unknown. Retries with this key may get it too.
  application,          ///< The handler's own code failed. No call did, so its service is kafka.
  send_failed,          ///< The producer has given up on a record, which may have been stored.
  fenced,               ///< The Kafka transaction has timed out, or another producer has ended it.
};

struct Error {
  Service service{};
  ErrorKind kind{};

  friend bool operator==(const Error&, const Error&) = default;
};

/// The value of a call that has nothing to return.
struct Done {};

/// The result of a call: either its value or an error. It converts to true if it holds a value.
template <class T = Done>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(error) {}

  explicit operator bool() const { return state_.index() == 0; }
  const T& operator*() const { return std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  Error error() const { return std::get<1>(state_); }
  bool failed_with(ErrorKind kind) const { return !*this && error().kind == kind; }

 private:
  std::variant<T, Error> state_;
};

}  // namespace idemsim
