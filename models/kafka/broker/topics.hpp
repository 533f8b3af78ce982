// The topics of a cluster, and what it means to the ledger when a record is stored in one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/kafka/common/log.hpp"

namespace idemsim::kafka {

struct TopicSettings {
  std::string name;
  int partitions = 1;
  /// For a dead-letter topic: the topic whose records it takes.
  std::optional<TopicId> dead_letters_of;
  /// Each committed record counts as this effect of its order.
  std::optional<EffectId> effect;
  /// If this is not empty, the workload's records of this type are sent here, and not to the first
  /// topic.
  std::string record_type;
};

/// A record together with the place that it is sent to.
struct AddressedEntry {
  Partition partition{};
  LogEntry entry;
  /// The record's index in `Topics::dead_letters`. It is set on a dead letter that has not been
  /// replayed yet, and on the copy that replays it.
  std::optional<std::size_t> letter;
  TopicId topic = TopicId::first;
};

class Topics {
 public:
  Topics(Environment& environment, std::span<const TopicSettings> settings);

  std::span<const TopicSettings> all() const { return settings_; }
  const TopicSettings& operator[](TopicId topic) const { return settings_[index(topic)]; }
  const Log& log(TopicId topic) const { return logs_[index(topic)]; }
  std::optional<TopicId> find(std::string_view name) const;
  /// The dead letters of all topics in order of arrival, each addressed to where it came from.
  const std::vector<AddressedEntry>& dead_letters() const { return dead_letters_; }

  Position append(const AddressedEntry& record, sim::HostId from);
  void add_a_partition(TopicId topic) { logs_[index(topic)].add_a_partition(); }
  void recreate_the_first();
  void end_transaction(TopicId topic, Position record, bool committed, sim::HostId from);

  void add_to(sim::StateDigest& digest, Duration retention) const;

 private:
  void count_as_committed(TopicId topic, Position record, sim::HostId from);

  Environment& environment_;
  std::span<const TopicSettings> settings_;
  std::vector<Log> logs_;
  std::vector<AddressedEntry> dead_letters_;
};

}  // namespace idemsim::kafka
