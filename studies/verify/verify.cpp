#include "studies/verify/verify.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "reports/story/command_line.hpp"
#include "scenarios/embedded.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/bound.hpp"
#include "studies/verify/findings.hpp"
#include "studies/verify/fixes.hpp"

namespace idemsim::studies {

namespace {

// A handler that cannot finish one order with no fault has nothing to verify.
void refuse_a_handler_that_never_returns(const harness::Scenario& world) {
  reports::Diagnoser diagnoser;
  const harness::RunResult run = harness::SimulatedExecutor().run(
      world, {.listener = [&diagnoser](const Trace::Entry& entry) { diagnoser.add(entry); }});
  if (run.ending == harness::Ending::drained ||
      diagnoser.diagnose(Violation::stall, PaymentId{0}).kind !=
          reports::Diagnosis::Kind::never_returns) {
    return;
  }
  const std::string cause = fmt::format(
      "the handler has not returned after {} of simulated time, with no fault; is there an endless "
      "loop?",
      format_duration(std::chrono::ceil<std::chrono::minutes>(run.simulated)));
  if (world.strategy.lua) harness::refuse({run.last_handler_line, cause, *world.strategy.lua});
  throw InputError(fmt::format("{}: {}", world.strategy.name, cause));
}

std::vector<SearchedWorld> worlds_in(std::span<const WorldSearch> searches,
                                     const WorldsResult& result) {
  std::vector<SearchedWorld> worlds;
  for (std::size_t number = 0; number < searches.size(); ++number) {
    const VerifyWorld& world = searches[number].world;
    auto known = std::ranges::find(worlds, world.name, &SearchedWorld::name);
    if (known == worlds.end())
      known = worlds.insert(known, {world.name, world.scenario.description});
    known->runs += result.parts[number].total.runs;
  }
  return worlds;
}

// Adds a search that follows the main one, so that it counts for the runs and for what is covered.
void add_search(WorldSearch search, const WorldsResult& more, std::vector<WorldSearch>& searches,
                WorldsResult& result) {
  searches.push_back(std::move(search));
  result.total.merge(more.total);
  result.parts.push_back(more.parts.front());
  result.complete = result.complete && more.complete;
}

// Tries the settings that no configuration file shows, for a handler that is safe without them.
class Variations {
 public:
  Variations(VerifyRequest request, const harness::Scenario& world, const VerifyControl& control)
      : request_(std::move(request)), world_(world), control_(control) {
    request_.fail_fast = true;
  }

  void add_to(Verification& done) {
    if (world_.charge == ChargeKind::gateway && !is_set(request_, "gateway.http_retries") &&
        fails_with({"gateway.http_retries=1"}, "one-order", done)) {
      done.depends_on.emplace_back(
          "the HTTP client never repeats a request by itself, as Apache HttpClient 5 does by "
          "default "
          "after a 429 or a 503");
    }
    if (world_.kafka.client.workers > 0 && !is_set(request_, "client.drain_workers") &&
        fails_with({"client.drain_workers=false"}, "one-poll", done)) {
      done.depends_on.emplace_back(
          "the application waits for its worker threads when it shuts down");
    }
    const bool has_our_policy = !request_.has_config && !is_set(request_, "client.max_attempts") &&
                                world_.kafka.client.kind == kafka::ClientKind::spring &&
                                world_.kafka.client.retry != kafka::Retry::topics;
    if (has_our_policy) {
      done.default_policy_loses_an_order =
          fails_with({"client.max_attempts=10", "client.backoff=0s", "client.on_exhausted=skip"},
                     "one-order", done, Violation::lost_order);
    }
  }

 private:
  bool fails_with(const std::vector<std::string>& settings, std::string_view world,
                  Verification& done, std::optional<Violation> wanted = std::nullopt) const {
    VerifyRequest varied = with_settings(request_, settings);
    varied.fail_fast = !wanted;
    const std::array search{quick_search(varied, world)};
    const WorldsResult result = search_worlds(varied, search, control_, "Trying other settings");
    const bool fails = std::ranges::any_of(result.total.failures, [wanted](const auto& failure) {
      const Signature& signature = failure.signature;
      return !signature.is_limit && wanted.value_or(signature.violation) == signature.violation;
    });
    if (!fails && !result.complete)
      done.not_covered.push_back("the search with " + settings.front());
    done.interrupted |= result.total.interrupted;
    return fails;
  }

  VerifyRequest request_;
  const harness::Scenario& world_;
  const VerifyControl& control_;
};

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

}  // namespace

Verification verify(const VerifyRequest& request, const VerifyControl& control) {
  const harness::Scenario world = load_world(request, "one-order").scenario;
  refuse_a_handler_that_never_returns(world);
  std::vector<WorldSearch> searches = searches_for(request);
  WorldsResult result = search_worlds(request, searches, control, "Searching");

  VerifyControl later = control;
  later.journal = nullptr;
  std::vector<int> unreached = world.strategy.program->lines_without(result.total.lines_reached);
  const bool tries_pairs = !unreached.empty() && !request.max_faults && result.complete;
  if (tries_pairs) {
    std::array further{search_for_lines(request, unreached)};
    const WorldsResult more = search_worlds(request, further, later, "Searching unreached lines");
    add_search(std::move(further.front()), more, searches, result);
    unreached = world.strategy.program->lines_without(result.total.lines_reached);
  }

  Verification done{.handler = name_of_subject(request, world),
                    .charge = world.charge,
                    .findings = findings_from(request, result.total.failures, later),
                    .not_covered = not_covered_in(searches, result),
                    .assumptions = assumptions_of(request, world),
                    .parked_by = {result.total.parked_by.begin(), result.total.parked_by.end()},
                    .unreached_lines = std::move(unreached),
                    .worlds = worlds_in(searches, result),
                    .runs = result.total.runs,
                    .is_one_shard = !result.has_every_shard,
                    .interrupted = result.total.interrupted};
  if (tries_pairs) {
    done.assumptions.emplace_back(
        "pairs of short faults were tried too, but count only where they reach a line that no "
        "single "
        "fault did");
  }
  done.violations = violations_among(done.findings);
  if (done.violations.empty() && result.complete) Variations(request, world, later).add_to(done);
  done.complete = done.not_covered.empty();

  const bool tested_something = result.total.faults_fired > 0 || request.max_faults == 0U;
  done.verdict = done.complete && tested_something ? Verdict::safe : Verdict::inconclusive;
  if (!done.violations.empty()) {
    done.verdict = Verdict::violated;
    if (request.find_fixes && !done.is_one_shard && !done.interrupted) {
      const std::optional<Fix> fix = find_fix(request, done.findings, later);
      for (VerifyFinding& finding : done.findings) {
        if (finding.cause != Cause::limit) finding.fix = fix;
      }
    }
  }
  done.summary = summary_of(done, request, world);
  return done;
}

std::string verify_command(const VerifyRequest& request) {
  std::string command =
      "idemsim verify " + reports::path_word(request.scenario_path.empty() ? request.strategy.text
                                                                           : request.scenario_path);
  for (const std::string& flag : request.flags) command += " " + flag;
  return command;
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
