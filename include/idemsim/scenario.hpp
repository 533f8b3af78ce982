// Loads, changes and runs scenarios from a C++ program.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/handler_set.hpp"
#include "idemsim/verdict.hpp"

namespace idemsim {

/// The result of one run.
struct Report {
  Verdict verdict{};
  /// Sorted in the order in which `Violation` declares them.
  std::vector<Violation> violations;
  /// The verdict in one sentence.
  std::string summary;

  /// `orders` is how many reached the topic. Each of those is also counted once below, in the first
  /// field that applies to it.
  std::uint32_t orders = 0;
  std::uint32_t double_charged = 0;
  std::uint32_t charged_once = 0;
  std::uint32_t parked = 0;
  std::uint32_t dead_lettered = 0;
  std::uint32_t stuck = 0;
  std::uint32_t lost = 0;
  std::uint32_t invalid = 0;

  std::uint64_t redeliveries = 0;
  /// The run did not test what it was meant to: it was cut short, a step never fired, no step had
  /// any effect, or no valid order reached the topic. The violations that it lists are real, but it
  /// says nothing about the others.
  bool incomplete = false;
  /// The orders that were dealt with and needed no charge. They are in none of the counts above.
  std::uint32_t no_charge_due = 0;
};

/// Which faults `Scenario::with_random_faults` draws from.
struct Faults {
  /// A list in the format of `idemsim explore --faults`, such as "crash,drop,outage:redis".
  std::string kinds = "default";
  /// The longest that a fault may last. Zero means no limit.
  Duration longest{};
};

/// A scenario is immutable: each `with` method returns a changed copy. Invalid input throws a
/// std::runtime_error that says what is wrong and where.
class Scenario {
 public:
  /// Loads the file at this path or, if there is none, the built-in scenario with this name.
  static Scenario load(const std::string& path_or_name);
  static Scenario parse(std::string_view json);

  /// Changes one setting, as `--set KEY=VALUE` does.
  Scenario with(std::string_view key, std::string_view value) const;
  /// Replaces the strategy with your own handler. Each consumer process gets a copy of `handler`.
  Scenario with_handler(std::string name, Handler handler) const;
  /// The same for an application with a batch listener, jobs, effects or invariants.
  Scenario with_handlers(std::string name, const HandlerSetFactory& factory) const;
  /// Sets the seed, and adds the faults that `idemsim explore --seeds` would add for that seed.
  Scenario with_random_faults(std::uint64_t seed, const Faults& faults = {}) const;

  Report run() const;
  /// Removes steps, orders and consumers for as long as the violation remains. Throws if this
  /// scenario does not show the violation.
  Scenario shrunk(Violation violation) const;

  /// The text of a scenario file. The file cannot hold a handler given to `with_handler`.
  std::string text() const;
  /// Runs the scenario, and returns what `idemsim run` would print.
  std::string story() const;

 private:
  struct State;
  explicit Scenario(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Writes `scenario.text()`.
std::ostream& operator<<(std::ostream& out, const Scenario& scenario);

}  // namespace idemsim
