// The application thread: polls, calls the handler on each record, applies the error policy and
// commits. It follows Spring's container and DefaultErrorHandler, or a hand-written loop.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "idemsim/handler.hpp"
#include "models/kafka/consumer.hpp"
#include "models/kafka/producer.hpp"
#include "models/workload.hpp"

namespace idemsim::kafka {

class PollLoop {
 public:
  using Listener = std::function<Task<Outcome>(const Record&)>;

  PollLoop(Cluster& cluster, sim::Thread& thread, const Workload& workload, Listener listener);

  void begin_as(const ClassicGroup::Member& member) { consumer_.begin_as(member); }
  /// Ends after `stop`, or when the error policy stops the consumer.
  Task<> run();
  /// The records of the current poll are finished first.
  void stop();

  /// The records that it has polled and not yet dealt with.
  std::span<const Position> in_hand() const { return std::span(batch_).subspan(next_); }

 private:
  enum class Next : std::uint8_t { next_record, same_record, poll };

  struct FailedRecord {
    Offset offset{};
    Error error;
    int attempts = 0;
  };

  Record read(Position position) const;
  Task<Next> attempt(Position position);
  Task<Next> handle_error(Position position, Error error);
  bool attempts_left(Position position, Error error);
  Task<bool> give_up(Position position);
  Task<std::optional<Error>> commit(Positions positions);
  void postpone(Position position, Duration delay);
  void seek_back();

  ClientContext context_;
  sim::Thread& thread_;
  const ClientSettings& settings_;
  const Workload& workload_;
  Listener listener_;
  std::unique_ptr<CommitPolicy> policy_;
  Consumer consumer_;
  Producer dead_letters_;

  Positions batch_;
  std::size_t next_ = 0;
  /// In memory, so a restart or another owner starts the count again.
  std::map<Partition, FailedRecord> failures_;
};

}  // namespace idemsim::kafka
