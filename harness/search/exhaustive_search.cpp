// Runs every script of one added fault, then of two, and so on. A script's children add one fault
// at a point that its own run reached, so points that only earlier faults lead to are found too.
#include <algorithm>

#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/branching.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {
namespace {

// About 100 bytes each.
constexpr std::size_t most_parents = 10'000'000;

struct Node {
  Placement placement;
  /// A place in the level above.
  std::size_t parent = 0;
  std::uint64_t children = 0;
  /// Of all the nodes before it in its level.
  std::uint64_t pieces_before = 0;
};
using Level = std::vector<Node>;

struct Piece : SearchUnit {
  Level nodes;
  bool too_many_children = false;
};

class Exhaustive {
 public:
  explicit Exhaustive(SearchRound& round)
      : round_(round),
        result_(round.result),
        placer_(round.world, result_.alphabet, round.plan.max_faults) {}

  void run() {
    for (; faults_ <= round_.plan.max_faults; ++faults_) {
      if (!play_level()) return;
      result_.covered = faults_;
      if (faults_ == 1) result_.windows = std::move(windows_);
    }
  }

 private:
  // A piece replays its parent's run to learn the children, so it should not be too small. But the
  // single faults have one parent, and must be shared out.
  std::uint64_t size_of_piece(const Node& parent) const {
    return faults_ == 1 ? std::clamp<std::uint64_t>(parent.children / 128, 8, 256) : 64;
  }

  bool play_level() {
    std::uint64_t pieces = faults_ == 0 ? 1 : 0;
    Progress progress{faults_, 0, pieces};
    if (faults_ > 0) {
      for (Node& node : levels_.back()) {
        node.pieces_before = pieces;
        pieces += (node.children + size_of_piece(node) - 1) / size_of_piece(node);
        progress.total += node.children;
      }
    }

    Level next;
    bool whole = true;
    bool overflow = false;
    result_.runs_by_faults.push_back(0);
    round_.share_out(
        pieces, faults_ > 0 && faults_ == round_.plan.max_faults,
        [this](SimulatedExecutor& executor, std::uint64_t piece) {
          return play_piece(executor, piece);
        },
        [&](Piece piece) {
          result_.runs_by_faults.back() = progress.done += piece.coverage.runs;
          overflow = overflow || piece.too_many_children || next.size() > most_parents;
          if (!overflow) std::ranges::move(piece.nodes, std::back_inserter(next));
          for (const SearchUnit::Mark& each : piece.marks) mark(each);
          if (piece.interrupted) result_.end = SearchResult::End::interrupted;
          return whole = round_.take(piece.coverage, progress);
        });
    if (whole && overflow) {
      result_.covered = faults_;
      result_.end = SearchResult::End::too_many_scripts;
      return false;
    }
    levels_.push_back(std::move(next));
    return whole && result_.end != SearchResult::End::one_shard;
  }

  // The children that are run. Every single fault is, since the crash-window map shows them all.
  std::optional<std::vector<Branch>> children_of(const Branching& branching,
                                                 std::uint32_t faults) const {
    auto branches = branching.branches();
    if (branches && round_.plan.prune && faults > 1) {
      std::erase_if(*branches, [](const Branch& branch) { return branch.redundant; });
    }
    return branches;
  }

  static Lookout lookout_for(Branching& branching) {
    return [&branching](const FaultPoint& point) { branching.look(point); };
  }

  Piece play_piece(SimulatedExecutor& executor, std::uint64_t number) const {
    Piece piece;
    Scenario scenario = placer_.world();
    std::vector<std::size_t> kinds;
    const auto add = [&](const Placement& placement) {
      scenario.script.push_back(placer_.step_for(placement));
      kinds.push_back(result_.alphabet.faults[placement.fault].kind);
    };
    const auto play = [&](const Branch* branch, std::size_t parent) {
      const Placement* last = branch != nullptr ? &branch->placement : nullptr;
      const bool expands = faults_ < round_.plan.max_faults &&
                           (branch == nullptr || !branch->redundant || !round_.plan.prune);
      Branching branching(placer_, last);
      const auto run = round_.play(executor, scenario, kinds,
                                   expands ? lookout_for(branching) : nullptr, piece.coverage);
      piece.interrupted = !run;
      if (!run) return;
      const auto children = children_of(branching, faults_ + 1);
      piece.too_many_children = piece.too_many_children || !children;
      if (children && !children->empty()) {
        piece.nodes.push_back({last != nullptr ? *last : Placement(), parent, children->size()});
      }
      if (faults_ == 1) piece.marks.push_back(mark_for(*last, *run));
    };
    if (faults_ == 0) {
      play(nullptr, 0);
      return piece;
    }

    const Level& above = levels_.back();
    const auto parent = std::ranges::upper_bound(above, number, {}, &Node::pieces_before) - 1;
    std::vector<const Placement*> path(faults_ - 1);
    const Node* node = &*parent;
    for (std::size_t level = path.size(); level > 0; --level) {
      path[level - 1] = &node->placement;
      node = &levels_[level - 1][node->parent];
    }
    for (const Placement* placement : path) add(*placement);

    Branching branching(placer_, path.empty() ? nullptr : path.back());
    const RunOptions replay{.lookout = lookout_for(branching),
                            .interrupted = round_.control.interrupted};
    piece.interrupted = executor.run(scenario, replay).ending == Ending::interrupted;
    const std::vector<Branch> children = *children_of(branching, faults_);
    const std::uint64_t first = (number - parent->pieces_before) * size_of_piece(*parent);
    const std::uint64_t end = std::min(first + size_of_piece(*parent), parent->children);
    for (std::uint64_t child = first; child < end && !piece.interrupted; ++child) {
      add(children.at(child).placement);
      play(&children[child], static_cast<std::size_t>(parent - above.begin()));
      scenario.script.pop_back();
      kinds.pop_back();
    }
    return piece;
  }

  SearchUnit::Mark mark_for(const Placement& placement, const RunResult& run) const {
    CrashWindow::Cell cell{true, run.ending == Ending::budget};
    for (const Finding& finding : run.findings) cell.violations.set(index(finding.violation));
    return {placement.trigger.phase, placement.trigger.operation, placement.ordinal,
            result_.alphabet.faults[placement.fault].action(), cell};
  }

  void mark(const SearchUnit::Mark& seen) {
    const CrashWindow row{seen.phase, seen.operation, seen.ordinal};
    auto window = std::ranges::find_if(windows_, [&row](const CrashWindow& each) {
      return each.phase == row.phase && each.operation == row.operation &&
             each.ordinal == row.ordinal;
    });
    if (window == windows_.end()) window = windows_.insert(window, row);
    CrashWindow::Cell& cell = window->cells.at(index(seen.action));
    cell = {true, cell.unfinished || seen.cell.unfinished, cell.violations | seen.cell.violations};
  }

  SearchRound& round_;
  SearchResult& result_;
  const FaultPlacer placer_;
  /// The scripts that have children, by their number of faults.
  std::vector<Level> levels_;
  std::uint32_t faults_ = 0;
  std::vector<CrashWindow> windows_;
};

}  // namespace

void search_exhaustively(SearchRound& round) { Exhaustive(round).run(); }

}  // namespace idemsim::harness
