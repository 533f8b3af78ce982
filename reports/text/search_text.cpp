#include "reports/text/search_text.hpp"

#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/narrator.hpp"
#include "reports/text/coverage.hpp"
#include "reports/text/run_text.hpp"
#include "reports/text/window_map.hpp"

namespace idemsim::reports {
namespace {

using studies::Counterexample;
using studies::Exploration;

std::string scope_of(const Exploration& exploration) {
  if (exploration.plan.seeds) {
    const std::uint64_t runs = exploration.search.coverage.runs;
    return counted(runs - std::min<std::uint64_t>(runs, 1), "random combination") + " of faults";
  }
  const auto covered = exploration.search.covered;
  if (!covered) return "no run was completed";
  if (*covered == 0) return "the scenario as it is, with no added fault";
  return "every combination of up to " + counted(*covered, "added fault");
}

std::string inconclusive_headline(const Exploration& exploration) {
  return fmt::format("INCONCLUSIVE: nothing went wrong in {}, but {}.",
                     counted(exploration.search.coverage.runs, "run"),
                     fmt::join(shortfalls_of(exploration), ", and "));
}

std::string safe_headline(const Exploration& exploration) {
  const harness::Coverage& coverage = exploration.search.coverage;
  std::string text =
      fmt::format("SAFE under {}: {} in {}.", scope_of(exploration),
                  exploration.world.tolerance > 0
                      ? "no order was lost, and double charges stayed within the tolerance,"
                      : "no order was charged twice or lost",
                  counted(coverage.runs, "run"));
  if (coverage.redeliveries == 0)
    text += " But no record was delivered twice, so the deduplication was never tested.";
  if (coverage.runs_with_parked > 0)
    text += fmt::format(" An order was parked in {}.", counted(coverage.runs_with_parked, "run"));
  if (coverage.runs_with_dead_letters > 0) {
    text += fmt::format(" An order was dead-lettered in {}.",
                        counted(coverage.runs_with_dead_letters, "run"));
  }
  return text;
}

std::string_view harm_text(Violation violation) {
  switch (violation) {
    case Violation::double_charge:
      return "an order is charged twice";
    case Violation::lost_order:
      return "an order is lost";
    case Violation::stall:
      return "the group stalls";
    case Violation::rejected_order:
      return "a valid order is parked or dead-lettered";
    case Violation::repeated_effect:
      return "an effect is repeated";
    case Violation::missing_effect:
      return "an effect is missing";
    case Violation::broken_invariant:
      return "an invariant does not hold";
    case Violation::lua_error:
      return "the handler stops with a Lua error";
  }
  unknown_enumerator();
}

std::string violated_headline(const Exploration& exploration) {
  std::vector<std::string> clauses;
  clauses.reserve(exploration.counterexamples.size());
  for (const Counterexample& found : exploration.counterexamples) {
    clauses.push_back(
        fmt::format("{} with {}", harm_text(found.violation),
                    found.faults == 0 ? "no added fault" : counted(found.faults, "fault")));
  }
  return fmt::format("VIOLATED: {}.", fmt::join(clauses, ", and "));
}

std::string headline(const Exploration& exploration) {
  switch (exploration.verdict) {
    case Verdict::safe:
      return safe_headline(exploration);
    case Verdict::inconclusive:
      return inconclusive_headline(exploration);
    case Verdict::violated:
      return violated_headline(exploration);
  }
  unknown_enumerator();
}

std::string counterexample_text(const Counterexample& found, const CounterexampleStory& story) {
  const harness::Scenario& scenario = found.scenario;
  std::string text = fmt::format("\nCOUNTEREXAMPLE: {}\n", harness::name_of(found.violation));
  text += hanging("Setup       ",
                  fmt::format("{}, {}, {} (seed {})", counted(scenario.workload.size(), "order"),
                              counted(scenario.members, "consumer"),
                              counted(scenario.kafka.partitions, "partition"), scenario.seed));
  for (const harness::Step& step : scenario.script) {
    text +=
        hanging(step.line == 0 ? "Fault       " : "Script step ", summarise_step(scenario, step));
  }
  if (!story.path.empty()) text += "Replay      " + run_command(story.path, {}) + "\n";
  return text + story.timeline.substr(0, story.timeline.size() - 1);
}

std::string runs_of(const Exploration& exploration) {
  const harness::SearchResult& search = exploration.search;
  if (exploration.plan.seeds) {
    return fmt::format(
        "{}. The share of seeds that fail does not predict how often production would fail",
        fmt::group_digits(search.coverage.runs));
  }
  std::vector<std::string> levels;
  levels.reserve(search.runs_by_faults.size());
  for (const std::uint64_t runs : search.runs_by_faults) {
    levels.push_back(
        fmt::format("{} with {}", fmt::group_digits(runs),
                    levels.empty() ? "no added fault" : counted(levels.size(), "fault")));
  }
  if (search.coverage.merged > 0) {
    levels.push_back(counted(search.coverage.merged, "more script") + " would have repeated those");
  }
  return fmt::format("{}", fmt::join(levels, "; "));
}

std::string coverage_text(const Exploration& exploration) {
  const harness::Coverage& coverage = exploration.search.coverage;
  std::array<std::uint64_t, harness::action_count> by_action{};
  for (std::size_t kind = 0; kind < harness::fault_kind_count; ++kind) {
    by_action.at(index(harness::fault_kinds()[kind].action)) += coverage.fired.at(kind);
  }
  std::vector<std::string> fired;
  for (std::size_t action = 0; action < by_action.size(); ++action) {
    if (by_action.at(action) == 0) continue;
    fired.push_back(fmt::format("{} {}", fmt::group_digits(by_action.at(action)),
                                harness::names<harness::Action>.at(action)));
  }
  std::set<Duration> lengths;
  for (const harness::Fault& fault : exploration.search.alphabet.faults)
    lengths.insert(fault.duration);
  lengths.erase(Duration::zero());
  std::vector<std::string> durations;
  durations.reserve(lengths.size());
  for (const Duration length : lengths) durations.push_back(format_duration(length));

  // A random search draws its own durations, and takes these only as upper limits.
  if (exploration.plan.seeds && !durations.empty()) durations.front().insert(0, "random, up to ");

  std::string text = "\nWHAT WAS COVERED\n";
  const auto row = [&text](std::string_view label, const std::vector<std::string>& items) {
    if (!items.empty())
      text += hanging(padded(label, 12), fmt::format("{}", fmt::join(items, ", ")));
  };
  row("Searched", {scope_of(exploration) +
                   (exploration.plan.seeds ? "" : ", with the latencies of this seed")});
  row("Incomplete", shortfalls_of(exploration));
  row("Runs", {runs_of(exploration)});
  row("Injected", fired);
  row("Durations", durations);
  row("Duplicates",
      {fmt::format("{}{} reached the handler, in {}", coverage.runs_with_skips > 0 ? "about " : "",
                   counted(coverage.redeliveries, "redelivery", "redeliveries"),
                   counted(coverage.runs_with_redelivery, "run"))});
  row("Not reached", never_reached(exploration));
  std::string_view label = "Assumes";
  for (const std::string& assumption : assumptions_of(exploration)) {
    text += hanging(padded(std::exchange(label, ""), 12) + "- ", assumption);
  }
  return text;
}

}  // namespace

std::string search_text(const Exploration& exploration,
                        std::span<const CounterexampleStory> stories) {
  std::string text = hanging("", headline(exploration)) + "\n" + what_was_run(exploration.world);
  for (std::size_t place = 0; place < stories.size(); ++place) {
    text += counterexample_text(exploration.counterexamples[place], stories[place]);
  }
  if (!exploration.search.windows.empty()) text += "\n" + window_map(exploration.search.windows);
  text += coverage_text(exploration);
  if (!stories.empty() && stories.front().path.empty()) {
    text += "\nAdd --save DIR to write each counterexample as a scenario file.\n";
  }
  return text;
}

}  // namespace idemsim::reports
