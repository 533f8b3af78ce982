#include "studies/verify/bound.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/descriptions.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {

namespace {

Duration longest_fault_of(const VerifyRequest& request, const harness::Scenario& world) {
  return std::min({request.longest.value_or(Duration::max()), harness::longest_default_fault(world),
                   harness::top_of_ladder});
}

// Such as "any one fault" or "up to 2 faults".
std::string number_of_faults(const VerifyRequest& request) {
  const std::uint32_t faults = request.max_faults.value_or(1);
  if (faults == 0) return "no fault";
  return faults == 1 ? "any one fault" : fmt::format("up to {} faults", faults);
}

std::string name_of_search(const WorldSearch& search) {
  const bool is_long = search.plan.ladder == harness::Ladder::long_faults_only;
  return fmt::format("{} in the world {}", is_long ? "the long faults" : "the short faults",
                     search.world.name);
}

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

void add_assumptions_of_pipeline(const harness::Scenario& world, std::vector<std::string>& all) {
  const harness::Pipeline pipeline = harness::pipeline_of(world);
  for (const ExpectedEffect& effect : pipeline.effects) {
    all.push_back(fmt::format("the {} \"{}\" is judged as {}",
                              effect.topic.empty() ? "effect" : "output", effect.name,
                              harness::name_of(effect.times)));
  }
  for (const harness::Application& application : world.applications) {
    if (application.table.empty())
      all.push_back(
          fmt::format("in {}, {}", application.name, reports::client_of(application.kafka.client)));
  }
  if (!world.applications.empty()) {
    all.emplace_back(
        "the applications share one database and one Redis, and only the first one is scaled, "
        "rewound or has its lines followed");
  }
  if (pipeline.longest_period() > Duration::zero()) {
    all.push_back(
        fmt::format("the jobs finish their work within {}, two periods and the longest time given "
                    "to millis(), after the last fault",
                    format_duration(world.deadline)));
  }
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

std::string safe_summary(const Verification& done, const VerifyRequest& request,
                         const harness::Scenario& world) {
  std::string text = fmt::format(
      "SAFE: {} {}, under {}{} ({} in {}).", done.handler, what_never_happened(world),
      number_of_faults(request),
      request.max_faults == 0U ? ""
                               : " of up to " + format_duration(longest_fault_of(request, world)),
      counted(done.runs, "run"), counted(done.worlds.size(), "world"));
  if (!done.findings.empty()) {
    const VerifyFinding& limit = done.findings.front();
    text += fmt::format(
        " The limit is how long the gateway and Kafka remember things: it can {} when {}.",
        harm_of(limit.violation), reports::faults_clause(limit.counterexample.scenario));
  }
  if (!done.depends_on.empty())
    text += fmt::format(" It is safe only if {}.", fmt::join(done.depends_on, ", and if "));
  return text;
}

}  // namespace

std::vector<std::string> assumptions_of(const VerifyRequest& request,
                                        const harness::Scenario& world) {
  std::vector<std::string> all{fmt::format("each run has {}, and no fault lasts longer than {}",
                                           number_of_faults(request),
                                           format_duration(longest_fault_of(request, world)))};
  if (request.max_faults > 1U) {
    all.push_back(
        fmt::format("several faults strike only in the worlds one-order and one-consumer, and then "
                    "each lasts at "
                    "most {}",
                    format_duration(harness::short_fault)));
  }
  all.emplace_back(
      "the world one-order gets every fault at every length, and the other worlds get the faults "
      "that "
      "the manual lists for them; a world that stalls with no fault gets none");
  if (const harness::FaultSet left_out = ~request.faults; left_out.any()) {
    all.push_back(fmt::format("these faults do not happen: {}",
                              fmt::join(harness::words_for(left_out), ", ")));
  }
  all.push_back(fmt::format("Kafka is not read-only for longer than {}",
                            format_duration(harness::longest_read_only_kafka)));
  all.push_back(reports::retry_bound_text());
  if (request.max_faults > 1U && !request.plain) all.push_back(reports::merging_bound_text());
  for (std::string& setting : reports::consumer_settings_of(world))
    all.push_back(std::move(setting));
  if (world.charge == ChargeKind::gateway) {
    all.push_back(fmt::format("the gateway keeps an idempotency key for {}",
                              format_duration(world.gateway.key_retention)));
  }
  all.push_back(fmt::format("Kafka keeps records for {} and committed offsets for {}",
                            format_duration(world.kafka.broker.log_retention),
                            format_duration(world.kafka.broker.offsets_retention)));
  if (!has_second_payments(request)) all.emplace_back("an order has one payment");
  all.push_back(
      fmt::format("a stall is {} without progress after the last fault has ended, and an order "
                  "that is parked or "
                  "dead-lettered after a fault is no violation",
                  format_duration(world.deadline)));
  add_assumptions_of_pipeline(world, all);
  if (world.strategy.lua) all.emplace_back("the Lua handler does what the real listener does");
  return all;
}

std::vector<std::string> not_covered_in(std::span<const WorldSearch> searches,
                                        const WorldsResult& result) {
  std::vector<std::string> all;
  for (std::size_t number = 0; number < searches.size(); ++number) {
    const std::string name = name_of_search(searches[number]);
    const std::uint32_t slices = searches[number].plan.slices;
    const WorldsResult::Part& part = result.parts[number];
    if (part.slices_played == 0) {
      all.push_back(name);
    } else if (part.slices_played < slices) {
      all.push_back(
          fmt::format("{} of the {} parts of {}", slices - part.slices_played, slices, name));
    }
    if (part.total.too_many_scripts)
      all.push_back(fmt::format("{}, of which there are too many to list", name));
    if (part.total.unfinished > 0) {
      all.push_back(fmt::format(
          "the end of {} of {}, which could not be played in full (raise max_events, wait longer "
          "between attempts, or add --plain)",
          counted(part.total.unfinished, "run"), name));
    }
  }
  return all;
}

std::string summary_of(const Verification& done, const VerifyRequest& request,
                       const harness::Scenario& world) {
  if (done.verdict == Verdict::safe) return safe_summary(done, request, world);
  if (done.verdict == Verdict::violated) {
    std::vector<std::string> harms;
    harms.reserve(done.violations.size());
    for (const Violation violation : done.violations) harms.push_back(harm_of(violation));
    return fmt::format("VIOLATED: {} can {}.{}", done.handler, fmt::join(harms, ", and can "),
                       outputs_that_held(done, world));
  }
  std::string_view reason = "some runs could not be played to their end";
  if (done.complete) reason = "none of the chosen faults had anything to strike";
  if (done.is_one_shard) reason = "this is only one shard (`idemsim merge` joins the shards)";
  if (done.interrupted) reason = "the search was stopped before it had finished";
  return fmt::format("INCONCLUSIVE: nothing went wrong in {}, but {}.", counted(done.runs, "run"),
                     reason);
}

}  // namespace idemsim::studies
