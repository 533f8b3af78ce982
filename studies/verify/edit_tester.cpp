#include "studies/verify/edit_tester.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {
namespace {

// To set a run up, or to compile a handler, takes about as long as this many events.
constexpr std::uint64_t events_for_a_run = 200;
constexpr std::uint64_t events_for_a_compilation = 2'000;

}  // namespace

EditTester::EditTester(const Subject& subject, std::uint32_t application, std::uint64_t budget,
                       const std::function<bool()>& out_of_time)
    : one_order_(subject.scenario()),
      application_(application),
      original_(one_order_.strategy_of(application)),
      budget_(budget),
      reference_(subject),
      classifier_(reference_, out_of_time),
      executor_(out_of_time) {}

std::optional<harness::Strategy> EditTester::compile(const std::string& source) {
  spent_ += events_for_a_compilation;
  try {
    return harness::with_source(original_, source);
  } catch (const InputError& /*refused*/) {
    return std::nullopt;
  }
}

harness::Scenario EditTester::with(const harness::Strategy& handler,
                                   harness::Scenario scenario) const {
  (application_ == 0 ? scenario.strategy : scenario.applications.at(application_ - 1).strategy) =
      handler;
  return scenario;
}

harness::RunResult EditTester::result_of(const harness::Scenario& scenario,
                                         const harness::RunOptions& options, bool record_lines) {
  spent_ += events_for_a_run;
  harness::PlayOptions how{.skip_repeats_with_exact_steps = scenario.script.size()};
  how.record_lines = record_lines;
  harness::RunResult run = executor_.play(scenario, how, options).result;
  spent_ += run.events;
  return run;
}

std::vector<Edit> EditTester::edits_within(const FailingRun& failing,
                                           const harness::Strategy& handler) {
  const strategies::Program& program = *handler.program;
  std::vector<Edit> edits = edits_of(program.source, one_order_.charge);
  // A run records the lines of only the first application.
  if (application_ != 0) return edits;
  try {
    const std::vector<int> unreached =
        program.lines_without(result_of(with(handler, failing.scenario), {}, true).lines_reached);
    std::erase_if(edits, [&unreached](const Edit& edit) {
      return std::ranges::binary_search(unreached, edit.line);
    });
  } catch (const InputError& /*refused*/) {
    return {};
  }
  return edits;
}

EditTester::Outcome EditTester::play(const FailingRun& failing, const harness::Strategy& handler) {
  const harness::Scenario scenario = with(handler, failing.scenario);
  try {
    const harness::RunResult run = result_of(scenario);
    if (was_cut_short(run.ending)) return Outcome::remains;
    harness::ViolationSet violations;
    for (const Violation violation : run.violations()) violations.set(index(violation));
    // The run may have had other violations all along, each of which is a failure of its own.
    if (violations.any() && !violations.test(index(failing.violation))) {
      for (const Violation violation : result_of(failing.scenario).violations())
        violations.reset(index(violation));
    }
    if (violations.any() && is_the_handlers_fault(scenario, run, violations))
      return Outcome::remains;
    if (!run.unfired.empty()) return Outcome::fault_unfired;
    return violations.any() ? Outcome::excused : Outcome::removed;
  } catch (const InputError& /*a_lua_error*/) {
    return Outcome::remains;
  }
}

// A handler that now passes an error on may meet an error handler that gives up, or a limit.
bool EditTester::is_the_handlers_fault(const harness::Scenario& scenario,
                                       const harness::RunResult& run,
                                       harness::ViolationSet violations) {
  const bool may_be_excused = run.simulated >= scenario.gateway.key_retention ||
                              (scenario.kafka_of(application_).client.max_attempts &&
                               violations.test(index(Violation::lost_order)));
  if (!may_be_excused) return true;
  spent_ += 4 * (run.events + events_for_a_run);
  return std::ranges::any_of(classifier_.diagnose(scenario, run, scenario.script.size()),
                             [&](const DiagnosedFailure& failure) {
                               return violations.test(index(failure.violation)) &&
                                      classifier_.cause_of(failure, scenario, run) ==
                                          Cause::handler;
                             });
}

EditTester::Writes EditTester::writes_in(const harness::Scenario& scenario) {
  // A key in Redis is mostly a cache or a lock, and may go, unless an invariant could be about it.
  const bool redis_counts = original_.program->has_invariants;
  Writes writes;
  const auto note = [&](const Trace::Entry& entry) {
    const std::string& table_of_the_call = entry.data.table;
    if (const auto* stored = get_if<event::Stored>(&entry.event);
        stored != nullptr && entry.data.written) {
      if (!table_of_the_call.empty()) writes.all.insert("committed " + table_of_the_call);
      if (table_of_the_call.empty() && redis_counts)
        writes.all.insert(fmt::format("{}", index(stored->operation)));
    }
    const auto* call = get_if<event::CallEnded>(&entry.event);
    if (call == nullptr || call->found != event::CallEnded::Found::done ||
        table_of_the_call.empty() || call->operation == Operation::db_delete)
      return;
    const std::string statement = fmt::format("{} {}", index(call->operation), table_of_the_call);
    writes.all.insert(statement);
    const Row written = entry.data.written.value_or(Row());
    for (const auto& [name, value] : written.fields())
      writes.all.insert(fmt::format("{} {}", statement, name));
  };
  writes.has_a_violation = !result_of(scenario, {note}).findings.empty();
  return writes;
}

bool EditTester::keeps_its_writes(const FailingRun& failing, const harness::Strategy& handler) {
  harness::Scenario without_faults = with(original_, failing.scenario);
  without_faults.script.clear();
  const auto keeps_them_in = [&](const harness::Scenario& scenario) {
    const Writes before = writes_in(scenario);
    const Writes after = writes_in(with(handler, scenario));
    return (before.has_a_violation || !after.has_a_violation) &&
           std::ranges::includes(after.all, before.all);
  };
  try {
    return keeps_them_in(one_order_) && keeps_them_in(without_faults);
  } catch (const InputError& /*a_lua_error*/) {
    return false;
  }
}

}  // namespace idemsim::studies
