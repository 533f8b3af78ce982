// Plays every script of one added fault, then of two, and so on. The children of a script each add
// one fault at a point that the script's own run passed, so the search also reaches the points that
// only an earlier fault leads to.
#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/require.hpp"
#include "harness/search/branching.hpp"
#include "harness/search/fault_groups.hpp"
#include "harness/search/growing_script.hpp"
#include "harness/search/length_series.hpp"
#include "harness/search/script_player.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {

namespace {

// Each takes a few hundred bytes.
constexpr std::size_t most_parents = 10'000'000;

// A script that has children.
struct Node : SearchUnit::Parent {
  // How many of its children, counting from the first, are not covered by another script's.
  std::uint64_t children_to_play = 0;
  // The number of the first unit that plays its children.
  std::uint64_t first_unit = 0;
};
// The scripts with one number of added faults.
using Level = std::vector<Node>;

class ExhaustiveSearch {
 public:
  explicit ExhaustiveSearch(SearchRound& round)
      : round_(round),
        result_(round.result),
        placer_(round.world, result_.alphabet, round.plan.max_faults),
        state_horizon_(state_horizon_for(round.world, round.plan, result_.alphabet)) {
    if (round.plan.method == Method::typical_faults) groups_.emplace(placer_);
  }

  void run() {
    for (; faults_ <= round_.plan.max_faults; ++faults_) {
      if (!play_level()) return;
      result_.covered = faults_;
      if (faults_ == 1) result_.windows = std::move(windows_);
    }
  }

 private:
  // A unit plays its parent again to learn the children, so it should not be too small. But all the
  // single faults have the same parent, and must still be shared among the threads.
  std::uint64_t children_per_unit(const Node& parent) const {
    if (faults_ > 1 || round_.plan.prune_single_faults) return 256;
    return std::clamp<std::uint64_t>(parent.children / 128, 8, 256);
  }

  // The simplest script that reaches a state is the one that is continued from there.
  void merge_states(Level& level) {
    std::vector<std::size_t> order(level.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&level](std::size_t position) {
      return std::pair(level[position].complexity, position);
    });
    for (const std::size_t position : order) {
      Node& node = level[position];
      node.children_to_play =
          searched_.children_to_play(std::exchange(node.states, {}), node.children);
      result_.coverage.merged += node.children - node.children_to_play;
    }
  }

  // Plays every script with `faults_` added faults. Returns false if the search ends here.
  bool play_level() {
    std::uint64_t units = faults_ == 0 ? 1 : 0;
    Progress progress{.faults = faults_, .total = units};
    if (faults_ > 0) {
      merge_states(levels_.back());
      for (Node& node : levels_.back()) {
        node.first_unit = units;
        units += (node.children_to_play + children_per_unit(node) - 1) / children_per_unit(node);
        progress.total += node.children_to_play;
      }
    }
    Level next;
    bool goes_on = true;
    bool too_many_scripts = false;
    result_.runs_by_faults.push_back(0);
    round_.run_units(units, faults_ > 0 && faults_ == round_.plan.max_faults,
                     std::bind_front(&ExhaustiveSearch::play_unit, this),
                     [&](const SearchUnit& unit) {
                       progress.done += unit.coverage.runs;
                       result_.runs_by_faults.back() = progress.done;
                       too_many_scripts |= unit.too_many_children || next.size() > most_parents;
                       if (!too_many_scripts) {
                         for (const SearchUnit::Parent& parent : unit.parents)
                           next.push_back({parent});
                       }
                       for (const SearchUnit::SingleFault& fault : unit.single_faults)
                         add_to_map(fault);
                       goes_on = round_.add_to_result(unit, progress);
                       return goes_on;
                     });
    if (goes_on && too_many_scripts) {
      result_.covered = faults_;
      result_.end = SearchResult::End::too_many_scripts;
      return false;
    }
    levels_.push_back(std::move(next));
    return goes_on && result_.end != SearchResult::End::one_shard;
  }

  // The children to play, which have `faults` added faults.
  std::optional<std::vector<Branch>> children_of(const Playback& run, const Placement* last,
                                                 std::uint32_t faults) const {
    auto branches = branches_of(run, placer_, last);
    if (!branches) return branches;
    std::erase_if(*branches, [this, faults](const Branch& branch) {
      if (faults == 1) return !plays_as_a_single_fault(branch);
      return fault_of(branch).from_ladder || (round_.plan.prune && branch.redundant);
    });
    if (state_horizon_ && faults > 1)
      std::stable_partition(branches->begin(), branches->end(),
                            std::mem_fn(&Branch::depends_on_store_history));
    return branches;
  }

  const Fault& fault_of(const Branch& branch) const {
    return result_.alphabet.faults[branch.placement.fault];
  }

  // By default only the ladder's faults are pruned, because the crash-window map shows the others
  // everywhere.
  bool plays_as_a_single_fault(const Branch& branch) const {
    const SearchPlan& plan = round_.plan;
    const Placement& placement = branch.placement;
    const Fault& fault = fault_of(branch);
    // Each slice learns its own alphabet, so a fault's position in that must not decide its slice.
    if ((placement.point + fault.kind) % plan.slices != plan.slice) return false;
    if (groups_ && !groups_->is_typical(placement)) return false;
    if (!plan.prune || !(fault.from_ladder || plan.prune_single_faults)) return true;
    // A fault at the fetch is already there when the handler starts, as it borrows a connection.
    if (placement.trigger.operation == Operation::fetch) return true;
    // It makes no difference from which of an order's calls a wait of hours is counted.
    return !branch.redundant && fault.wait == Duration::zero();
  }

  // The faults of a node of the last finished level, in the order in which they fire.
  std::vector<const Placement*> faults_of(const Node& parent) const {
    std::vector<const Placement*> path(faults_ - 1);
    const Node* node = &parent;
    for (std::size_t level = path.size(); level > 0; --level) {
      path[level - 1] = &node->placement;
      node = &levels_[level - 1][node->parent];
    }
    return path;
  }

  SearchUnit play_unit(Executor& executor, std::uint64_t number, Attempt attempt) const {
    SearchUnit unit;
    GrowingScript script(placer_);
    ScriptPlayer player(round_, executor, script, attempt, unit);
    if (faults_ == 0) {
      play_script(player, nullptr, 0);
      return unit;
    }

    const Level& above = levels_.back();
    const auto parent = std::ranges::upper_bound(above, number, {}, &Node::first_unit) - 1;
    const std::vector<const Placement*> path = faults_of(*parent);
    for (const Placement* placement : path) script.push(*placement);
    const Placement* last = path.empty() ? nullptr : path.back();
    const auto replay = player.play(options_for_branching(last));
    if (!replay) return unit;
    const auto children = children_of(*replay, last, faults_).value_or(std::vector<Branch>());

    const std::uint64_t first = (number - parent->first_unit) * children_per_unit(*parent);
    const std::uint64_t end =
        std::min(first + children_per_unit(*parent), parent->children_to_play);
    require(children.size() == parent->children,
            "a script passes the same points when it is played again");
    const auto own = std::span(children).subspan(first, end - first);
    const SearchPlan& plan = round_.plan;
    const bool prunes_lengths =
        faults_ > 1 || (plan.prune_single_faults && plan.ladder != Ladder::long_faults_only);
    if (prunes_lengths && faults_ == plan.max_faults && !plan.plain) {
      for (const LengthSeries& series : series_among(own, result_.alphabet))
        player.play_series(series);
      return unit;
    }
    for (const Branch& child : own) {
      script.push(child.placement);
      play_script(player, &child, static_cast<std::size_t>(parent - above.begin()));
      script.pop();
    }
    return unit;
  }

  // `branch` is the script's last fault, or null for the run with none.
  void play_script(ScriptPlayer& player, const Branch* branch, std::size_t parent) const {
    const Placement* last = branch != nullptr ? &branch->placement : nullptr;
    const bool pruned = branch != nullptr &&
                        (fault_of(*branch).from_ladder || (branch->redundant && round_.plan.prune));
    const bool has_children = faults_ < round_.plan.max_faults && !pruned;
    PlayOptions options = has_children ? options_for_branching(last) : PlayOptions();
    options.state_horizon = state_horizon_;
    const auto run = player.play_and_count(std::move(options));
    if (!run || !has_children) return;

    const auto children = children_of(*run, last, faults_ + 1);
    player.unit.too_many_children |= !children;
    if (!children || children->empty()) return;
    player.unit.parents.push_back({.placement = last != nullptr ? *last : Placement(),
                                   .parent = parent,
                                   .children = children->size(),
                                   .complexity = complexity_of(player.script.scenario),
                                   .states = states_passed_by(*run, *children)});
  }

  void add_to_map(const SearchUnit::SingleFault& fault) {
    const CrashWindow row{fault.phase, fault.operation, fault.ordinal};
    auto window = std::ranges::find_if(windows_, [&row](const CrashWindow& each) {
      return each.phase == row.phase && each.operation == row.operation &&
             each.ordinal == row.ordinal;
    });
    if (window == windows_.end()) window = windows_.insert(window, row);
    CrashWindow::Cell& cell = window->cells.at(index(fault.action));
    cell.tried = true;
    cell.unfinished |= fault.cell.unfinished;
    cell.parks |= fault.cell.parks;
    cell.violations |= fault.cell.violations;
  }

  SearchRound& round_;
  SearchResult& result_;
  const FaultPlacer placer_;
  /// Only for a search of the typical faults.
  std::optional<FaultGroups> groups_;
  const std::optional<Duration> state_horizon_;
  SearchedStates searched_;
  std::vector<Level> levels_;
  // The number of added faults in the level that is being played.
  std::uint32_t faults_ = 0;
  std::vector<CrashWindow> windows_;
};

}  // namespace

void search_exhaustively(SearchRound& round) { ExhaustiveSearch(round).run(); }

}  // namespace idemsim::harness
