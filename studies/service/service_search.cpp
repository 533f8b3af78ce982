#include "studies/service/service_search.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/alphabet.hpp"
#include "live/executor/real_service_executor.hpp"
#include "studies/service/case_planner.hpp"
#include "studies/service/confirmer.hpp"
#include "studies/service/coverage_notes.hpp"
#include "studies/service/explainer.hpp"
#include "studies/service/playable_worlds.hpp"
#include "studies/service/progress_report.hpp"
#include "studies/service/service_wording.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using live::CaseSummary;
using live::PlannedCase;

class ServiceSearch final : public Planner<PlannedCase, CaseSummary> {
 public:
  ServiceSearch(const ServiceRequest& request, const harness::Scenario& world,
                const live::Baseline& baseline, live::ServiceExecutor& executor,
                Journal<CaseSummary>* journal, ServiceResult& result)
      : request_(request),
        world_(world),
        baseline_(baseline),
        executor_(executor),
        journal_(journal),
        result_(result),
        confirmer_(request, world, result) {}

  void run() {
    plan_the_first_cases();
    try {
      driver_.run();
      look_for_late_calls();
      look_for_late_repeats();
    } catch (const InputError& error) {
      if (result_.findings.empty()) throw;
      coverage_.not_covered.push_back(std::string("what would have followed this error: ") +
                                      error.what());
      coverage_.interrupted = true;
    }
    finish_the_result();
    Explainer explainer(request_, baseline_.platform, executor_, coverage_.interrupted);
    for (ServiceFinding& finding : result_.findings) {
      if (!finding.is_accepted) explainer.explain(finding);
    }
    // The store does not say which lines its cases ran.
    if (recalled_ == 0) coverage_.unreached_lines = executor_.unreached_lines();
    if (journal_ != nullptr && !coverage_.interrupted) journal_->record(key_for("finished"), {});
  }

  std::optional<PlannedCase> next() override {
    while (!queue_.empty() && !is_over()) {
      const auto first = std::ranges::min_element(
          queue_, {}, [this](const PlannedCase& each) { return turn_of(each); });
      // A case that is under way may yet lead to one whose turn is earlier.
      if (turn_of(*first) != Turn() && under_way_ > 0) break;
      PlannedCase planned = std::move(*first);
      queue_.erase(first);
      if (is_aimed_at_a_job(planned)) {
        case_planner_.forget(planned.targets.back());
        continue;
      }
      // These cases are costly, and would show another way to lose an order.
      if (planned.steps_for_retries > 0 && has_failed_with(Violation::lost_order)) {
        has_left_out_retries_ = true;
        continue;
      }
      ++under_way_;
      return planned;
    }
    return std::nullopt;
  }

  // A late repeat has outdated what is stored under a key that is marked with "/late".
  std::string key_of(const PlannedCase& planned) const override {
    std::string key = key_for(name_of(planned));
    while (journal_->recall(key + "/late")) key += "/again";
    return key;
  }

  // The last try has fine steps, in case a long one has kept the fault from striking.
  std::optional<Attempt> retry_after(const PlannedCase& planned, const CaseSummary& summary,
                                     Attempt last) override {
    if (last == Attempt::full || !has_only_missed(summary) || is_aimed_at_a_job(planned))
      return std::nullopt;
    return last == Attempt::alone ? Attempt::full : Attempt::alone;
  }

  bool is_finished(const PlannedCase& planned, const CaseSummary& summary) const override {
    return !summary.interrupted && (!has_only_missed(summary) || !is_aimed_at_a_job(planned));
  }

  bool wants_confirmation(const PlannedCase& planned, const CaseSummary& summary) override {
    if (is_over() || summary.interrupted || !confirmer_.is_in_doubt(planned, summary)) return false;
    request_.plan.say("Playing this again, alone and in fine steps: " +
                      faults_text(world_, planned));
    progress_.before_a_confirmation();
    return true;
  }

  // A quick case that was only too short is harmless in full, and its calls need their faults too.
  // One whose harm stays in doubt leads to no longer faults, each of which would need confirmations
  // of its own.
  void on_confirmation(const PlannedCase& planned, CaseSummary& quick, CaseSummary full) override {
    progress_.after_a_confirmation();
    if (full.played) {
      confirmer_.on_confirmation(planned, quick, full,
                                 quick.played && executor_.has_caught_up_with(*quick.played));
    }
    coverage_.interrupted = !full.played || executor_.is_interrupted();
    if (coverage_.interrupted) return;
    account_.on_played(full);
    if (!confirmer_.has_an_open_harm(planned, quick)) learn_from(planned, full);
  }

  // After an interrupt the cases that are under way are still taken, for the harms that they show.
  bool on_outcome(const PlannedCase& planned, CaseSummary summary) override {
    coverage_.interrupted |= summary.interrupted;
    confirmer_.close(planned, summary, is_over());
    if (summary.interrupted) return true;
    --under_way_;
    if (!is_finished(planned, summary)) {
      case_planner_.forget(planned.targets.back());
      return true;
    }
    if (summary.played) {
      progress_.on_played(planned);
    } else {
      if (recalled_++ == 0)
        request_.plan.say("Resuming: the cases in the store are not played again");
      executor_.resume_from(summary);
    }
    note_case(world_, planned, summary, coverage_);
    // A quick case does not wait for a long timeout, so only a confirmation can show a stall.
    CaseSummary certain = summary;
    std::erase_if(certain.harms,
                  [](const live::Harm& harm) { return harm.violation == Violation::stall; });
    account_.on_played(certain);
    learn_from(planned, summary);
    progress_.report(++finished_, under_way_, queue_);
    return !has_found_enough();
  }

 private:
  struct Turn {
    bool uses_up_the_retries = false;
    bool has_a_longest_outage = false;

    friend auto operator<=>(const Turn&, const Turn&) = default;
  };

  // Most outages go from the shortest length straight to the longest. They wait for those that get
  // every length, so that a finding has the shortest outage that shows it.
  Turn turn_of(const PlannedCase& planned) const {
    const auto is_a_longest_outage = [this](const harness::Step& step) {
      return step.action == harness::Action::outage && step.duration == longest_;
    };
    return {.uses_up_the_retries = planned.steps_for_retries > 0,
            .has_a_longest_outage = std::ranges::any_of(planned.script, is_a_longest_outage)};
  }

  bool can_leap() const { return !baseline_.longest_fault; }
  bool has_found_enough() const {
    return request_.fail_fast &&
           !std::ranges::all_of(result_.findings, &ServiceFinding::is_accepted);
  }
  bool has_failed_with(Violation violation) const {
    return std::ranges::any_of(result_.findings, [violation](const ServiceFinding& finding) {
      return finding.violation == violation && !finding.is_accepted;
    });
  }
  bool has_found(Violation violation) const {
    return std::ranges::count(result_.findings, violation, &ServiceFinding::violation) > 0;
  }
  bool is_over() const { return coverage_.interrupted || has_found_enough(); }

  static bool has_only_missed(const CaseSummary& summary) {
    return !summary.has_struck() && summary.is_harmless() && !summary.interrupted;
  }

  // A periodic job that happened to run after some fault has since been seen to run without one.
  bool is_aimed_at_a_job(const PlannedCase& planned) const {
    return !planned.targets.empty() && executor_.jobs().is_a_job(planned.targets.back().place);
  }

  std::string key_for(const std::string& name) const {
    return fmt::format("{}/{}", search_number_, name);
  }

  std::string name_of(const PlannedCase& planned) const {
    const harness::Scenario scenario = planned.scenario_in(world_, Partition{0}, 1);
    std::string name = planned.world->name();
    for (std::size_t step = 0; step < planned.script.size(); ++step) {
      name += fmt::format("{}@{:x}", harness::write_step(scenario, planned.script[step]),
                          planned.targets[step].key);
    }
    return planned.steps_for_retries > 0 ? name + " in steps" : name;
  }

  void plan_the_first_cases() {
    // The service may have changed since a search that finished, so its cases are not used again.
    while (journal_ != nullptr && journal_->recall(key_for("finished"))) ++search_number_;
    coverage_.cases[PlannedCase().world->name()] = 2;
    if (!coverage_.was_asked_for_faults) return;
    const auto is_a_commit = [](const live::SeenPoint& point) {
      return live::commits_offsets(point.trigger.operation);
    };
    if (std::ranges::none_of(baseline_.points, is_a_commit))
      coverage_.not_covered.emplace_back(
          "faults at the offset commit, since none came within 10s of an order");
    // Shards may see the calls in different orders, so they share the cases out by name. A shard
    // also plays whatever cases its own lead to.
    for (PlannedCase& planned : case_planner_.first_cases(baseline_, worlds_.playable)) {
      const std::string name = name_of(planned);
      const bool is_own = request_.shard.owns(sim::hash_text(name));
      (is_own ? coverage_.own_cases : coverage_.cases_left_to_others).insert(name);
      if (is_own) queue_.push_back(std::move(planned));
    }
    progress_.begin(queue_);
  }

  void enqueue(const std::vector<PlannedCase>& cases) {
    queue_.insert(queue_.end(), cases.begin(), cases.end());
  }

  // Another bug may lie behind an accepted harm. After a stall, a further fault would show nothing.
  bool may_go_on_from(const PlannedCase& planned, const CaseSummary& summary) const {
    return summary.unjudged.empty() &&
           std::ranges::all_of(summary.harms, [&](const live::Harm& harm) {
             return harm.violation != Violation::stall && confirmer_.is_accepted(planned, harm);
           });
  }

  void learn_from(const PlannedCase& planned, const CaseSummary& summary) {
    if (!summary.has_struck()) return;
    add_to_the_bound(planned, coverage_);
    if (may_go_on_from(planned, summary)) enqueue(case_planner_.cases_after(planned, summary));
  }

  // A case ends too soon to see a job that runs every few seconds, or a call after a long timer.
  void look_for_late_calls() {
    if (is_over() || !coverage_.was_asked_for_faults || !account_.has_an_unplanned_call()) return;
    const Duration wait =
        can_leap() ? 25h : std::max<Duration>(executor_.jobs().longest_period(), 10s) + 1s;
    request_.plan.say(
        fmt::format("Watching an order for {}, since some calls have had no fault yet",
                    format_duration(std::chrono::ceil<std::chrono::seconds>(wait))));
    enqueue(case_planner_.cases_for_late_calls(executor_.watch_an_order(wait), wait));
    coverage_.interrupted = executor_.is_interrupted();
    driver_.run();
  }

  void look_for_late_repeats() {
    const bool may_wait = !is_over();
    std::vector<live::LateRepeat> repeats = executor_.late_repeats(may_wait);
    coverage_.interrupted |= may_wait && executor_.is_interrupted();
    for (auto& [planned, harms] : repeats) {
      if (journal_ != nullptr) journal_->record(key_of(planned) + "/late", {});
      planned.extra_settle = can_leap() ? 25h : 30s;
      CaseSummary late{.harms = std::move(harms)};
      driver_.confirm(planned, late);
      confirmer_.close(planned, late, is_over());
    }
    driver_.run();
  }

  void finish_the_result() {
    confirmer_.finish();
    for (const live::CallKey key : executor_.calls().keys()) {
      if (!coverage_.was_asked_for_faults)
        account_.leave_out(key, live::Exemption::no_fault_asked_for);
    }
    coverage_.calls = account_.calls();
    // A quick case may have ended before a slow retry, so only a violation with a finding is named.
    for (AccountedCall& call : coverage_.calls) {
      std::erase_if(call.violations, [this](Violation violation) { return !has_found(violation); });
    }
    coverage_.assumptions = assumptions_of(world_, baseline_, lengths_);
    if (coverage_.was_asked_for_faults)
      note_gaps_of_the_clock(baseline_, longest_, longest_asked_for_, coverage_);
    if (has_left_out_retries_)
      coverage_.not_covered.emplace_back(
          "outages that use up a large number of attempts, which are played once no other fault "
          "loses an order");
    std::ranges::copy(worlds_.left_out, std::back_inserter(coverage_.assumptions));
    if (recalled_ > 0) {
      coverage_.assumptions.push_back(fmt::format("the service has not changed since {} stored",
                                                  counted(recalled_, "case was", "cases were")));
    }
    live::Unexplained unexplained = executor_.unexplained();
    unexplained.harms.merge(confirmer_.harms_without_a_fault);
    note_other_gaps(request_, queue_.size() + under_way_, unexplained, coverage_);
  }

  const ServiceRequest& request_;
  const harness::Scenario& world_;
  const live::Baseline& baseline_;
  live::ServiceExecutor& executor_;
  Journal<CaseSummary>* journal_;
  ServiceResult& result_;
  ServiceCoverage& coverage_ = result_.coverage;

  const PlayableWorlds worlds_ =
      playable_worlds(request_.plan.service, world_.charge, request_.faults, can_leap());
  const Duration longest_asked_for_ =
      request_.longest.value_or(harness::longest_default_fault(world_));
  /// A user who asks for faults of some minutes gets them in real time too.
  const Duration longest_ =
      longest_asked_for_ <= 15min
          ? longest_asked_for_
          : std::min(longest_asked_for_, baseline_.longest_fault.value_or(Duration::max()));
  const FaultLengths lengths_ = lengths_for(world_, baseline_, longest_);
  const FaultMenu menu_{world_, request_.faults, lengths_};
  CallAccount account_{executor_.calls()};
  CasePlanner case_planner_{menu_, account_, request_.max_faults};
  Confirmer confirmer_;
  ProgressReport progress_{request_.plan};
  Driver<PlannedCase, CaseSummary> driver_{*this, executor_, journal_};

  std::deque<PlannedCase> queue_;
  std::size_t under_way_ = 0;
  std::size_t finished_ = 0;
  std::size_t recalled_ = 0;
  bool has_left_out_retries_ = false;
  /// How many searches with this store have finished before this one.
  int search_number_ = 0;
};

}  // namespace

ServiceResult search_service(const ServiceRequest& request, live::ServiceExecutor& executor,
                             Journal<CaseSummary>* journal) {
  const harness::Scenario world = world_of(request);
  ServiceResult result{
      .coverage = {.charge = world.charge, .was_asked_for_faults = request.max_faults != 0U}};
  if (const std::optional<live::Baseline> baseline = executor.start()) {
    ServiceSearch(request, world, *baseline, executor, journal, result).run();
    return result;
  }
  result.coverage.interrupted = true;
  result.coverage.not_covered.emplace_back(
      "any fault, since the search was stopped before the first");
  result.coverage.calls = CallAccount(executor.calls()).calls();
  return result;
}

ServiceResult search_service(const ServiceRequest& request, Journal<CaseSummary>* journal) {
  const harness::Scenario world = world_of(request);
  live::RealServiceExecutor executor(request.plan, world);
  ServiceResult result = search_service(request, executor, journal);
  const ServiceCoverage& coverage = result.coverage;
  const bool has_a_gap = !coverage.not_covered.empty() ||
                         std::ranges::count(coverage.calls, AccountedCall::Status::not_covered,
                                            &AccountedCall::status) > 0;
  const bool has_begun = !coverage.cases.empty();
  if (has_begun && (has_a_gap || !result.findings.empty())) executor.keep_the_logs();
  return result;
}

}  // namespace idemsim::studies
