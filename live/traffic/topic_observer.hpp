// A topic that the service reads with one group, as far as it has been seen: which order is at each
// offset, and what the group has committed.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "harness/engine/world/world.hpp"

namespace idemsim::live {

class TopicObserver {
 public:
  explicit TopicObserver(const kafka::Settings& of_listener)
      : listener(of_listener),
        committed(index(listener.partitions)),
        orders_(index(listener.partitions)),
        fetched_from_(index(listener.partitions)) {}

  int partitions() const { return static_cast<int>(orders_.size()); }
  /// For an added partition, and for a topic that the service has made itself, whose number of
  /// partitions is not known.
  void make_room_for(Partition partition) {
    constexpr std::size_t most_partitions = 1'024;
    if (has(partition) || index(partition) >= most_partitions) return;
    committed.resize(index(partition) + 1);
    orders_.resize(committed.size());
    fetched_from_.resize(committed.size());
  }
  /// The topic has been deleted, with its committed offsets, and created again.
  void start_again() {
    std::ranges::fill(committed, std::nullopt);
    for (auto& orders : orders_) orders.clear();
    positions_.clear();
    std::ranges::fill(fetched_from_, Offset{0});
  }
  bool has(Partition partition) const { return index(partition) < orders_.size(); }
  /// Returns false if that record was already known.
  bool add(kafka::Position position, PaymentId order) {
    const bool is_new = orders_[index(position.partition)].emplace(position.offset, order).second;
    if (is_new) positions_[order].push_back(position);
    return is_new;
  }

  /// The offset after the last order. A service's own transactions can leave gaps below it.
  Offset end(Partition partition) const {
    const auto& orders = orders_[index(partition)];
    return orders.empty() ? Offset{0} : orders.rbegin()->first + 1;
  }
  /// The records from the offset `from` up to, but not including, `to`.
  std::vector<std::pair<Offset, PaymentId>> between(Partition partition, Offset from,
                                                    Offset to) const {
    if (!has(partition) || to <= from) return {};
    const auto& orders = orders_[index(partition)];
    return {orders.lower_bound(from), orders.lower_bound(to)};
  }
  kafka::Positions positions_of(PaymentId order) const {
    const auto found = positions_.find(order);
    return found == positions_.end() ? kafka::Positions() : found->second;
  }

  /// The orders that this commit would move the group past.
  std::vector<PaymentId> orders_committed_by(kafka::Position commit) const {
    std::vector<PaymentId> orders;
    if (!has(commit.partition)) return orders;
    const Offset from = committed_or_zero(commit.partition);
    for (const auto& [offset, order] : between(commit.partition, from, commit.offset))
      orders.push_back(order);
    return orders;
  }

  Offset committed_or_zero(Partition partition) const {
    return committed[index(partition)].value_or(Offset{0});
  }
  bool is_uncommitted(PaymentId order) const {
    return std::ranges::any_of(positions_of(order), [this](kafka::Position position) {
      return position.offset >= committed_or_zero(position.partition);
    });
  }

  /// The broker has taken a commit. Until its sender gets a reply, it may handle the records again.
  void on_unanswered_commit(sim::HostId host, const std::vector<PaymentId>& orders) {
    unanswered_commits_[host].insert(orders.begin(), orders.end());
  }
  void forget_unanswered_commits(sim::HostId host) { unanswered_commits_.erase(host); }
  bool has_an_unanswered_commit(PaymentId order) const {
    return std::ranges::any_of(unanswered_commits_,
                               [order](const auto& each) { return each.second.contains(order); });
  }

  void on_fetch_request(kafka::Position from) {
    if (has(from.partition)) fetched_from_[index(from.partition)] = from.offset;
  }
  void on_fetch_sent(sim::HostId host) { idle_since_.erase(host); }
  void on_fetch_answered(sim::HostId host, Time now) { idle_since_[host] = now; }
  /// The coordinator withholds the offsets while an open transaction holds some.
  void on_offset_fetch(sim::HostId host, Time now) { idle_since_.try_emplace(host, now); }
  /// A consumer that polls keeps a fetch waiting at the broker, unless its partitions are paused.
  bool has_stopped_fetching(sim::HostId host, Time now) const {
    const auto idle = idle_since_.find(host);
    return idle != idle_since_.end() && now - idle->second > std::chrono::seconds(2);
  }
  /// Whether the group has gone on past each record of the order, with a commit or without.
  bool was_read_past(PaymentId order) const {
    return std::ranges::all_of(positions_of(order), [this](kafka::Position position) {
      return position.offset < std::max(committed_or_zero(position.partition),
                                        fetched_from_[index(position.partition)]);
    });
  }

  const kafka::Settings& listener;
  std::vector<std::optional<Offset>> committed;
  /// The scenario does not have this listener. It was seen in the service's own traffic.
  bool was_discovered = false;
  /// The group leaves its records uncommitted even with no fault, as one that fills a cache may.
  bool never_commits = false;

 private:
  std::vector<std::map<Offset, PaymentId>> orders_;
  std::map<PaymentId, kafka::Positions> positions_;
  /// The offset that the latest fetch of each partition asked for.
  std::vector<Offset> fetched_from_;
  std::map<sim::HostId, Time> idle_since_;
  std::map<sim::HostId, std::set<PaymentId>> unanswered_commits_;
};

struct OffsetsOfTopic {
  TopicObserver* topic = nullptr;
  kafka::Positions positions;
};

}  // namespace idemsim::live
