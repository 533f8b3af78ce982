// Plays failing scenarios again with an edited handler, to see whether an edit removes the failure.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "studies/edits/edits.hpp"
#include "studies/verify/classifier.hpp"

namespace idemsim::studies {

struct FailingRun {
  harness::Scenario scenario;
  Violation violation{};
};

/// Its functions throw OutOfTime once `out_of_time` returns true.
class EditTester {
 public:
  /// It edits the Lua handler of this application. `budget` is a count of simulated events.
  EditTester(const Subject& subject, std::uint32_t application, std::uint64_t budget,
             const std::function<bool()>& out_of_time);

  bool has_budget_left() const { return spent_ < budget_; }
  const harness::Strategy& original() const { return original_; }
  /// Empty if the source does not load.
  std::optional<harness::Strategy> compile(const std::string& source);

  /// The edits of `handler` on the lines that this run reaches.
  std::vector<Edit> edits_within(const FailingRun& failing, const harness::Strategy& handler);

  enum class Outcome : std::uint8_t {
    /// The failure is gone, and nothing else goes wrong in its place.
    removed,
    /// The run still fails, but now because of the settings or a limit.
    excused,
    /// It does not fail, but a fault waits for a call that is no longer made, so the run proves
    /// little.
    fault_unfired,
    remains,
  };
  Outcome play(const FailingRun& failing, const harness::Strategy& handler);

  /// An edit could pass by doing less, as by no longer writing the row that an invariant counts. So
  /// without the faults, the handler must still write every field of every table that it did.
  bool keeps_its_writes(const FailingRun& failing, const harness::Strategy& handler);

 private:
  harness::Scenario with(const harness::Strategy& handler, harness::Scenario scenario) const;
  harness::RunResult result_of(const harness::Scenario& scenario,
                               const harness::RunOptions& options = {}, bool record_lines = false);
  struct Writes {
    std::set<std::string> all;
    bool has_a_violation = false;
  };
  Writes writes_in(const harness::Scenario& scenario);
  bool is_the_handlers_fault(const harness::Scenario& scenario, const harness::RunResult& run,
                             harness::ViolationSet violations);

  const harness::Scenario& one_order_;
  std::uint32_t application_;
  harness::Strategy original_;
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  ReferenceSettings reference_;
  Classifier classifier_;
  harness::SimulatedExecutor executor_;
};

}  // namespace idemsim::studies
