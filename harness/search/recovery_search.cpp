// Adds a second fault to the recovery from a first. Hundreds of first faults lead to the same few
// recoveries, such as "the row is PENDING, and the handler is about to charge again". So each
// situation gets its faults once, after the first script that has led to it. A situation that has
// had them for another order, or in another world, gets them again only if the budget lasts.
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
        executor_(round.control.make_executor()),
        known_(round.result.recoveries = round.plan.known_recoveries) {}

  void run() {
    std::vector<Script> level(1);
    for (std::uint32_t faults = 0; !level.empty(); ++faults) {
      SearchUnit unit;
      for (const Script& script : level) {
        if (faults > 1 && events_ >= round_.plan.budget) {
          round_.result.left_out += script.has_a_known_situation ? 0 : 1;
        } else {
          play(script, unit);
        }
      }
      round_.result.runs_by_faults.push_back(unit.coverage.runs);
      if (!round_.add_to_result(unit, {faults, level.size(), level.size()})) return;
      level = std::exchange(next_level_, {});
      if (faults > 0)
        std::ranges::sort(level, {}, [](const Script& script) {
          return std::tuple(script.has_a_known_situation, !script.is_likely, script.shuffled_place);
        });
    }
  }

 private:
  struct Script {
    std::vector<Placement> faults;
    /// The others describe the last fault. This is a hash of it and of its situation.
    std::uint64_t key = 0;
    bool has_a_known_situation = false;
    bool is_likely = false;
    /// A budget that runs out must not leave the whole end of the recovery untried.
    std::uint64_t shuffled_place = 0;
  };

  const Fault& fault_of(const Placement& placement) const {
    return placer_.alphabet().faults[placement.fault];
  }

  void play(const Script& script, SearchUnit& unit) {
    GrowingScript growing(placer_);
    for (const Placement& placement : script.faults) growing.push(placement);
    const Placement* last = script.faults.empty() ? nullptr : &script.faults.back();
    const bool has_children =
        script.faults.size() < round_.plan.max_faults &&
        (last == nullptr || !is_long(*last) || is_a_first_crash(script.faults.size() - 1, *last));
    const std::optional<Playback> run =
        ScriptPlayer(round_, *executor_, growing, Attempt::confirmation, unit)
            .play_and_count(has_children ? options_for_branching(last) : PlayOptions());
    if (!run) return;
    if (script.faults.size() > 1) events_ += run->result.events;
    if (!has_children || round_.stops_after(run->result)) return;
    bool has_led_to_something_new = false;
    for (std::span points(run->points); !points.empty(); points = points.subspan(1)) {
      const std::uint64_t situation = situation_at(points);
      if (!visited_.emplace(situation, points.front().order).second) continue;
      has_led_to_something_new = true;
      add_children(script, points, situation);
    }
    // What a crash brings back depends on the other records of the poll, and so on the world.
    if (script.faults.size() == 1 && !has_led_to_something_new &&
        fault_of(*last).action() != Action::crash)
      known_.redundant_faults.insert(script.key);
  }

  // Most faults between a reply and the next request are placed at the reply, so the reply's point
  // is new if the request's is.
  static std::uint64_t situation_at(std::span<const FaultPoint> points) {
    const FaultPoint& point = points.front();
    const bool leads_to_a_request = points.size() > 1 && points[1].follows_own_reply;
    return sim::key_of(point.situation, leads_to_a_request ? points[1].situation : 0);
  }

  void add_children(const Script& parent, std::span<const FaultPoint> points,
                    std::uint64_t situation) {
    const bool is_known = !known_.situations.insert(situation).second;
    std::vector<Branch> branches;
    add_branches_at(points, placer_, parent.faults.empty() ? nullptr : &parent.faults.back(),
                    branches);
    for (const Branch& branch : branches) {
      const Placement& placement = branch.placement;
      if (branch.redundant || !groups_.is_typical(placement) ||
          !is_worth_its_length(parent, placement))
        continue;
      const Fault& fault = fault_of(placement);
      const std::uint64_t key =
          sim::key_of(situation, fault.kind, fault.length().count(), fault.new_event_id,
                      fault.timeout_wins, placement.error);
      if (parent.faults.empty() && round_.plan.known_recoveries.redundant_faults.contains(key))
        continue;
      const Action action = fault.action();
      next_level_.push_back(
          {.faults = parent.faults,
           .key = key,
           .has_a_known_situation = is_known,
           .is_likely = action == Action::crash || action == Action::fail || action == Action::drop,
           .shuffled_place = sim::key_of(next_level_.size())});
      next_level_.back().faults.push_back(placement);
    }
  }

  bool is_long(const Placement& placement) const {
    return fault_of(placement).length() > short_fault;
  }

  // A process that has been down for a day finds old rows, and may recover in a way of its own.
  bool is_a_first_crash(std::size_t faults_before, const Placement& placement) const {
    return faults_before == 0 && fault_of(placement).action() == Action::crash &&
           round_.world.workload.size() == 1;
  }

  // Of the other long faults, these meet what the faults before them have left behind, once the
  // keys and the leases have expired. A wait of hours is counted only from the fetch.
  bool is_worth_its_length(const Script& parent, const Placement& placement) const {
    const Fault& fault = fault_of(placement);
    if (!is_long(placement) || is_a_first_crash(parent.faults.size(), placement)) return true;
    // Two long faults together could outlast Kafka's retention.
    if (!parent.faults.empty() && is_long(parent.faults.front())) return false;
    if (fault.action() == Action::resend) return placement.trigger.operation == Operation::fetch;
    return fault.action() == Action::outage && placement.trigger.phase == sim::Phase::before &&
           round_.world.workload.size() == 1;
  }

  SearchRound& round_;
  const FaultPlacer placer_;
  const FaultGroups groups_;
  const std::unique_ptr<Executor> executor_;
  KnownRecoveries& known_;
  /// The situations that each order has been in, in this world.
  std::set<std::pair<std::uint64_t, std::optional<PaymentId>>> visited_;
  std::vector<Script> next_level_;
  /// Those of the scripts with several faults.
  std::uint64_t events_ = 0;
};

}  // namespace

void search_recoveries(SearchRound& round) { RecoverySearch(round).run(); }

}  // namespace idemsim::harness
