#include "studies/verify/bound.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/descriptions.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {

namespace {

std::string name_of_search(const WorldSearch& search) {
  std::string_view faults = "the short faults";
  if (search.plan.method == harness::Method::generated_workloads) faults = "the workloads";
  if (search.plan.ladder == harness::Ladder::long_faults_only) faults = "the long faults";
  if (search.plan.method == harness::Method::recoveries) faults = "the second faults";
  return fmt::format("{} in the world {}{}", faults, search.world.name,
                     search.premise.empty() ? "" : ", under other settings");
}

// A limit is a fault that no handler survives, so the bound ends before the shortest of them.
Duration shortest_limit_in(std::span<const VerifyFinding> findings) {
  Duration shortest = Duration::max();
  for (const VerifyFinding& finding : findings) {
    if (finding.cause != Cause::limit) continue;
    const harness::Scenario& scenario = finding.counterexample.scenario;
    Duration longest_step{};
    for (const harness::Step& step : scenario.script)
      longest_step = std::max(longest_step, length_of(step));
    shortest = std::min(shortest, longest_step);
  }
  return shortest;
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

}  // namespace

std::string in_words(const PlayedFaults& played) {
  if (played.faults.empty()) return "no fault";
  std::string text = fmt::format("{} ({})",
                                 played.max_faults == 1
                                     ? "one fault"
                                     : fmt::format("up to {} faults at once", played.max_faults),
                                 fmt::join(played.faults, ", "));
  if (played.longest > Duration::zero()) text += " of up to " + format_duration(played.longest);
  return text;
}

std::vector<PlayedFaults> bound_of(const Searched& searched,
                                   std::span<const VerifyFinding> findings) {
  const Duration shortest_limit = shortest_limit_in(findings);
  std::vector<PlayedFaults> bound;
  for (std::size_t number = 0; number < searched.searches.size(); ++number) {
    const WorldSearch& search = searched.searches[number];
    const auto& [unit, slices_played] = searched.result.parts[number];
    const auto too_long = unit.lengths.lower_bound(shortest_limit);
    const bool has_only_limits = too_long == unit.lengths.begin() && too_long != unit.lengths.end();
    const bool found_no_long_fault =
        search.plan.ladder == harness::Ladder::long_faults_only && unit.kinds.none();
    if (!search.premise.empty() || search.is_guided() || slices_played < search.plan.slices ||
        has_only_limits || found_no_long_fault)
      continue;

    const PlayedFaults played{
        .faults = harness::words_for(unit.kinds),
        .max_faults = unit.most_faults,
        .longest = unit.lengths.empty() ? Duration::zero() : *std::prev(too_long)};
    auto same = std::ranges::find_if(bound, [&played](const PlayedFaults& known) {
      return known.faults == played.faults && known.max_faults == played.max_faults &&
             known.longest == played.longest;
    });
    if (same == bound.end()) same = bound.insert(same, played);
    same->worlds.push_back(search.world.name);
  }
  return bound;
}

std::optional<GuidedRuns> runs_guided_by(harness::Method method, const Searched& searched) {
  GuidedRuns sum;
  for (std::size_t number = 0; number < searched.searches.size(); ++number) {
    if (searched.searches[number].plan.method != method) continue;
    const VerifyUnit& unit = searched.result.parts[number].total;
    sum.runs += method == harness::Method::recoveries ? unit.runs_with_several_faults : unit.runs;
    sum.max_faults = std::max(sum.max_faults, unit.most_faults);
    sum.left_out += unit.left_out;
  }
  return sum.runs > 0 ? std::optional(sum) : std::nullopt;
}

std::vector<std::string> assumptions_of(const Verification& done, const Subject& subject,
                                        const Usage& usage) {
  const VerifyRequest& request = subject.request();
  const harness::Scenario& world = subject.scenario();
  std::vector<std::string> all;
  all.reserve(done.bound.size());
  for (const PlayedFaults& played : done.bound)
    all.push_back(
        fmt::format("a run of {} has {}", fmt::join(played.worlds, " or "), in_words(played)));
  if (request.effort == Effort::quick) {
    all.emplace_back(
        "one or two typical lengths and errors of each fault stand for the others, as --effort "
        "quick asks");
  }
  if (done.recoveries) {
    all.emplace_back(
        "a bug that needs two faults shows with a typical second fault, at the first call that "
        "comes about in the same way and with the same rows stored");
    if (done.recoveries->left_out > 0) {
      all.push_back(fmt::format(
          "{} of that kind, for which --effort {} has no budget, would pass too",
          counted(done.recoveries->left_out, "further run"), harness::name_of(request.effort)));
    }
  }
  if (done.generated) {
    all.push_back(fmt::format(
        "the generated workloads are a sample, with up to {} in a run, of which at most one lasts "
        "longer than {}",
        counted(done.generated->max_faults, "fault"), format_duration(harness::short_fault)));
  }
  all.emplace_back(
      "a resend, a rewind or a lost reply that a world has itself comes on top of those");
  if (const harness::FaultSet left_out = ~request.faults; left_out.any()) {
    all.push_back(fmt::format("these faults do not happen: {}",
                              fmt::join(harness::words_for(left_out), ", ")));
  }
  all.push_back(fmt::format("Kafka is not read-only for longer than {}",
                            format_duration(harness::longest_read_only_kafka)));
  all.push_back(reports::retry_bound_text());
  if (request.max_faults.value_or(1) > 1 && !request.plain)
    all.push_back(reports::merging_bound_text());
  for (std::string& setting : reports::consumer_settings_of(world, usage))
    all.push_back(std::move(setting));
  if (world.charge == ChargeKind::gateway) {
    all.push_back(fmt::format("the gateway keeps an idempotency key for {}",
                              format_duration(world.gateway.key_retention)));
  }
  all.push_back(fmt::format("Kafka keeps records for {} and committed offsets for {}",
                            format_duration(world.kafka.broker.log_retention),
                            format_duration(world.kafka.broker.offsets_retention)));
  if (!subject.has_second_payments()) all.emplace_back("an order has one payment");
  if (std::ranges::count(done.worlds, "cancellation", &SearchedWorld::name) == 0)
    all.emplace_back("no order is cancelled, since the handler does nothing about a cancellation");
  all.push_back(
      fmt::format("a stall is {} without progress after the last fault has ended, and an order "
                  "that is parked or "
                  "dead-lettered after a fault is no violation",
                  format_duration(world.deadline)));
  add_assumptions_of_pipeline(world, all);
  if (world.strategy.lua) all.emplace_back("the Lua handler does what the real listener does");
  return all;
}

std::vector<std::string> not_covered_in(const Searched& searched,
                                        std::span<const Violation> found) {
  const auto& [searches, result, lacks_worlds] = searched;
  std::vector<std::string> all;
  if (lacks_worlds)
    all.emplace_back(searches.empty() ? "every world" : "the worlds under other settings");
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
    harness::ViolationSet in_doubt = part.total.not_reproduced;
    for (const Violation violation : found) in_doubt.reset(index(violation));
    if (in_doubt.any()) {
      all.push_back(
          fmt::format("{} of {}, which failed only when retries were skipped (add --plain)",
                      counted(part.total.not_fired, "run"), name));
    }
    if (part.total.unfinished > 0) {
      all.push_back(fmt::format(
          "the end of {} of {}, which could not be played in full (raise max_events, wait longer "
          "between attempts, or add --plain)",
          counted(part.total.unfinished, "run"), name));
    }
  }
  return all;
}

std::vector<std::string> listeners_without_records(const harness::Scenario& world,
                                                   const Usage& usage) {
  const harness::Pipeline pipeline = harness::pipeline_of(world);
  const auto gets_records = [&](const kafka::TopicSettings& topic) {
    const auto sends_to_it = [&](const harness::Pipeline::Part& application) {
      // A handler in C++ does not say where it sends.
      if (application.program->source.empty())
        return usage.operations.test(index(Operation::publish));
      return std::ranges::count(application.program->topics, topic.name) > 0;
    };
    return topic.record_type == "cancellation" || topic.dead_letters_of ||
           &topic == pipeline.topics.data() ||
           std::ranges::any_of(pipeline.applications, sends_to_it);
  };
  std::vector<std::string> all;
  for (const kafka::Settings& listener : pipeline.listeners) {
    if (!listener.further_listener || !listener.retries_of.empty() ||
        gets_records(
            *std::ranges::find(pipeline.topics, listener.topic, &kafka::TopicSettings::name)))
      continue;
    all.push_back(fmt::format(
        R"(the listener of {0}, which gets no record. Write produce("{0}", record) where one is sent, or give listen {{type = "cancellation"}})",
        listener.topic));
  }
  return all;
}

}  // namespace idemsim::studies
