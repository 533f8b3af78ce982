// A search's alphabet is the list of faults that it builds scripts from. Each entry is a kind of
// fault with all its arguments but the point, such as "Redis refuses connections for 61s".
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "harness/search/fault_set.hpp"

namespace idemsim::harness {

/// A timeout, TTL or key retention that a timed fault may outlast.
struct TimeLimit {
  std::string_view name;
  Duration length{};
  /// If set, only a pause or a fault of this service can make the limit run out.
  std::optional<Service> service;
  /// The limit keeps running while a crashed process is down, as a TTL does.
  bool outlives_a_crash = false;

  friend bool operator==(const TimeLimit&, const TimeLimit&) = default;
};

struct Fault {
  /// A position in `fault_kinds()`.
  std::size_t kind = 0;
  /// For a crash, the time until the restart.
  Duration duration{};
  sim::Outage mode = sim::Outage::refuse;
  bool new_event_id = false;
  std::uint32_t broker = 0;
  /// How far behind the replica of a failover is.
  Duration lag = std::chrono::milliseconds(1);

  /// How long after its point the fault comes, as for an event that is sent again a day later.
  Duration wait{};
  /// It is on the ladder of long faults. An exhaustive search plays those only as single faults.
  bool from_ladder = false;
  /// As `Step::timeout_wins`.
  bool timeout_wins = false;

  Duration length() const { return duration + wait; }
  Action action() const { return fault_kinds()[kind].action; }
  std::optional<Service> service() const { return fault_kinds()[kind].service; }
  friend bool operator==(const Fault&, const Fault&) = default;
};

struct Alphabet {
  /// In order of kind, then of length. A service that the strategy does not use has none.
  std::vector<Fault> faults;
  /// The limits that no fault outlasts, because faults were kept shorter.
  std::vector<TimeLimit> out_of_reach;

  friend bool operator==(const Alphabet&, const Alphabet&) = default;
};

/// The ladder is a fixed list of lengths, from minutes to days. It finds the time limits that a
/// handler does not declare, such as `now() - since < 1800000`.
enum class Ladder : std::uint8_t {
  /// Only the lengths that follow from the known time limits.
  none,
  /// Those, and the ladder.
  added,
  /// Only the faults that last or wait longer than `short_fault`, all counted as the ladder's.
  long_faults_only,
};

inline constexpr Duration short_fault = std::chrono::minutes(10);
/// A longer retention in Kafka must not make every outage take months to play.
inline constexpr Duration top_of_ladder = std::chrono::days(30);
/// While Kafka is read-only, a consumer tries to rejoin ten times a second, which is costly to
/// play. Longer outages of Kafka on the ladder refuse connections or hang.
inline constexpr Duration longest_read_only_kafka = std::chrono::hours(1);

/// A timed fault comes in a short length, one just past each limit that it can affect, and one past
/// their sum. If any of those would be longer than `longest`, that takes their place.
Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest, Ladder ladder = Ladder::none);

/// The lengths of the ladder that are shorter than `top`, and `top` itself.
std::set<Duration> rungs_up_to(Duration top);

/// The top of the ladder: a little less than the time for which Kafka keeps records and offsets.
Duration longest_default_fault(const Scenario& world);

/// Whether the strategy has been seen to call the service. Every strategy uses Kafka.
bool uses(const Scenario& world, const Usage& usage, Service service);

}  // namespace idemsim::harness
