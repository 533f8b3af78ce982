#include "reports/story/exceptions.hpp"

#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

std::string_view from_redis(ErrorKind kind) {
  if (kind == ErrorKind::timeout) return "RedisCommandTimeoutException";
  if (kind == ErrorKind::connection_lost) return "RedisConnectionException";
  if (kind == ErrorKind::read_only) return "RedisReadOnlyException";
  return kind == ErrorKind::unavailable ? "RedisLoadingException"
                                        : "RedisCommandExecutionException";
}

std::string_view from_database(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::timeout:
    case ErrorKind::connection_lost:
      return "PSQLException 08006";
    case ErrorKind::read_only:
      return "PSQLException 25006";
    case ErrorKind::duplicate_key:
      return "DataIntegrityViolationException";
    case ErrorKind::transaction_aborted:
      return "PSQLException 25P02";
    case ErrorKind::lock_timeout:
      return "PSQLException 55P03";
    case ErrorKind::statement_timeout:
      return "PSQLException 57014";
    case ErrorKind::deadlock:
      return "PSQLException 40P01";
    case ErrorKind::pool_timeout:
      return "SQLTransientConnectionException";
    case ErrorKind::unexpected_rollback:
      return "UnexpectedRollbackException";
    default:
      return "PSQLException";
  }
}

std::string_view from_gateway(ErrorKind kind) {
  if (kind == ErrorKind::timeout) return "SocketTimeoutException";
  if (kind == ErrorKind::connection_lost) return "SocketException";
  if (kind == ErrorKind::declined) return "HTTP 402";
  if (kind == ErrorKind::key_mismatch) return "HTTP 400";
  if (kind == ErrorKind::server_error) return "HTTP 500";
  return kind == ErrorKind::conflict ? "HTTP 409" : "HTTP 503 or ConnectException";
}

}  // namespace

std::string_view exception_for(Error error) {
  if (error.service == Service::redis) return from_redis(error.kind);
  if (error.service == Service::database) return from_database(error.kind);
  if (error.service == Service::gateway) return from_gateway(error.kind);
  if (error.kind == ErrorKind::application) return "RuntimeException";
  if (error.kind == ErrorKind::malformed_record) return "DeserializationException";
  return error.kind == ErrorKind::timeout ? "TimeoutException" : "CommitFailedException";
}

std::string_view exception_for(kafka::CommitError error) {
  constexpr auto exceptions =
      harness::spellings("", "CommitFailedException", "RebalanceInProgressException",
                         "RetriableCommitFailedException", "TimeoutException");
  return exceptions.at(index(error));
}

}  // namespace idemsim::reports
