// The records that the brokers store for one topic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/common/operation.hpp"
#include "models/kafka/common/settings.hpp"

namespace idemsim::kafka {

/// A stored record. Its contents are looked up in the workload and in the run's `Payloads`.
struct LogEntry {
  PaymentId payment{};
  /// Above zero for a copy that was sent again under a new event id.
  std::uint32_t resend_number = 0;
  Time appended;
  /// The header that Spring's retry topics count the attempts in.
  std::uint16_t attempt = 1;
  /// How many handlers have sent the record on, one after another.
  std::uint16_t hops = 0;
  enum class State : std::uint8_t { committed, in_transaction, aborted };
  State state = State::committed;
  ContentsId contents = ContentsId::none;
};

/// A topic's partitions. Retention removes no record here. It only raises a partition's start
/// offset, so that the verdict can still take every record into account.
class Log {
 public:
  explicit Log(int partitions) : partitions_(index(partitions)) {}

  Offset append(Partition partition, LogEntry entry) {
    const Offset offset = end(partition);
    partitions_[index(partition)].push_back(entry);
    if (entry.state == LogEntry::State::in_transaction) open_.push_back({partition, offset});
    return offset;
  }
  /// The markers that end a transaction take no offsets of their own in the model.
  void end_transaction(Position record, LogEntry::State state) {
    partitions_[index(record.partition)][index(record.offset)].state = state;
    std::erase(open_, record);
  }

  void add_a_partition() { partitions_.emplace_back(); }

  int partitions() const { return static_cast<int>(partitions_.size()); }
  std::int64_t records() const {
    std::int64_t all = 0;
    for (const std::vector<LogEntry>& entries : partitions_) all += std::ssize(entries);
    return all;
  }
  bool has_an_open_transaction() const { return !open_.empty(); }
  Offset end(Partition partition) const {
    return static_cast<Offset>(partitions_[index(partition)].size());
  }
  /// The offset up to which a consumer may read. For read_committed, that is the last stable
  /// offset: the first record of a transaction that is still open.
  Offset readable_end(Partition partition, Isolation isolation) const {
    if (isolation == Isolation::read_uncommitted) return end(partition);
    const auto first = std::ranges::find(open_, partition, &Position::partition);
    return first == open_.end() ? end(partition) : first->offset;
  }
  bool is_hidden(Partition partition, Offset offset, Isolation isolation) const {
    return isolation == Isolation::read_committed &&
           at(partition, offset).state == LogEntry::State::aborted;
  }
  /// The first offset that was appended at or after `since`.
  Offset first_since(Partition partition, Time since) const {
    const std::vector<LogEntry>& entries = partitions_[index(partition)];
    if (entries.empty() || entries.front().appended >= since) return Offset{0};
    return static_cast<Offset>(std::ranges::lower_bound(entries, since, {}, &LogEntry::appended) -
                               entries.begin());
  }
  const LogEntry& at(Partition partition, Offset offset) const {
    return partitions_[index(partition)][index(offset)];
  }

  /// Appends the payments at the offsets from `from` up to, but not including, `to` to a call's
  /// subjects. A late request may name offsets of a topic that has been recreated since.
  void list_payments(Partition partition, Offset from, Offset to,
                     std::vector<std::uint32_t>& subjects) const {
    for (Offset offset = from; offset < std::min(to, end(partition)); offset = offset + 1) {
      subjects.push_back(static_cast<std::uint32_t>(at(partition, offset).payment));
    }
  }

 private:
  std::vector<std::vector<LogEntry>> partitions_;
  /// The records of open transactions, oldest first.
  Positions open_;
};

}  // namespace idemsim::kafka
