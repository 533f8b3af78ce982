// The story of one order as a sequence diagram.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/spec/harmful_call.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/order_snapshot.hpp"
#include "reports/story/partition_holders.hpp"
#include "reports/story/timeline.hpp"

namespace idemsim::reports {

struct Diagram {
  enum class StepKind : std::uint8_t {
    step,
    /// An offset commit.
    commit,
    error,
    /// The order's first charge, and any later charge of the same order.
    charge,
    again,
    fault,
    /// A note that stands for events which were left out, such as repeated retries.
    fold,
  };

  /// An arrow between two lanes. If `from` equals `to`, it is drawn as a note on that lane.
  struct Message {
    std::string at;
    std::string actor;
    /// Indexes into `lanes`.
    std::size_t from = 0;
    std::size_t to = 0;
  };

  struct Step {
    StepKind kind{};
    std::string text;
    /// Empty for a fold.
    std::optional<Message> message;
    /// Only for a delivery: its number, and why the record was delivered.
    std::string why;
    /// An index into `states`.
    std::size_t state = 0;
    /// Whether the order has been charged and its offset is not yet committed.
    bool in_window = false;
    /// The line of the first application's Lua handler, or zero.
    int line = 0;
    /// What this step has to do with the violation, if anything.
    std::string note;
    /// Of the steps with a note, this is the one that decided the outcome.
    bool matters = false;
    /// When it happened. For a fold, that is when the last of its events did. It is not stored.
    Time time;

    std::string time_text() const { return message ? message->at : "..."; }
  };

  /// What the servers hold about the order, as lines of text.
  struct ServerState {
    std::vector<std::string> offsets;
    std::vector<std::string> owners;
    std::vector<std::string> redis_keys;
    std::vector<std::string> rows;
    std::vector<std::string> ledger;

    bool operator==(const ServerState&) const = default;
  };

  std::string order;
  /// One sentence on how the violation came about. Empty if the order shows none.
  std::string cause;
  std::vector<std::string> lanes;
  std::vector<Step> steps;
  std::vector<ServerState> states;
};

/// The event behind a row of the timeline, and what the servers held just after that event.
struct ObservedEvent {
  Trace::Entry entry;
  harness::OrderSnapshot snapshot;
  /// As `PartitionHolders::groups`. The consumers' own view may lag behind the broker's.
  std::map<std::uint32_t, SeenGroup> groups;
};

/// `events` has one element for each row that has an `observed()` event. The steps that led to
/// `violation` get notes, and so does the step of the call that did the `harm`.
Diagram diagram_of(const harness::Scenario& scenario, PaymentId order,
                   const std::vector<Timeline::Row>& rows, const std::vector<ObservedEvent>& events,
                   std::optional<Violation> violation,
                   const std::optional<harness::HarmfulCall>& harm = {});

}  // namespace idemsim::reports

/// Stores keep these names, and the pages use them as CSS classes.
template <>
inline constexpr auto idemsim::harness::names<idemsim::reports::Diagram::StepKind> =
    idemsim::harness::spellings("step", "commit", "error", "charge", "again", "fault", "fold");
