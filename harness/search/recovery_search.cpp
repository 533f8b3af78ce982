// Adds a second fault to the recovery from a first. Hundreds of first faults lead to the same few
// recoveries, such as "the row is PENDING, and the handler is about to charge again". So each
// situation gets its faults once, after the first script that has led to it.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "harness/search/branching.hpp"
#include "harness/search/fault_groups.hpp"
#include "harness/search/script_player.hpp"
#include "sim/hash.hpp"

namespace idemsim::harness {
namespace {

class RecoverySearch {
 public:
  explicit RecoverySearch(SearchRound& round)
      : round_(round),
        placer_(round.world, round.result.alphabet, 0),
        groups_(placer_),
        executor_(round.control.make_executor()) {}

  void run() {
    std::vector<Script> level(1);
    for (std::uint32_t faults = 0; !level.empty(); ++faults) {
      SearchUnit unit;
      for (const Script& script : level) {
        if (faults > 1 && events_ >= round_.plan.budget) {
          ++round_.result.left_out;
        } else {
          play(script, unit);
        }
      }
      round_.result.runs_by_faults.push_back(unit.coverage.runs);
      if (!round_.add_to_result(unit, {faults, level.size(), level.size()})) return;
      level = std::exchange(next_level_, {});
      if (faults > 0) std::ranges::sort(level, {}, &Script::turn);
    }
  }

 private:
  struct Script {
    std::vector<Placement> faults;
    /// The likeliest faults come first, and in a shuffled order, so that a budget which runs out
    /// leaves no part of the recovery untried.
    std::tuple<bool, std::uint64_t> turn;
  };

  const Fault& fault_of(const Placement& placement) const {
    return placer_.alphabet().faults[placement.fault];
  }

  void play(const Script& script, SearchUnit& unit) {
    GrowingScript growing(placer_);
    for (const Placement& placement : script.faults) growing.push(placement);
    const Placement* last = script.faults.empty() ? nullptr : &script.faults.back();
    const bool has_children = script.faults.size() < round_.plan.max_faults &&
                              (last == nullptr || fault_of(*last).length() <= short_fault);
    const std::optional<Playback> run =
        ScriptPlayer(round_, *executor_, growing, Attempt::confirmation, unit)
            .play_and_count(has_children ? options_for_branching(last) : PlayOptions());
    if (!run) return;
    if (script.faults.size() > 1) events_ += run->result.events;
    if (!has_children || !run->result.findings.empty()) return;
    for (std::span points(run->points); !points.empty(); points = points.subspan(1)) {
      if (situations_.insert(situation_at(points)).second) add_children(script, points);
    }
  }

  // Most faults between a reply and the next request are placed at the reply, so the reply's point
  // is new if the request's is.
  static std::uint64_t situation_at(std::span<const FaultPoint> points) {
    const FaultPoint& point = points.front();
    const bool leads_to_a_request = points.size() > 1 && points[1].follows_own_reply;
    return sim::key_of(point.situation, point.order.value_or(no_payment),
                       leads_to_a_request ? points[1].situation : 0);
  }

  void add_children(const Script& parent, std::span<const FaultPoint> points) {
    std::vector<Branch> branches;
    add_branches_at(points, placer_, parent.faults.empty() ? nullptr : &parent.faults.back(),
                    branches);
    for (const Branch& branch : branches) {
      const Placement& placement = branch.placement;
      if (branch.redundant || !groups_.is_typical(placement) || !is_worth_its_length(placement))
        continue;
      const Action action = fault_of(placement).action();
      const bool is_likely =
          action == Action::crash || action == Action::fail || action == Action::drop;
      Script& child = next_level_.emplace_back(parent);
      child.faults.push_back(placement);
      child.turn = {!is_likely, sim::key_of(next_level_.size())};
    }
  }

  // Of the long faults, these meet what the faults before them have left behind, once the keys and
  // the leases have expired. A wait of hours is counted only from the fetch.
  bool is_worth_its_length(const Placement& placement) const {
    const Fault& fault = fault_of(placement);
    if (fault.length() <= short_fault) return true;
    if (fault.action() == Action::resend) return placement.trigger.operation == Operation::fetch;
    return fault.action() == Action::outage && placement.trigger.phase == sim::Phase::before &&
           round_.world.workload.size() == 1;
  }

  SearchRound& round_;
  const FaultPlacer placer_;
  const FaultGroups groups_;
  const std::unique_ptr<Executor> executor_;
  std::set<std::uint64_t> situations_;
  std::vector<Script> next_level_;
  /// Those of the scripts with several faults.
  std::uint64_t events_ = 0;
};

}  // namespace

void search_recoveries(SearchRound& round) { RecoverySearch(round).run(); }

}  // namespace idemsim::harness
