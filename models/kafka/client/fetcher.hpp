// A consumer's positions and prefetched records. It keeps one fetch in flight per broker, and
// asks only for partitions that have nothing buffered (AbstractFetch).
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/kafka/client/client_context.hpp"

namespace idemsim::kafka {

class Fetcher {
 public:
  explicit Fetcher(ClientContext& context);

  /// Replaces the assignment. Partitions that it had keep their positions, and new ones have none.
  void assign(std::vector<Partition> partitions);
  const std::vector<Partition>& assigned() const { return assigned_; }
  bool lacks_positions() const { return unpositioned_ > 0; }
  Partitions unpositioned() const;
  /// The offset after the last record returned, for each partition that has one.
  Positions positions() const;

  /// Discards what was buffered for the partition. Neither does anything to one that it has lost.
  void seek(Position position);
  void pause(Partition partition, Time until);
  Time next_resume() const;
  /// Seeks as auto.offset.reset says. False if that is `none`, which is fatal.
  bool reset_position(Partition partition, Offset start, Offset end);

  /// Appends up to max.poll.records buffered records, and moves the positions past them.
  void take(Positions& records);
  void send_fetches();
  /// While the application waits in poll(), each empty fetch is followed by another.
  void keep_fetching(bool on) { waiting_ = on; }

  bool awaits_server() const;
  bool steady() const;
  bool read_to_end() const;

 private:
  struct Cursor {
    Partition partition{};
    std::optional<Offset> position;
    Offset buffered_end{};
    Time paused_until;
  };

  struct Source {
    Source(Fetcher& fetcher, std::size_t broker_index);

    std::size_t broker;
    sim::Link link;
    /// The next fetch: on the grid after an empty one, and in the foreground after a failure.
    sim::Timer next;
    /// Empty unless a fetch is in flight.
    Positions requested;
  };

  Cursor* find(Partition partition);
  Cursor* awaiting(Position next);
  bool fetchable(const Cursor& cursor, const Source& source) const;
  void send(Source& source);
  void resume(Source& source);
  void receive(Source& source, const sim::Reply<FetchReply>& reply);

  ClientContext& context_;
  std::vector<Partition> assigned_;
  /// In order of partition.
  std::vector<Cursor> cursors_;
  std::size_t unpositioned_ = 0;
  /// The partitions with buffered records, in order of arrival.
  std::vector<Partition> ready_;
  std::vector<std::unique_ptr<Source>> sources_;
  bool waiting_ = false;
};

}  // namespace idemsim::kafka
