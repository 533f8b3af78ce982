#include "studies/verify/summary.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/diagnosis_text.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/bound.hpp"

namespace idemsim::studies {
namespace {

std::string harm_of(Violation violation) {
  switch (violation) {
    case Violation::double_charge:
      return "charge an order twice";
    case Violation::lost_order:
      return "lose an order";
    case Violation::stall:
      return "stall";
    case Violation::rejected_order:
      return "set a valid order aside";
    case Violation::repeated_effect:
      return "repeat an effect";
    case Violation::missing_effect:
      return "leave out an effect";
    case Violation::broken_invariant:
      return "break an invariant";
    case Violation::lua_error:
      return "stop with a Lua error";
  }
  unknown_enumerator();
}

std::string what_never_happened(const harness::Scenario& world) {
  const harness::Pipeline pipeline = harness::pipeline_of(world);
  std::vector<std::string_view> clauses;
  if (world.charge != ChargeKind::none) clauses.emplace_back("charged no order twice, lost none");
  if (!pipeline.effects.empty()) clauses.emplace_back("had each effect as often as it should");
  if (pipeline.any(&strategies::Program::has_invariants))
    clauses.emplace_back("broke no invariant");
  return fmt::format("{} and never stalled", fmt::join(clauses, ", "));
}

// What a transaction promises is worth saying even if the verdict is VIOLATED for another reason.
std::string outputs_that_held(const Verification& done, const harness::Scenario& world) {
  const auto is_about_an_effect = [](const VerifyFinding& finding) {
    return finding.violation == Violation::repeated_effect ||
           finding.violation == Violation::missing_effect;
  };
  if (!done.complete || std::ranges::any_of(done.findings, is_about_an_effect)) return "";
  std::vector<std::string> topics;
  for (const ExpectedEffect& effect : harness::pipeline_of(world).effects) {
    if (!effect.topic.empty() && effect.times == Times::exactly_once)
      topics.push_back(effect.topic);
  }
  if (topics.empty()) return "";
  return fmt::format(
      " In none of the {} did a read_committed reader of {} get an order twice or miss one.",
      counted(done.runs, "run"), fmt::join(topics, " or "));
}

// The world one-order gets every fault, so its faults are the bound in a sentence.
std::string faults_on_one_order(const Verification& done) {
  PlayedFaults single{.max_faults = 1};
  PlayedFaults several;
  for (const PlayedFaults& played : done.bound) {
    if (std::ranges::count(played.worlds, "one-order") == 0) continue;
    // The short faults come first, and the long ones are of the same kinds.
    if (single.faults.empty()) single.faults = played.faults;
    single.longest = std::max(single.longest, played.longest);
    if (played.max_faults > 1) several = played;
  }
  std::string text = in_words(single);
  if (!several.faults.empty()) text += ", and under " + in_words(several);
  return text;
}

bool has_long_outages_of_kafka(const Verification& done) {
  return std::ranges::any_of(done.bound, [](const PlayedFaults& played) {
    return played.longest > harness::longest_read_only_kafka &&
           std::ranges::count(played.faults, "outage") +
                   std::ranges::count(played.faults, "outage:kafka") >
               0;
  });
}

std::string safe_summary(const Verification& done, const Subject& subject) {
  const VerifyRequest& request = subject.request();
  const harness::Scenario& world = subject.scenario();
  std::string text = fmt::format("SAFE: {} {} in {}", done.handler, what_never_happened(world),
                                 counted(done.runs, "run"));
  if (request.max_faults == 0U)
    return text +
           fmt::format(" of {}, which had no fault.", counted(done.worlds.size(), "workload"));
  text += fmt::format(". On one order, that holds under {}.", faults_on_one_order(done));
  if (request.effort == Effort::quick)
    text += " With --effort quick, only the typical lengths and errors of those were tried.";
  if (has_long_outages_of_kafka(done))
    text += fmt::format(" Kafka was read-only for at most {}.",
                        format_duration(harness::longest_read_only_kafka));
  text += fmt::format(" {} got some of those faults.",
                      counted(done.worlds.size() - (done.generated ? 2 : 1), "other workload"));
  if (done.recoveries) {
    text += fmt::format(" {} put {} into the recovery from the first.",
                        counted(done.recoveries->runs, "run"),
                        done.recoveries->max_faults > 2 ? "further faults" : "a second fault");
  }
  if (done.generated)
    text += fmt::format(" {} had generated workloads.", counted(done.generated->runs, "run"));
  if (!done.findings.empty()) {
    const VerifyFinding& limit = done.findings.front();
    text += fmt::format(
        " A longer fault defeats even the shipped handler, because the gateway or Kafka forgets: "
        "it can {} when {}.",
        harm_of(limit.violation), reports::faults_clause(limit.counterexample.scenario));
  }
  if (!done.depends_on.empty())
    text += fmt::format(" It is safe only if {}.", fmt::join(done.depends_on, ", and if "));
  return text;
}

}  // namespace

std::string summary_of(const Verification& done, const Subject& subject) {
  const VerifyRequest& request = subject.request();
  const harness::Scenario& world = subject.scenario();
  if (done.verdict == Verdict::safe) return safe_summary(done, subject);
  if (done.verdict == Verdict::violated) {
    std::vector<std::string> harms;
    harms.reserve(done.violations.size());
    for (const Violation violation : done.violations) harms.push_back(harm_of(violation));
    if (done.is_accepted) {
      return fmt::format(
          "{}: {} can {}, but only in ways that --accept accepts. {}",
          done.complete ? "ACCEPTED" : "INCONCLUSIVE", done.handler, fmt::join(harms, ", and can "),
          done.complete ? fmt::format("Nothing else went wrong in {}.", counted(done.runs, "run"))
                        : "The search is not complete.");
    }
    return fmt::format("VIOLATED: {} can {}.{}", done.handler, fmt::join(harms, ", and can "),
                       outputs_that_held(done, world));
  }
  std::string_view reason = "some runs could not be played to their end";
  const auto is_about_a_listener = [](const std::string& gap) {
    return gap.starts_with("the listener of");
  };
  if (std::ranges::any_of(done.not_covered, is_about_a_listener))
    reason = "a listener got no record";
  if (done.complete) reason = "none of the chosen faults had anything to strike";
  if (!request.not_understood.empty()) reason = "a part of the configuration was not understood";
  if (done.is_one_shard) reason = "this is only one shard (`idemsim merge` joins the shards)";
  if (done.interrupted) reason = "the search was stopped before it had finished";
  return fmt::format("INCONCLUSIVE: nothing went wrong in {}, but {}.", counted(done.runs, "run"),
                     reason);
}

}  // namespace idemsim::studies
