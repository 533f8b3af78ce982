#include "studies/service/service_search.hpp"

#include <deque>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "live/executor/case_verdict.hpp"
#include "studies/service/case_planner.hpp"
#include "studies/service/confirmer.hpp"
#include "studies/service/playable_worlds.hpp"
#include "studies/service/progress_report.hpp"
#include "studies/service/service_wording.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using harness::Action;

constexpr std::uint32_t most_searched_orders = 50'000;
// Confirmations, and the orders between cases, need room too.
constexpr std::uint32_t orders_in_reserve = 5'000;
constexpr int most_tries = 3;

FaultLengths lengths_for(const harness::Scenario& world, const live::Baseline& baseline,
                         Duration longest) {
  const Duration timeout =
      std::max({world.redis.timeout.value_or(0s), world.database.timeout.value_or(0s),
                world.gateway.timeout.value_or(0s)});
  // After the session has expired, the others need a heartbeat to hear of it, and time to work.
  const Duration takeover = baseline.session_timeout + 6s;
  std::set<Duration> pauses{std::min(takeover, longest)};
  for (const auto& [key, time_to_live] : baseline.times_to_live) {
    if (time_to_live + 6s > takeover && time_to_live < longest) pauses.insert(time_to_live + 6s);
  }
  return {.outage = std::min(std::max(timeout, world.database.pool_timeout) + 1s, longest),
          .delay = std::min(timeout + 2s, longest),
          .pauses = {pauses.begin(), pauses.end()}};
}

void add_to_bound(PlayedBound& bound, const harness::Step& step, ChargeKind charge) {
  const Service service = harness::is_about_the_call(step.action)
                              ? service_of(step.when->operation, charge)
                              : step.service;
  bound.faults |= harness::fault_kinds_where([&](harness::FaultKind kind) {
    return kind.action == step.action && kind.service.value_or(service) == service;
  });
  bound.most_at_once = 1;
  bound.longest = std::max(bound.longest, step.duration);
}

class ServiceSearch {
 public:
  ServiceSearch(const ServiceRequest& request, Journal<live::CaseSummary>* journal)
      : request_(request),
        journal_(journal),
        world_(world_of(request)),
        worlds_(playable_worlds(request.plan.service, world_.charge, request.faults)),
        session_(request.plan, world_, most_searched_orders),
        player_(session_, world_, request.longest),
        account_(session_.real().observer.calls),
        result_{.coverage = {.charge = world_.charge,
                             .was_asked_for_faults = request.max_faults != 0U}},
        confirmer_(request, world_, session_, player_, result_) {
    confirmer_.on_played = std::bind_front(&ServiceSearch::learn_from, this);
  }

  ServiceResult run() {
    live::RealWorld& real = session_.real();
    const bool has_started = real.start({Service::redis, Service::database});
    const std::optional<live::Baseline> baseline =
        has_started ? player_.play_baseline() : std::nullopt;
    if (!baseline) {
      coverage_.interrupted = true;
      coverage_.not_covered.emplace_back(
          "any fault, since the search was stopped before the first");
      coverage_.calls = account_.calls();
      return std::move(result_);
    }
    session_timeout_ = baseline->session_timeout;
    const FaultLengths lengths = lengths_for(world_, *baseline, request_.longest);
    player_.longest_fault = lengths.pauses.back();
    menu_.emplace(world_, request_.faults, lengths);
    planner_.emplace(*menu_, account_, request_.max_faults);
    plan_cases(*baseline);
    try {
      play_cases();
      look_for_late_calls();
      look_for_late_effects();
    } catch (const InputError& error) {
      if (result_.findings.empty() && suspicions_.empty()) throw;
      coverage_.not_covered.push_back(std::string("what would have followed this error: ") +
                                      error.what());
      coverage_.interrupted = true;
    }
    for (const Confirmer::Suspicion& suspicion : suspicions_) confirmer_.leave_open(suspicion);
    confirmer_.finish();
    account_for_the_calls();

    coverage_.assumptions = assumptions_of(request_, real, *baseline);
    std::ranges::copy(worlds_.left_out, std::back_inserter(coverage_.assumptions));
    if (recalled_ > 0) {
      coverage_.assumptions.push_back(fmt::format("the service has not changed since {} stored",
                                                  counted(recalled_, "case was", "cases were")));
    }
    list_what_is_not_covered();
    if (journal_ != nullptr && !coverage_.interrupted) journal_->record(key_for("finished"), {});
    session_.keeps_logs = !result_.findings.empty() || !coverage_.not_covered.empty() ||
                          std::ranges::count(coverage_.calls, AccountedCall::Status::not_covered,
                                             &AccountedCall::status) > 0;
    return std::move(result_);
  }

 private:
  struct Queued {
    live::PlannedCase planned;
    int tries = 0;
  };

  bool is_over() const {
    return coverage_.interrupted || (request_.fail_fast && !result_.findings.empty());
  }

  void plan_cases(const live::Baseline& baseline) {
    // The service may have changed since a search that finished, so its cases are not used again.
    while (journal_ != nullptr && journal_->recall(key_for("finished"))) ++search_number_;
    coverage_.cases["one-order"] = 2;
    if (request_.max_faults == 0U) return;
    if (std::ranges::none_of(baseline.points, [](const live::SeenPoint& point) {
          return live::commits_offsets(point.trigger.operation);
        }))
      coverage_.not_covered.emplace_back(
          "faults at the offset commit, since none came within 10s of an order");
    // A shard also plays whatever cases its own lead to.
    for (live::PlannedCase& planned : planner_->first_cases(baseline, worlds_.playable)) {
      const std::string name = name_of(planned);
      const bool is_own = request_.shard.owns(sim::hash_text(name));
      (is_own ? coverage_.own_cases : coverage_.cases_left_to_others).insert(name);
      if (is_own) queue_.push_back({std::move(planned)});
    }
    progress_.begin(queue_);
  }

  void enqueue(std::vector<live::PlannedCase> cases) {
    for (live::PlannedCase& planned : cases) queue_.push_back({std::move(planned)});
  }

  std::string key_for(const std::string& name) const {
    return fmt::format("{}/{}", search_number_, name);
  }
  std::string key_for(const live::PlannedCase& planned) const { return key_for(name_of(planned)); }

  std::string name_of(const live::PlannedCase& planned) const {
    const harness::Scenario scenario = player_.general_scenario(planned);
    std::string name = planned.world->name();
    for (std::size_t step = 0; step < planned.script.size(); ++step) {
      name += fmt::format("{}@{:x}", harness::write_step(scenario, planned.script[step]),
                          planned.targets[step].key);
    }
    return name;
  }

  void play_cases() {
    const auto has_work = [this] { return !queue_.empty() || !suspicions_.empty(); };
    while (session_.has_open_cases() || (has_work() && !is_over())) {
      if (!session_.has_open_cases()) {
        if (!go_on_alone()) coverage_.interrupted = true;
      } else if (const auto partition = partition_for_the_next_case()) {
        begin_the_next_case(*partition);
      } else {
        const auto can_begin = [this] { return partition_for_the_next_case().has_value(); };
        for (const live::PlayedCase& played : session_.wait(can_begin)) take(played);
      }
      progress_.report(finished_, open_.size(), queue_);
    }
  }

  // With no case open, this does the next thing. Returns false if it is interrupted.
  bool go_on_alone() {
    if (!suspicions_.empty()) {
      const Confirmer::Suspicion suspicion = std::move(suspicions_.front());
      suspicions_.pop_front();
      has_after_effects_ |= confirmer_.is_news(suspicion);
      const auto began = ProgressReport::Clock::now();
      const bool goes_on = confirmer_.look_into(suspicion);
      progress_.on_confirmed(began);
      return goes_on;
    }
    if (session_.real().orders_added() + orders_in_reserve > most_searched_orders) return false;
    const bool is_ready = std::exchange(has_after_effects_, false) ? player_.clear_after_effects()
                                                                   : session_.make_ready();
    if (is_ready) begin_the_next_case(Partition{0});
    return is_ready;
  }

  std::optional<Partition> partition_for_the_next_case() const {
    const bool may_overlap = !is_over() && suspicions_.empty() && !queue_.empty() &&
                             queue_.front().tries == 0 && !queue_.front().planned.must_be_alone();
    return may_overlap ? session_.free_partition() : std::nullopt;
  }

  void begin_the_next_case(Partition partition) {
    Queued next = std::move(queue_.front());
    queue_.pop_front();
    // A periodic job that happened to run after some fault has since been seen to run without one.
    const std::vector<live::SeenPoint>& targets = next.planned.targets;
    if (!targets.empty() && session_.real().observer.jobs.is_a_job(targets.back().place))
      return planner_->forget(targets.back());
    if (resumes(next.planned)) return;
    if (next.planned.needs_new_instances && !player_.start_afresh()) {
      coverage_.interrupted = true;
      return queue_.push_front(std::move(next));
    }
    has_after_effects_ |= next.planned.needs_new_instances;
    live::Case quick = player_.quick_case(next.planned, partition);
    quick.is_alone |= next.tries > 0;
    // The last try takes no shortcut, in case one has kept the fault from striking.
    if (next.tries == most_tries - 1) quick = player_.full_case(next.planned, request_.plan.settle);
    quick.number = next_number_++;
    open_[quick.number] = std::move(next);
    session_.begin(std::move(quick));
  }

  // Goes on from the stored result of the case, if there is one that no late effect has outdated.
  bool resumes(const live::PlannedCase& planned) {
    const auto stored = journal_ != nullptr ? journal_->recall(key_for(planned)) : std::nullopt;
    if (!stored || journal_->recall(key_for(planned) + "/late")) return false;
    if (recalled_++ == 0)
      request_.plan.say("Resuming: the cases in the store are not played again");
    live::TrafficObserver& observer = session_.real().observer;
    observer.unmatched_requests.insert(stored->unmatched_requests.begin(),
                                       stored->unmatched_requests.end());
    observer.unclear_effects.insert(stored->unclear_effects.begin(), stored->unclear_effects.end());
    observer.calls.merge(stored->calls);
    go_on_from(planned, *stored, std::nullopt);
    return true;
  }

  void take(const live::PlayedCase& played) {
    Queued done = std::move(open_.extract(played.played.number).mapped());
    const live::PlannedCase& planned = done.planned;
    live::CaseSummary summary = live::summary_of(planned, played, session_timeout_);
    if (played.state.result.ending == harness::Ending::interrupted &&
        (session_.real().is_interrupted() || summary.unjudged.empty())) {
      coverage_.interrupted = true;
      confirmer_.leave_open({planned, summary.harms});
      queue_.push_front(std::move(done));
      return;
    }
    confirmer_.played_cases.push_back({planned, summary.harms, played.first_order});
    progress_.on_played(planned);
    const auto action =
        planned.script.empty() ? std::nullopt : std::optional(planned.script.front().action);
    has_after_effects_ |= action == Action::outage;
    if (!summary.has_struck() && summary.harms.empty() && summary.unjudged.empty() &&
        ++done.tries < most_tries) {
      // A consumer that has just started may make other calls for its first order.
      has_after_effects_ |= action != Action::pause;
      // A pause that was too short would be so again.
      if (action == Action::pause) done.tries = most_tries - 1;
      queue_.push_front(std::move(done));
      return;
    }
    if (journal_ != nullptr) {
      const live::TrafficObserver& observer = session_.real().observer;
      summary.unmatched_requests = observer.unmatched_requests;
      summary.unclear_effects = observer.unclear_effects;
      summary.calls = observer.calls.all();
      journal_->record(key_for(planned), summary);
    }
    go_on_from(planned, summary, played.first_order);
  }

  void go_on_from(const live::PlannedCase& planned, const live::CaseSummary& summary,
                  std::optional<std::uint32_t> first_order) {
    ++coverage_.cases[planned.world->name()];
    ++finished_;
    if (summary.has_struck() && planned.script.size() > 1) ++coverage_.bound.cases_with_two_faults;
    learn_from(planned, summary);
    if (!summary.harms.empty()) return suspect({planned, summary.harms, first_order});
    if (!summary.unjudged.empty()) {
      if (session_.real().observer.unclear_effects.contains(summary.unjudged)) return;
      return coverage_.not_covered.push_back(
          fmt::format("{}. The fault was: {}", summary.unjudged, faults_text(world_, planned)));
    }
    if (!summary.has_struck()) {
      return coverage_.not_covered.push_back(
          fmt::format("this fault did not strike as planned, because {}: {}", summary.miss,
                      faults_text(world_, planned)));
    }
    if (summary.set_an_order_aside && planned.script.size() == 1 && planned.orders() == 1) {
      const harness::Step& step = planned.script.front();
      coverage_.parked_by.insert(fmt::format("{} {} {}", harness::name_of(step.action),
                                             harness::name_of(step.when->phase),
                                             harness::name_of(step.when->operation)));
    }
  }

  // A quick case that was only too short is harmless in full, and its calls need their faults too.
  void learn_from(const live::PlannedCase& planned, const live::CaseSummary& summary) {
    account_.on_played(summary);
    if (!summary.has_struck()) return;
    for (const harness::Step& step : planned.script) {
      if (planned.orders() == 1) add_to_bound(coverage_.bound, step, world_.charge);
    }
    if (summary.harms.empty() && summary.unjudged.empty())
      enqueue(planner_->cases_after(planned, summary));
  }

  // A case ends too soon to see a job that runs every few seconds, or a call after a long timer.
  void look_for_late_calls() {
    if (is_over() || !coverage_.was_asked_for_faults || !account_.has_an_unplanned_call()) return;
    const Duration wait =
        std::max<Duration>(session_.real().observer.jobs.longest_period(), 10s) + 1s;
    request_.plan.say(
        fmt::format("Watching an order for {}, since some calls have had no fault yet",
                    format_duration(std::chrono::ceil<std::chrono::seconds>(wait))));
    if (player_.clear_after_effects())
      enqueue(planner_->cases_for_late_calls(player_.watch_an_order(wait).points, wait));
    coverage_.interrupted = session_.real().is_interrupted();
    play_cases();
  }

  // Only news holds up the other cases.
  void suspect(Confirmer::Suspicion suspicion) {
    if (confirmer_.is_news(suspicion)) return suspicions_.push_back(std::move(suspicion));
    confirmer_.count(suspicion);
  }

  // A retry or a background job can repeat an effect long after its case seemed to be over.
  void look_for_late_effects() {
    for (Confirmer::Suspicion played : std::exchange(confirmer_.played_cases, {})) {
      const std::vector<live::Harm> seen = played.harms;
      std::set<PaymentId> orders;
      for (std::uint32_t order = 0; order < played.planned.orders(); ++order)
        orders.insert(PaymentId{*played.first_order + order});
      played.harms = repeats_of(orders);
      std::erase_if(played.harms,
                    [&seen](const live::Harm& harm) { return std::ranges::count(seen, harm) > 0; });
      if (played.harms.empty()) continue;
      if (journal_ != nullptr) journal_->record(key_for(played.planned) + "/late", {});
      played.came_late = true;
      suspect(std::move(played));
    }
    for (const live::Harm& harm : repeats_of(player_.orders_without_a_fault))
      player_.harms_between_cases.insert(harm);
    play_cases();
  }

  // After an interrupt, this goes by what has been counted so far.
  std::vector<live::Harm> repeats_of(const std::set<PaymentId>& orders) {
    live::RealWorld& real = session_.real();
    const Time limit = real.world.now() + 90s;
    const auto are_counted = [&] {
      if (real.count_effects(orders)) return true;
      if (real.world.now() < limit) return false;
      throw InputError("the effects cannot be counted, since a consumer keeps a table locked");
    };
    if (!is_over()) coverage_.interrupted = !real.wait_until(are_counted);

    std::set<live::Harm> harms;
    for (const PaymentId order : orders) {
      for (const live::WrongEffect& wrong :
           live::wrong_effects_of(real, order, /*only_missing=*/false)) {
        if (wrong.count == 0) continue;
        harms.insert(wrong.name == "charge" ? live::Harm{Violation::double_charge}
                                            : live::Harm{Violation::repeated_effect, wrong.name});
      }
    }
    return {harms.begin(), harms.end()};
  }

  // A quick case may have ended before a slow retry, so only a violation with a finding is named.
  void account_for_the_calls() {
    for (const live::CallKey key : session_.real().observer.calls.keys()) {
      if (!coverage_.was_asked_for_faults)
        account_.leave_out(key, live::Exemption::no_fault_asked_for);
    }
    coverage_.calls = account_.calls();
    for (AccountedCall& call : coverage_.calls) {
      std::erase_if(call.violations, [this](Violation violation) {
        return std::ranges::count(result_.findings, violation, &ServiceFinding::violation) == 0;
      });
    }
  }

  void list_what_is_not_covered() {
    std::vector<std::string>& gaps = coverage_.not_covered;
    if (!queue_.empty() || !suspicions_.empty() || coverage_.interrupted) {
      gaps.insert(gaps.begin(),
                  fmt::format("{}, since the search was stopped{}",
                              counted(queue_.size() + suspicions_.size(), "more case"),
                              coverage_.interrupted ? "" : " at its first finding"));
    }
    for (const live::Harm& harm : player_.harms_between_cases)
      gaps.push_back(fmt::format("why an order with no fault of its own {}", harm_text(harm)));
    const harness::FaultSet unplayed = request_.faults & ~harness::default_faults();
    if (unplayed.any()) {
      gaps.push_back(fmt::format("these faults, which only a simulated search tries: {}",
                                 fmt::join(harness::words_for(unplayed), ", ")));
    }
    for (const std::string& request : session_.real().observer.unmatched_requests)
      gaps.push_back("what follows from this request, which matched no effect or stub: " + request);
    std::ranges::copy(session_.real().observer.unclear_effects, std::back_inserter(gaps));
  }

  const ServiceRequest& request_;
  Journal<live::CaseSummary>* journal_;
  const harness::Scenario world_;
  const PlayableWorlds worlds_;
  live::Session session_;
  live::CasePlayer player_;
  CallAccount account_;
  ServiceResult result_;
  ServiceCoverage& coverage_ = result_.coverage;
  Confirmer confirmer_;
  std::optional<FaultMenu> menu_;
  std::optional<CasePlanner> planner_;
  Duration session_timeout_{};

  std::deque<Queued> queue_;
  std::map<std::size_t, Queued> open_;
  std::deque<Confirmer::Suspicion> suspicions_;
  bool has_after_effects_ = false;

  std::size_t next_number_ = 0;
  std::size_t finished_ = 0;
  std::size_t recalled_ = 0;
  /// How many searches with this store have finished before this one.
  int search_number_ = 0;
  ProgressReport progress_{request_.plan};
};

}  // namespace

ServiceResult search_service(const ServiceRequest& request, Journal<live::CaseSummary>* journal) {
  return ServiceSearch(request, journal).run();
}

}  // namespace idemsim::studies
