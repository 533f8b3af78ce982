#include "reports/story/exceptions.hpp"

#include "base/require.hpp"

namespace idemsim::reports {
namespace {

// Each service can give only some kinds of error. The rest get the client's general exception.
std::string_view from_redis(ErrorKind kind) {
  if (kind == ErrorKind::timeout) return "RedisCommandTimeoutException";
  if (kind == ErrorKind::connection_lost) return "RedisConnectionException";
  if (kind == ErrorKind::read_only) return "RedisReadOnlyException";
  if (kind == ErrorKind::unavailable) return "RedisLoadingException";
  return "RedisCommandExecutionException";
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

std::string_view from_consumer(ErrorKind kind) {
  if (kind == ErrorKind::application) return "RuntimeException";
  if (kind == ErrorKind::malformed_record) return "DeserializationException";
  if (kind == ErrorKind::send_failed) return "KafkaProducerException";
  if (kind == ErrorKind::fenced) return "ProducerFencedException";
  return kind == ErrorKind::timeout ? "TimeoutException" : "CommitFailedException";
}

}  // namespace

std::string_view exception_for(Error error) {
  switch (error.service) {
    case Service::kafka:
      return from_consumer(error.kind);
    case Service::redis:
      return from_redis(error.kind);
    case Service::database:
      return from_database(error.kind);
    case Service::gateway:
      return from_gateway(error.kind);
  }
  unknown_enumerator();
}

std::string_view exception_for(kafka::CommitError error) {
  switch (error) {
    case kafka::CommitError::none:
      return "";
    case kafka::CommitError::commit_failed:
      return "CommitFailedException";
    case kafka::CommitError::rebalance_in_progress:
      return "RebalanceInProgressException";
    case kafka::CommitError::retriable:
      return "RetriableCommitFailedException";
    case kafka::CommitError::timeout:
      return "TimeoutException";
  }
  unknown_enumerator();
}

}  // namespace idemsim::reports
