#include "studies/verify/edit_search.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {
namespace {

constexpr std::size_t most_edits = 4;
constexpr std::size_t most_changed_lines = 16;
// How many of the handlers that still fail get a further edit.
constexpr std::size_t handlers_kept = 6;
// Many edits are one idea in several forms, which must not crowd out the other ideas.
constexpr std::ptrdiff_t kept_with_the_same_failures = 2;

struct Candidate {
  EditedHandler edited;
  std::vector<const FailingRun*> remaining;
  std::size_t runs_with_an_unfired_fault = 0;
};

class EditSearch {
 public:
  EditSearch(EditTester& tester, std::span<const FailingRun> failures,
             const std::set<int>& guilty_lines, const std::set<std::string>& rejected)
      : tester_(tester), failures_(failures), guilty_lines_(guilty_lines), rejected_(rejected) {}

  std::optional<EditedHandler> run() {
    std::vector<Candidate> kept{
        assess({EditedSource(tester_.original().program->source), tester_.original()})};
    for (std::size_t edits = 0; edits < most_edits && !kept.empty(); ++edits) {
      std::vector<Candidate> next;
      for (const Candidate& candidate : kept) {
        if (!candidate.remaining.empty()) edit_further(candidate, next);
      }
      std::ranges::stable_sort(next, {}, [](const Candidate& each) {
        return std::tuple(each.remaining.size(), each.runs_with_an_unfired_fault);
      });
      if (!next.empty() && next.front().remaining.empty()) return std::move(next.front().edited);
      kept.clear();
      for (Candidate& candidate : next) {
        if (kept.size() < handlers_kept &&
            std::ranges::count(kept, candidate.remaining, &Candidate::remaining) <
                kept_with_the_same_failures)
          kept.push_back(std::move(candidate));
      }
    }
    return std::nullopt;
  }

 private:
  Candidate assess(EditedHandler edited) {
    Candidate candidate{std::move(edited)};
    for (const FailingRun& failing : failures_) {
      const EditTester::Outcome outcome = tester_.play(failing, candidate.edited.handler);
      if (outcome == EditTester::Outcome::remains) candidate.remaining.push_back(&failing);
      if (outcome == EditTester::Outcome::fault_unfired) ++candidate.runs_with_an_unfired_fault;
    }
    return candidate;
  }

  void edit_further(const Candidate& from, std::vector<Candidate>& found) {
    const FailingRun& failing = *from.remaining.front();
    std::vector<Edit> edits = tester_.edits_within(failing, from.edited.handler);
    std::ranges::stable_sort(edits, {}, [this](const Edit& edit) {
      return std::pair(edit.only_works_around(), !guilty_lines_.contains(edit.line));
    });
    for (const Edit& edit : edits) {
      if (!tester_.has_budget_left()) return;
      EditedSource source = from.edited.source.with(edit.replacements);
      if (source.changed_lines() > most_changed_lines || !seen_.insert(source.text()).second)
        continue;
      const std::optional<harness::Strategy> handler = tester_.compile(source.text());
      if (!handler || tester_.play(failing, *handler) == EditTester::Outcome::remains ||
          !tester_.keeps_its_writes(failing, *handler))
        continue;
      found.push_back(assess({std::move(source), *handler, from.edited.advice}));
      Candidate& latest = found.back();
      latest.edited.advice.push_back(edit.advice);
      if (!latest.remaining.empty()) continue;
      // A rejected source with a known failure may still be the start of a longer fix.
      if (rejected_.contains(latest.edited.source.text())) {
        found.pop_back();
      } else if (latest.runs_with_an_unfired_fault == 0) {
        return;
      }
    }
  }

  EditTester& tester_;
  std::span<const FailingRun> failures_;
  const std::set<int>& guilty_lines_;
  const std::set<std::string>& rejected_;
  std::set<std::string> seen_;
};

}  // namespace

std::optional<EditedHandler> search_for_edits(EditTester& tester,
                                              std::span<const FailingRun> failures,
                                              const std::set<int>& guilty_lines,
                                              const std::set<std::string>& rejected) {
  return EditSearch(tester, failures, guilty_lines, rejected).run();
}

}  // namespace idemsim::studies
