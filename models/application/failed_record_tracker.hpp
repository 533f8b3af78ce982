// Models Spring's FailedRecordTracker, which counts the failed attempts at one record of each
// partition. The counts are in memory, so they start again after a restart or on another consumer.
#pragma once

#include <cstdint>
#include <map>

#include "idemsim/result.hpp"
#include "models/kafka/common/protocol.hpp"

namespace idemsim::kafka {

/// Stands for the class of the Java exception that reaches the container. One error can arrive as
/// several classes, depending on where it happened.
struct ExceptionClass {
  enum class From : std::uint8_t {
    call,
    /// The rollback failed too, and its exception has replaced that of the call.
    rollback,
    /// CannotCreateTransactionException.
    start_of_a_transaction,
  };
  Error error;
  From from = From::call;

  friend bool operator==(const ExceptionClass&, const ExceptionClass&) = default;
};

class FailedRecordTracker {
 public:
  struct FailedRecord {
    Offset offset{};
    ExceptionClass exception;
    int attempts = 0;
  };

  /// Returns how many attempts have failed. As with resetStateOnExceptionChange, which is on by
  /// default, the count starts again when the class of the exception changes.
  int count(Position record, ExceptionClass exception) {
    FailedRecord& failed = records_[record.partition];
    if (failed.offset != record.offset || failed.exception != exception)
      failed = {record.offset, exception};
    return ++failed.attempts;
  }
  int failures_of(Position record) const {
    const auto failed = records_.find(record.partition);
    return failed != records_.end() && failed->second.offset == record.offset
               ? failed->second.attempts
               : 0;
  }
  void forget(Partition partition) { records_.erase(partition); }

  const std::map<Partition, FailedRecord>& records() const { return records_; }

 private:
  std::map<Partition, FailedRecord> records_;
};

}  // namespace idemsim::kafka
