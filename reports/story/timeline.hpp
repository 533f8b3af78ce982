// The short story of one order: only the events that affect it, with repeated lines shown once.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/kafka/common/protocol.hpp"
#include "reports/story/deliveries.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {

class Timeline {
 public:
  /// If `deliveries` is given, the timeline passes every entry on to it. Each delivery then gets a
  /// heading with its reason, and errors are named by their Java exceptions.
  Timeline(const harness::Scenario& scenario, PaymentId order, Deliveries* deliveries = nullptr);

  /// Also tells what the handler does for another order, as in a race. Call it before `add`.
  void also_follow(PaymentId order);
  /// Call this with every entry of a run's trace.
  void add(const Trace::Entry& entry);
  /// A line of the story. A row with no `entry` is a note that lines were repeated or left out.
  struct Row {
    Time at;
    Line line;
    /// The position of the row's event in the trace.
    std::optional<std::uint64_t> entry;
    /// For a delivery: "Delivery 2: ", and the reason for the delivery.
    std::string heading;
    std::string reason;
    /// For a note: the position of the last event that it stands for.
    std::optional<std::uint64_t> last_folded;
    bool is_of_another_order = false;

    /// The event after which a diagram shows the servers' state for this row.
    std::optional<std::uint64_t> observed() const { return entry ? entry : last_folded; }
  };
  std::vector<Row> rows() const;
  std::string render() const;

 private:
  /// An event that was kept. Its text is stored once in `lines_`, since a retry loop can repeat
  /// the same few lines a million times.
  struct Moment {
    Time at;
    /// An index into `lines_`.
    std::uint32_t line;
    /// Shown only if this consumer ever receives the order.
    std::optional<sim::HostId> only_for;
    /// For a delivery: its number, and its reason as an index into `lines_`.
    std::uint32_t delivery = 0;
    std::uint32_t reason = 0;
    std::uint64_t entry = 0;
    bool is_of_another_order = false;
  };
  class Relevance;

  void add_if_of_another_order(const Trace::Entry& entry);
  void note_whereabouts(const Trace::Entry& entry);
  std::vector<Moment> selected() const;
  std::uint32_t number_of(Line line);
  Row row_for(const Moment& moment) const;

  const harness::Scenario& scenario_;
  /// The payment, and every other event of its order, such as a cancellation.
  std::set<PaymentId> events_;
  std::set<PaymentId> other_orders_;
  Deliveries* deliveries_;
  /// Where the order's records are, by the scope of the listener that reads them.
  std::map<std::uint32_t, kafka::Positions> records_;
  /// The consumers whose batch listener is at work on the order.
  std::set<sim::HostId> batches_;
  std::set<sim::HostId> receivers_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> line_numbers_;
  std::vector<Line> lines_;
  std::vector<Moment> moments_;
  /// How many moments there were when something last happened to the order itself.
  std::size_t story_ends_ = 0;
  std::uint64_t entries_ = 0;
  bool cut_short_ = false;
};

/// One line of a timeline or of a whole trace.
std::string timeline_row(const harness::Scenario& scenario, Time at, const Line& line);

}  // namespace idemsim::reports
