#include "studies/verify/verify.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/engine/judge/diagnoser.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "reports/story/command_line.hpp"
#include "scenarios/embedded.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/bound.hpp"
#include "studies/verify/findings.hpp"
#include "studies/verify/fixes.hpp"
#include "studies/verify/summary.hpp"

namespace idemsim::studies {

namespace {

// Plays one order with no fault. A handler that cannot finish it has nothing to verify.
void refuse_a_handler_that_never_returns(const harness::Scenario& world,
                                         harness::SimulatedExecutor& executor) {
  harness::Diagnoser diagnoser;
  const harness::RunResult run =
      executor
          .play(world, {.skip_repeats_with_exact_steps = 0},
                {.listener = [&diagnoser](const Trace::Entry& entry) { diagnoser.add(entry); }})
          .result;
  if (run.ending == harness::Ending::drained ||
      diagnoser.diagnose(Violation::stall, PaymentId{0}).kind !=
          harness::Diagnosis::Kind::never_returns) {
    return;
  }
  const std::string cause = fmt::format(
      "the handler has not returned after {} of simulated time, with no fault; is there an endless "
      "loop?",
      format_duration(std::chrono::ceil<std::chrono::minutes>(run.simulated)));
  if (world.strategy.lua) harness::refuse({run.last_handler_line, cause, *world.strategy.lua});
  throw InputError(fmt::format("{}: {}", world.strategy.name, cause));
}

void play_a_first_order(harness::Scenario world, const VerifyControl& control) {
  // With no charge and no output known yet, the run would be refused before it shows one.
  if (world.charge == ChargeKind::none) world.charge = ChargeKind::gateway;
  harness::SimulatedExecutor executor(control.interrupted);
  try {
    refuse_a_handler_that_never_returns(world, executor);
  } catch (const harness::OutOfTime&) {
    return;
  }
}

std::vector<SearchedWorld> worlds_in(const Searched& searched) {
  std::vector<SearchedWorld> worlds;
  for (std::size_t number = 0; number < searched.searches.size(); ++number) {
    const VerifyWorld& world = searched.searches[number].world;
    auto known = std::ranges::find(worlds, world.name, &SearchedWorld::name);
    if (known == worlds.end())
      known = worlds.insert(known, {world.name, world.scenario.description});
    known->runs += searched.result.parts[number].total.runs;
  }
  return worlds;
}

// Nothing can check what a handler states about the real application. So for a safe handler, this
// finds out which of its statements the verdict rests on.
void add_dependencies(const Subject& subject, const VerifyControl& control, Verification& done) {
  const VerifyRequest& request = subject.request();
  const harness::Scenario& world = subject.scenario();
  const auto fails_with = [&](const std::vector<std::string>& settings, std::string_view in_world) {
    VerifyRequest changed = with_settings(request, settings);
    changed.fail_fast = true;
    const Subject other = subject.asked_as(std::move(changed));
    const std::array search{quick_search(other, in_world)};
    const WorldsResult result = search_worlds(other, search, control, "Trying other settings");
    return result.total.is_violated() || result.complete ? std::optional(result.total.is_violated())
                                                         : std::nullopt;
  };
  for (const LibraryDifference& difference : library_differences()) {
    const harness::Value* given = given_value(request, difference.setting);
    const bool is_in_use = given != nullptr && given->text == difference.other_value;
    if (difference.applies_to(world) && subject.states(difference.setting) && !is_in_use &&
        fails_with({difference.assignment()}, difference.world).value_or(false))
      done.depends_on.emplace_back(difference.if_not_in_use);
  }
  const harness::FaultSet new_partitions = harness::fault_kinds_where(
      [](harness::FaultKind kind) { return info_of(kind.action).is_for_later_orders; });
  if (subject.assumes_the_earliest_offset() && (request.faults & new_partitions).any())
    done.depends_on.emplace_back("auto.offset.reset is earliest, or no partition is ever added");
  const kafka::ClientSettings& client = world.kafka.client;
  if (client.kind == kafka::ClientKind::spring && !client.max_attempts) {
    done.default_policy_loses_an_order = fails_with(
        {"client.max_attempts=10", "client.backoff=0s", "client.on_exhausted=skip"}, "one-order");
  }
}

std::string name_of_subject(const VerifyRequest& request, const harness::Scenario& world) {
  if (request.scenario_path.empty() || world.applications.empty()) return world.strategy.name;
  return std::filesystem::path(request.scenario_path).stem().string();
}

std::vector<Violation> violations_among(const std::vector<VerifyFinding>& findings) {
  std::vector<Violation> violations;
  for (const harness::ViolationInfo& info : harness::violation_table) {
    const auto shows_it = [&info](const VerifyFinding& finding) {
      return finding.violation == info.violation && finding.cause != Cause::limit;
    };
    if (std::ranges::any_of(findings, shows_it)) violations.push_back(info.violation);
  }
  return violations;
}

Verification verify_with_the_known_outputs(const Subject& subject, VerifyControl control) {
  const VerifyRequest& request = subject.request();
  const harness::Scenario& world = subject.scenario();
  play_a_first_order(world, control);
  const Searched searched = search_in_stages(subject, control, "Searching");
  const VerifyUnit& total = searched.result.total;
  control.journal = nullptr;
  control.on_violation = nullptr;

  Verification done{.handler = name_of_subject(request, world),
                    .charge = world.charge,
                    .findings = findings_from(subject, total.failures, control),
                    .not_covered = request.not_understood,
                    .parked_by = {total.parked_by.begin(), total.parked_by.end()},
                    .worlds = worlds_in(searched),
                    .runs = total.runs,
                    .is_one_shard = !searched.result.has_every_shard,
                    .interrupted = total.interrupted};
  for (const int line : world.strategy.program->lines_without(total.lines_reached))
    done.unreached_lines.push_back({.line = line});
  done.violations = violations_among(done.findings);
  done.is_accepted = !done.violations.empty() &&
                     std::ranges::all_of(done.findings, [](const VerifyFinding& finding) {
                       return finding.is_accepted || finding.cause == Cause::limit;
                     });
  if (!total.lua_bug.empty()) {
    // It is a mistake in the input, but it must not cost the user the findings.
    if (done.violations.empty()) throw InputError(total.lua_bug);
    done.not_covered.push_back("the generated workloads that stop at " + total.lua_bug);
  }
  std::ranges::move(
      not_covered_in(searched, done.is_accepted ? std::vector<Violation>() : done.violations),
      std::back_inserter(done.not_covered));
  std::ranges::move(listeners_without_records(world, total.usage),
                    std::back_inserter(done.not_covered));
  done.bound = bound_of(searched, done.findings);
  done.effort = request.effort;
  done.recoveries = runs_guided_by(harness::Method::recoveries, searched);
  done.generated = runs_guided_by(harness::Method::generated_workloads, searched);
  done.assumptions = assumptions_of(done, subject, total.usage);

  const bool did_what_was_asked = total.faults_fired > 0 || request.max_faults == 0U;
  if (done.is_accepted && !did_what_was_asked)
    done.not_covered.emplace_back("the chosen faults, which had nothing to strike");
  done.decide(did_what_was_asked);
  if (done.verdict == Verdict::safe && request.max_faults != 0U)
    add_dependencies(subject, control, done);
  done.summary = summary_of(done, subject);

  if (done.verdict_on_the_rest() == Verdict::violated && request.find_fixes && !done.is_one_shard) {
    if (control.before_fixes) control.before_fixes(done);
    add_fixes(subject, control, done);
  }
  return done;
}

}  // namespace

// A topic or an effect whose name the handler computes shows only when some run uses it. The
// verification then starts again, with that output listed.
Verification verify(VerifyRequest request, const VerifyControl& control) {
  for (Subject subject(std::move(request));;) {
    try {
      return verify_with_the_known_outputs(subject, control);
    } catch (const harness::HandlerRefused& refused) {
      std::optional<Subject> with_it =
          refused.output ? subject.with_output(*refused.output) : std::nullopt;
      if (!with_it) throw;
      subject = std::move(*with_it);
    }
  }
}

std::string verify_command(const VerifyRequest& request) {
  std::string command =
      "idemsim verify " + reports::path_word(request.scenario_path.empty() ? request.strategy.text
                                                                           : request.scenario_path);
  for (const std::string& flag : request.flags) command += " " + flag;
  return command;
}

void add_config(VerifyRequest& request, const harness::config::Import& config) {
  request.settings = config.under(harness::ScenarioFile("{}", "verify"), request.settings);
  request.has_config = true;
  std::ranges::copy(config.not_understood, std::back_inserter(request.not_understood));
}

void set_subject(VerifyRequest& request, const std::string& operand) {
  const bool is_a_file =
      boost::iends_with(operand, ".json") || boost::iends_with(operand, ".jsonc");
  const bool is_built_in = std::ranges::count(scenarios::embedded(), operand, &Embedded::name) > 0;
  if (!is_a_file && !is_built_in) {
    request.strategy = harness::with_handler_read(harness::flag_value(operand, "verify"));
    return;
  }
  const harness::ScenarioFile file = harness::ScenarioFile::load(operand);
  const harness::Value* strategy = file.root().find("strategy");
  request.strategy = strategy != nullptr ? *strategy : harness::flag_value("none", "verify");
  request.scenario_path = operand;
  const std::vector<harness::Override> settings = settings_to_verify_in(file);
  request.settings.insert(request.settings.begin(), settings.begin(), settings.end());
}

}  // namespace idemsim::studies
