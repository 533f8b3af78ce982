// Scenarios, and playing them from a program.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/handler.hpp"
#include "idemsim/verdict.hpp"

namespace idemsim {

/// What one run came to.
struct Report {
  Verdict verdict{};
  /// In the order of the enumerators.
  std::vector<Violation> violations;
  /// The verdict in one sentence.
  std::string summary;

  /// The orders that reached the topic, and each under the first of these that fits.
  std::uint32_t orders = 0;
  std::uint32_t double_charged = 0;
  std::uint32_t charged_once = 0;
  std::uint32_t parked = 0;
  std::uint32_t dead_lettered = 0;
  std::uint32_t stuck = 0;
  std::uint32_t lost = 0;
  std::uint32_t invalid = 0;

  std::uint64_t redeliveries = 0;
};

/// Which faults `Scenario::with_random_faults` draws from.
struct Faults {
  /// As for `idemsim explore --faults`, such as "crash,drop,outage:redis".
  std::string kinds = "default";
  /// No timed fault lasts longer, unless this is zero.
  Duration longest{};
};

/// A value: no method changes it. A mistake in what is given throws a std::runtime_error that names
/// its place and cause.
class Scenario {
 public:
  /// A file, or else a built-in scenario.
  static Scenario load(const std::string& path_or_name);
  static Scenario parse(std::string_view json);

  /// As `--set KEY=VALUE`.
  Scenario with(std::string_view key, std::string_view value) const;
  /// With a strategy of the caller's own. Each consumer process gets a copy of `handler`.
  Scenario with_handler(std::string name, Handler handler) const;
  /// Under that seed, and with the faults that `idemsim explore --seeds` adds for it.
  Scenario with_random_faults(std::uint64_t seed, const Faults& faults = {}) const;

  Report run() const;
  /// The smallest form that still shows the violation, which this one must show.
  Scenario shrunk(Violation violation) const;

  /// The scenario as a file. A handler of the caller's own is not in it.
  std::string text() const;
  /// What `idemsim run` prints.
  std::string story() const;

 private:
  struct State;
  explicit Scenario(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Writes the scenario as a file.
std::ostream& operator<<(std::ostream& out, const Scenario& scenario);

}  // namespace idemsim
