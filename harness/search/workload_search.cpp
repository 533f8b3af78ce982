// Plays generated workloads, each with no fault and then with a few. A run that reaches a new line,
// a new sequence of calls or a new state of a row gets more faults, and its workload is kept to be
// mutated. The faults go to the situations that have had the fewest so far.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/search/branching.hpp"
#include "harness/search/script_player.hpp"
#include "harness/search/workload_generator.hpp"
#include "sim/hash.hpp"

namespace idemsim::harness {
namespace {

// What the search keeps from one workload to the next.
struct SeenSoFar {
  sim::Draws draws;
  std::set<std::uint64_t> features;
  std::vector<bool> lines_reached;
  /// How many faults have been placed in each situation, and how many of each action there.
  std::map<std::uint64_t, std::uint32_t> faults_placed;
  std::uint64_t events = 0;

  /// Returns whether the run did something new.
  bool add(const RunResult& run) {
    events += run.events;
    const std::size_t known = features.size();
    features.insert(run.behaviour.begin(), run.behaviour.end());
    bool is_new = features.size() > known;
    lines_reached.resize(std::max(lines_reached.size(), run.lines_reached.size()));
    for (std::size_t line = 0; line < run.lines_reached.size(); ++line) {
      if (!run.lines_reached[line] || lines_reached[line]) continue;
      lines_reached[line] = true;
      is_new = true;
    }
    return is_new;
  }
};

// The runs of one workload.
class WorkloadTrial {
 public:
  WorkloadTrial(const SearchRound& round, Executor& executor, SeenSoFar& seen, SearchUnit& unit)
      : round_(round),
        seen_(seen),
        placer_(round.world, round.result.alphabet, 1),
        script_(placer_),
        player_(round, executor, script_, Attempt::confirmation, unit),
        has_long_faults_(seen.draws.one_in(3)) {
    for (std::size_t action = 0; action < action_count; ++action)
      turned_off_[action] = seen.draws.one_in(4);
  }

  /// Plays the script as it is, and then with further faults. Returns whether any of those runs did
  /// something new.
  bool play() {
    const std::size_t faults = script_.placements.size();
    const bool has_children = faults < round_.plan.max_faults;
    const std::optional<Placement> last =
        faults > 0 ? std::optional(script_.placements.back()) : std::nullopt;
    const Placement* after = last ? &*last : nullptr;
    const auto run =
        player_.play_and_count(has_children ? options_for_branching(after) : PlayOptions());
    if (!run) return false;
    bool is_new = seen_.add(run->result);
    if (!has_children || round_.stops_after(run->result) || run->points.empty()) return is_new;

    std::uint64_t children = faults == 0 ? 3 : seen_.draws.below(2);
    if (is_new) children += faults == 0 ? 5 : 2;
    for (; children > 0 && seen_.events < round_.plan.budget; --children) {
      const std::optional<Placement> placement = choose_fault(run->points, after);
      if (!placement) continue;
      script_.push(*placement);
      is_new |= play();
      script_.pop();
    }
    return is_new;
  }

 private:
  // The least tried of a few candidates. `draw` returns a candidate and its key.
  template <class Draw>
  auto least_tried(Draw draw) {
    auto best = draw();
    for (int others = 0; others < 3; ++others) {
      const auto other = draw();
      if (seen_.faults_placed[other.second] < seen_.faults_placed[best.second]) best = other;
    }
    ++seen_.faults_placed[best.second];
    return best.first;
  }

  std::optional<Placement> choose_fault(std::span<const FaultPoint> points, const Placement* last) {
    sim::Draws& draws = seen_.draws;
    points = points.subspan(least_tried([&] {
      const auto place = static_cast<std::size_t>(draws.below(points.size()));
      return std::pair(place, points[place].situation);
    }));
    std::vector<Branch> branches;
    add_branches_at(points, placer_, last, branches);
    // Every action is equally likely, however many lengths and targets it has.
    std::map<Action, std::vector<const Placement*>> by_action;
    for (const Branch& branch : branches) {
      if (!branch.redundant && is_allowed(branch.placement))
        by_action[script_.fault_of(branch.placement).action()].push_back(&branch.placement);
    }
    if (by_action.empty()) return std::nullopt;
    return *draws.one_of(*least_tried([&] {
      const auto& [action, placements] =
          *std::next(by_action.begin(), static_cast<std::ptrdiff_t>(draws.below(by_action.size())));
      return std::pair(&placements, sim::key_of(points.front().situation, action));
    }));
  }

  bool is_allowed(const Placement& placement) const {
    const Fault& fault = script_.fault_of(placement);
    const ActionInfo& action = info_of(fault.action());
    if (turned_off_[index(fault.action())]) return false;
    // The gaps between the orders and the faults before this one must not add up to more than any
    // one fault may last.
    const Duration longest = std::min(round_.plan.longest.value_or(Duration::max()),
                                      longest_default_fault(round_.world));
    const Duration span = std::max(placement.at, round_.world.workload.last_arrival()) -
                          round_.world.workload.first_arrival() + fault.length();
    if (fault.length() <= short_fault)
      return !action.redelivers || span <= std::max(longest, short_fault);
    // A long pause or delay lets a request arrive after the gateway has forgotten its key, which
    // defeats every handler.
    const bool is_a_long_one =
        has_long_faults_ && (kills(fault.action()) || fault.action() == Action::outage);
    return (action.redelivers || is_a_long_one) && span <= longest &&
           std::ranges::all_of(script_.placements, [this](const Placement& earlier) {
             return script_.fault_of(earlier).length() <= short_fault;
           });
  }

  const SearchRound& round_;
  SeenSoFar& seen_;
  const FaultPlacer placer_;
  GrowingScript script_;
  ScriptPlayer player_;
  bool has_long_faults_;
  std::bitset<action_count> turned_off_;
};

// Such as "7 at 1s, the cancellation of 7 at 2s".
std::string records_in_words(const Workload& workload) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> records;
  for (const Payment& record : workload.listed) {
    if (records.size() == most_named) {
      records.push_back(fmt::format("and {} more", workload.size() - most_named));
      break;
    }
    records.push_back(fmt::format("{} {} at {}",
                                  record.is_a_cancellation() ? "the cancellation of" : "order",
                                  record.order_id, format_duration(record.at.time_since_epoch())));
  }
  return fmt::format("{}", fmt::join(records, ", "));
}

}  // namespace

void search_generated_workloads(SearchRound& round) {
  const SearchPlan& plan = round.plan;
  Coverage& coverage = round.result.coverage;
  SeenSoFar seen{
      sim::Draws(sim::key_of(round.world.seed, plan.slice, round.world.kafka.client.concurrency))};
  WorkloadGenerator generator(round.world, plan, seen.draws);
  const std::unique_ptr<Executor> executor = round.control.make_executor();
  std::vector<Scenario> kept;
  while (seen.events < plan.budget) {
    const Usage usage = coverage.usage;
    Scenario world = kept.empty() || !seen.draws.one_in(3)
                         ? generator.generate(usage)
                         : generator.mutate(seen.draws.one_of(kept), usage);
    const SearchRound own(world, usage, plan, round.control);
    SearchUnit unit;
    try {
      if (WorkloadTrial(own, *executor, seen, unit).play()) kept.push_back(world);
    } catch (const HandlerRefused& refused) {
      if (refused.output) throw;
      if (round.result.lua_bug.empty()) {
        round.result.lua_bug = fmt::format("{}. That happens with no fault, for these records: {}",
                                           refused.what(), records_in_words(world.workload));
      }
      // The run's events are not known, and the budget must run out even if every run ends so.
      seen.events += std::uint64_t{100} * world.workload.size();
    }
    unit.coverage.own_steps_fired.clear();
    coverage.merge(unit.coverage);
    if (unit.interrupted) {
      round.result.end = SearchResult::End::interrupted;
      return;
    }
  }
}

}  // namespace idemsim::harness
