// The code that a strategy runs, and what is known about that code before it runs.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "idemsim/handler_set.hpp"
#include "strategies/catalogue/stated_setting.hpp"

namespace idemsim::strategies {

struct Program {
  Handler handler;
  /// If this is set, it is called at the start of each process, on a set that holds that process's
  /// copy of `handler`. It adds the batch listener, the jobs and the invariants.
  std::function<void(HandlerSet&)> complete;
  /// If this is set, the strategy comes with a relay for the table `relay_table`.
  std::shared_ptr<const Program> relay;
  std::string relay_table;

  bool may_charge = true;
  bool may_refund = false;
  bool handles_records = true;
  bool handles_batches = false;
  /// As `HandlerSet::handles_cancellations`.
  bool handles_cancellations = false;
  bool has_invariants = false;
  struct Job {
    Duration period{};
    /// Where a Lua handler declares it, or zero.
    int line = 0;
  };
  std::vector<Job> jobs;
  /// The effects that it brings about and the topics that it sends to, as far as they are known.
  std::vector<std::string> effects;
  std::vector<std::string> topics;
  /// Each field has its values listed, and at least one.
  std::vector<HandlerSet::PayloadField> payload;
  std::vector<HandlerSet::SeedRow> seed_rows;
  /// As `HandlerSet::listeners`.
  struct Listener {
    std::string topic;
    std::string type;
  };
  std::vector<Listener> listeners;
  /// The members of each table that it gives to `settings`. A later one wins.
  std::vector<StatedSetting> settings;

  /// For a handler in Lua: its source, and the numbers of the lines that can run, in order.
  std::string source;
  std::vector<int> executable_lines;
  /// A run of a Lua handler marks the tokens that it reaches. This has the line of each.
  std::vector<int> line_of_token;
  /// The whole numbers in a Lua handler, among which are any thresholds that it has.
  std::set<std::int64_t> numbers;
  /// Hashes what a copy of `handler` remembers between records, or returns nothing if it cannot.
  /// This is null for a user's handler in C++, whose memory can never be read.
  std::optional<std::uint64_t> (*memory_of)(const Handler&) = nullptr;
  /// Whether the handler may branch on the time of day, or on a random number.
  bool may_read_the_clock = false;
  bool may_draw_random_numbers = false;
  /// Whether it may branch on `Record::attempt`.
  bool may_read_the_attempt = false;
  /// False for a Lua handler that cannot see what type a record has.
  bool may_read_the_type = true;
  /// Whether a Lua handler may read from the replica. One in C++ always may.
  bool may_read_the_replica = false;

  /// Fills `handlers` for a process that starts. The set must then stay where it is.
  void start(HandlerSet& handlers) const {
    handlers.handle = handler;
    if (complete) complete(handlers);
  }
  /// Sets the fields above that describe whatever the set has besides `handle`.
  void describe(const HandlerSet& handlers);
  /// Those of `executable_lines` on which no token is marked.
  std::vector<int> lines_without(const std::vector<bool>& tokens_reached) const;
};

/// Throws an InputError if the factory's set has no listener, or has a job or an invariant that
/// cannot run.
std::shared_ptr<const Program> program_of(const HandlerSetFactory& factory);

/// A job that ran more often would only use up a run's events.
inline constexpr Duration shortest_period = std::chrono::milliseconds(100);

}  // namespace idemsim::strategies
