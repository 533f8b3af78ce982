// The search of a service, with the simulator in the place of the servers and the service.
#include <deque>
#include <functional>

#include <gmock/gmock.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "studies/service/accepted_cases.hpp"
#include "studies/service/service_search.hpp"
#include "studies/verify/service_verification.hpp"

namespace idemsim::test::simulated_service_test {
namespace {

using live::CaseSummary;
using live::PlannedCase;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SimulatedService final : public live::ServiceExecutor {
 public:
  explicit SimulatedService(harness::Scenario world) : world_(std::move(world)) {}

  /// A test may change the scenario of an attempt, as real timing would.
  std::function<void(harness::Scenario&, Attempt)> disturb = [](harness::Scenario&, Attempt) {};
  std::size_t cases_until_ctrl_c = SIZE_MAX;
  live::Platform platform = live::Platform::other;
  std::vector<live::LateRepeat> late;
  std::vector<SourceLine> unreached;
  std::map<Attempt, std::size_t> attempts;

  bool begin(const PlannedCase& planned) override {
    if (begun_.size() == 2) return false;
    begun_.push_back(play_again(planned, Attempt::quick));
    return true;
  }
  CaseSummary finish() override {
    CaseSummary oldest = std::move(begun_.front());
    begun_.pop_front();
    return oldest;
  }
  CaseSummary play_again(const PlannedCase& planned, Attempt attempt) override {
    if (is_interrupted()) return {.interrupted = true};
    if (planned.call_to_hold) throw std::runtime_error("the simulator has no stacks");
    --cases_until_ctrl_c;
    ++attempts[attempt];
    harness::Scenario scenario = planned.scenario_in(world_, Partition{0}, 1);
    disturb(scenario, attempt);
    const auto played = std::make_shared<const live::PlayedCase>(play(scenario));
    CaseSummary summary = live::summary_of(planned, *played, Duration::max());
    summary.calls = calls_.all();
    summary.played = played;
    return summary;
  }

  std::optional<live::Baseline> start() override {
    return live::Baseline{.points = watch_an_order({}),
                          .session_timeout = world_.kafka.consumer.session_timeout,
                          .platform = platform};
  }
  bool is_interrupted() const override { return cases_until_ctrl_c == 0; }
  const live::CallLog& calls() const override { return calls_; }
  const live::JobObserver& jobs() const override { return jobs_; }
  live::Unexplained unexplained() const override { return {}; }
  std::vector<SourceLine> unreached_lines() const override { return unreached; }
  void resume_from(const CaseSummary& stored) override { calls_.merge(stored.calls); }
  std::vector<live::SeenPoint> watch_an_order(Duration /*wait*/) override {
    return play(PlannedCase().scenario_in(world_, Partition{0}, 1)).points;
  }
  bool has_caught_up_with(const live::PlayedCase& /*played*/) override { return false; }
  std::vector<live::LateRepeat> late_repeats(bool /*may_wait*/) override { return late; }

 private:
  live::PlayedCase play(const harness::Scenario& scenario) {
    const harness::Playback run =
        simulator_.play(scenario, {.record_points_from = 0, .skip_repeats_with_exact_steps = 0});
    live::PlayedCase played{.played = {scenario}, .state = {run.result}};
    for (const harness::FaultPoint& point : run.points) {
      const Operation operation = point.trigger.operation;
      if (!point.trigger.order) continue;
      const std::string name(harness::name_of(operation));
      const live::CallKey key = calls_.add(service_of(operation, scenario.charge), name);
      calls_.require_a_fault(key);
      played.points.push_back({.trigger = point.trigger,
                               .place = key,
                               .call = is_handler_operation(operation) ? name : "",
                               .follows_a_fault = point.steps_fired > 0,
                               .key = key});
    }
    return played;
  }

  harness::Scenario world_;
  harness::SimulatedExecutor simulator_;
  live::CallLog calls_;
  live::JobObserver jobs_;
  std::deque<CaseSummary> begun_;
};

// As a store does, it recalls only what an earlier search has recorded.
class Store final : public Journal<CaseSummary> {
 public:
  bool is_mine(std::uint64_t /*number*/) const override { return true; }
  std::optional<CaseSummary> recall(const std::string& key) const override {
    return earlier_.contains(key) ? std::optional(earlier_.at(key)) : std::nullopt;
  }
  void record(const std::string& key, const CaseSummary& summary) override {
    (recorded_[key] = summary).played = nullptr;
  }
  void open_again() { earlier_.merge(recorded_); }

 private:
  std::map<std::string, CaseSummary> earlier_;
  std::map<std::string, CaseSummary> recorded_;
};

class ServiceInTheSimulator : public testing::Test {
 protected:
  SimulatedService& service_with(const std::string& strategy,
                                 const std::string& charge = "database") {
    request.settings = {harness::parse_override("strategy=" + strategy),
                        harness::parse_override("charge=" + charge)};
    return service.emplace(studies::world_of(request));
  }

  studies::Verification search(Store* store = nullptr) {
    found = studies::search_service(request, *service, store);
    std::vector<Violation> violations;
    violations.reserve(found.findings.size());
    for (const studies::ServiceFinding& finding : found.findings)
      violations.push_back(finding.violation);
    return studies::verification_of(
        "pay", found.coverage, violations,
        std::ranges::all_of(found.findings, &studies::ServiceFinding::is_accepted));
  }

  // The cases pass through the files that --save writes.
  void accept_the_findings() {
    std::vector<harness::ScenarioFile> saved;
    saved.reserve(found.findings.size());
    for (const studies::ServiceFinding& finding : found.findings) {
      saved.emplace_back(harness::with_its_service(finding.scenario_text, "pay.json",
                                                   finding.settle, finding.cases),
                         "known.json", harness::PlayedOn::service);
    }
    std::vector<std::string> warnings;
    std::ranges::copy(studies::cases_accepted_by(saved, warnings),
                      std::back_inserter(request.accepted));
    EXPECT_THAT(warnings, IsEmpty());
  }

  studies::ServiceRequest request{.plan = {live::service_by_contract({})}};
  std::optional<SimulatedService> service;
  studies::ServiceResult found;
};

TEST_F(ServiceInTheSimulator, ACorrectServiceIsSafe) {
  service_with("inbox");
  const studies::Verification result = search();
  EXPECT_THAT(result.not_covered, IsEmpty());
  EXPECT_EQ(result.verdict, Verdict::safe);
  EXPECT_EQ(service->attempts[Attempt::confirmation], 0U);
}

TEST_F(ServiceInTheSimulator, ARetriedDeclineIsAStallAndEachKindOfFindingIsConfirmedOnce) {
  service_with("none", "gateway");
  EXPECT_THAT(search().violations, ElementsAre(Violation::double_charge, Violation::stall));
  EXPECT_EQ(found.findings.front().world, "declined-card");
  EXPECT_EQ(service->attempts[Attempt::confirmation], found.findings.size());
}

TEST_F(ServiceInTheSimulator, AnErrorWhileAStackIsTakenCostsOnlyTheLine) {
  request.faults = harness::read_faults(harness::flag_value("fail:gateway", ""));
  request.max_faults = 1;
  service_with("redis-setnx-no-release", "gateway");
  const studies::Verification without_stacks = search();
  service_with("redis-setnx-no-release", "gateway").platform = live::Platform::jvm;
  const studies::Verification result = search();
  EXPECT_EQ(result.summary, without_stacks.summary);
  EXPECT_EQ(result.not_covered, without_stacks.not_covered);
  EXPECT_THAT(found.findings, Contains(testing::Field(&studies::ServiceFinding::summary,
                                                      HasSubstr("the simulator has no stacks"))));
}

TEST_F(ServiceInTheSimulator, AKeyThatIsWrittenFirstLosesAnOrder) {
  service_with("redis-setnx");
  const studies::Verification result = search();
  EXPECT_THAT(result.violations, Contains(Violation::lost_order));
  EXPECT_THAT(result.not_covered, Contains(HasSubstr("once no other fault loses an order")));
}

TEST_F(ServiceInTheSimulator, ALostReplyAndALongOutageCountAsOneFault) {
  request.faults = harness::read_faults(harness::flag_value("drop:gateway,outage:gateway", ""));
  request.max_faults = 1;
  service_with("gateway-key", "gateway");
  search();
  EXPECT_THAT(found.findings,
              Contains(testing::AllOf(
                  testing::Field(&studies::ServiceFinding::world, "lost-reply"),
                  testing::Field(&studies::ServiceFinding::violation, Violation::double_charge))));
}

TEST_F(ServiceInTheSimulator, ARetryThatMakesTheSameCallsGetsASecondFault) {
  request.faults = harness::read_faults(harness::flag_value("reset:database", ""));
  service_with("inbox");
  for (const char* setting : {"client.max_attempts=2", "client.on_exhausted=skip"})
    request.settings.push_back(harness::parse_override(setting));
  service.emplace(studies::world_of(request));
  EXPECT_THAT(search().violations, ElementsAre(Violation::lost_order));

  request.max_faults = 1;
  service.emplace(studies::world_of(request));
  EXPECT_THAT(search().violations, IsEmpty());
}

TEST_F(ServiceInTheSimulator, AFindingHasTheShortestOutageThatShowsIt) {
  request.faults = harness::read_faults(harness::flag_value("outage:database", ""));
  service_with("inbox");
  for (const char* setting : {"client.max_attempts=120", "client.backoff=1m",
                              "client.backoff_max=1m", "client.on_exhausted=skip"})
    request.settings.push_back(harness::parse_override(setting));
  service.emplace(studies::world_of(request));
  ASSERT_THAT(search().violations, ElementsAre(Violation::lost_order));
  EXPECT_THAT(found.findings.front().summary, HasSubstr("for 3h"));
}

TEST_F(ServiceInTheSimulator, FailFastStopsAtTheFirstFindingAndSaysSo) {
  request.fail_fast = true;
  service_with("none");
  EXPECT_THAT(search().not_covered, Contains(HasSubstr("stopped at its first finding")));
  EXPECT_EQ(found.findings.size(), 1U);
}

TEST_F(ServiceInTheSimulator, ItsOwnFindingsAreAcceptedAndDoNotEndTheSearch) {
  for (const char* strategy : {"none", "redis-setnx"}) {
    request.accepted.clear();
    request.fail_fast = false;
    service_with(strategy);
    const studies::Verification first = search();
    ASSERT_EQ(first.verdict_on_the_rest(), Verdict::violated) << strategy;
    accept_the_findings();
    request.fail_fast = true;
    service_with(strategy);
    const studies::Verification second = search();
    EXPECT_EQ(second.verdict_on_the_rest(), Verdict::safe) << strategy;
    EXPECT_THAT(second.not_covered, IsEmpty());
    EXPECT_THAT(second.summary, testing::StartsWith("ACCEPTED"));
    EXPECT_EQ(second.violations, first.violations);
    EXPECT_GT(second.runs, first.runs);
  }
}

// Each case in turn stands for a new bug, which has the harm and the kind of fault of a known one.
TEST_F(ServiceInTheSimulator, AnAcceptedFindingDoesNotHideACaseThatItDoesNotList) {
  request.faults = harness::read_faults(harness::flag_value("reset,crash,resend", ""));
  request.max_faults = 1;
  service_with("none");
  search();
  accept_the_findings();
  const std::vector<harness::FailedCase> all = request.accepted;
  ASSERT_GT(all.size(), found.findings.size());
  for (const harness::FailedCase& unknown : all) {
    request.accepted = all;
    std::erase(request.accepted, unknown);
    if (studies::is_among(request.accepted, unknown)) continue;
    service_with("none");
    EXPECT_EQ(search().verdict_on_the_rest(), Verdict::violated) << case_as_json(unknown);
  }
}

TEST(AcceptedCases, ACaseWithOneOrderAcceptsItsFaultInOtherWorldsButNotTheOtherWayRound) {
  const harness::FailedCase alone{"lost-order", "one-order", {{"fail before charge @1"}}};
  harness::FailedCase among_others = alone;
  among_others.world = "resent-event";
  EXPECT_TRUE(studies::is_among({&alone, 1}, among_others));
  EXPECT_FALSE(studies::is_among({&among_others, 1}, alone));
}

TEST_F(ServiceInTheSimulator, AnAcceptedLongOutageDoesNotAcceptAShortOne) {
  request.faults = harness::read_faults(harness::flag_value("outage:database", ""));
  const auto search_with = [this](const std::string& attempts) {
    service_with("inbox");
    for (const std::string& setting :
         {"client.max_attempts=" + attempts, std::string("client.backoff=1m"),
          std::string("client.backoff_max=1m"), std::string("client.on_exhausted=skip")})
      request.settings.push_back(harness::parse_override(setting));
    service.emplace(studies::world_of(request));
    return search().verdict_on_the_rest();
  };
  ASSERT_EQ(search_with("120"), Verdict::violated);
  accept_the_findings();
  EXPECT_EQ(search_with("120"), Verdict::safe);
  EXPECT_EQ(search_with("2"), Verdict::violated);
}

TEST_F(ServiceInTheSimulator, AFaultThatMissesIsTriedAloneAndThenInFull) {
  const auto miss_until = [](Attempt lucky) {
    return [lucky](harness::Scenario& scenario, Attempt attempt) {
      if (attempt != lucky && !scenario.script.empty() && scenario.script.front().when)
        scenario.script.front().when->nth = 1'000;
    };
  };
  service_with("inbox").disturb = miss_until(Attempt::full);
  EXPECT_EQ(search().verdict, Verdict::safe);
  EXPECT_GT(service->attempts[Attempt::alone], 0U);

  service_with("inbox").disturb = miss_until(Attempt::confirmation);
  const studies::Verification result = search();
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.not_covered, Contains(HasSubstr("did not strike as planned")));
}

TEST_F(ServiceInTheSimulator, AHarmThatOnlyQuickCasesShowIsNeitherAFindingNorSafe) {
  service_with("inbox");
  const harness::Strategy correct = studies::world_of(request).strategy;
  service_with("none").disturb = [&correct](harness::Scenario& scenario, Attempt attempt) {
    if (attempt == Attempt::confirmation) scenario.strategy = correct;
  };
  const studies::Verification result = search();
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.not_covered, Contains(HasSubstr("not confirmed when it was played in full")));
  // The resend at once is in doubt already.
  EXPECT_THAT(result.not_covered, testing::Not(Contains(HasSubstr("with a wait of 121s"))));
}

TEST_F(ServiceInTheSimulator, AQuickCaseThatEndsTooSoonIsNotListedAsAStall) {
  request.faults = harness::read_faults(harness::flag_value("drop:gateway", ""));
  service_with("gateway-key", "gateway").disturb = [](harness::Scenario& scenario,
                                                      Attempt attempt) {
    if (attempt == Attempt::quick && !scenario.script.empty())
      scenario.deadline = std::chrono::seconds(2);
  };
  ASSERT_THAT(search().violations, ElementsAre(Violation::stall));
  EXPECT_GT(service->attempts[Attempt::confirmation], found.findings.size());
  for (const studies::AccountedCall& call : found.coverage.calls)
    EXPECT_THAT(call.violations, IsEmpty()) << call.call;
}

TEST_F(ServiceInTheSimulator, ARepeatAfterItsCaseHasEndedIsConfirmedLikeAnyOther) {
  request.faults = harness::read_faults(harness::flag_value("stop", ""));
  service_with("none").late = {
      {{.world = &harness::world_named("resent-event")}, {{Violation::double_charge}}}};
  search();
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_GT(found.findings.front().settle, std::chrono::seconds(30));
}

TEST_F(ServiceInTheSimulator, ASearchThatWasInterruptedPlaysOnlyTheRestWhenItIsResumed) {
  service_with("inbox");
  const std::uint64_t all = search().runs;
  const std::size_t quick = service->attempts[Attempt::quick];

  Store store;
  service_with("inbox").cases_until_ctrl_c = 20;
  EXPECT_EQ(search(&store).verdict, Verdict::inconclusive);
  store.open_again();
  service_with("inbox");
  const studies::Verification resumed = search(&store);
  EXPECT_EQ(resumed.verdict, Verdict::safe);
  EXPECT_EQ(resumed.runs, all);
  EXPECT_EQ(service->attempts[Attempt::quick], quick - 20);
}

TEST_F(ServiceInTheSimulator, ASearchThatIsResumedCallsNoLineUnreached) {
  const SourceLine line{"Listener.java", 42};
  Store store;
  service_with("inbox").cases_until_ctrl_c = 5;
  service->unreached = {line};
  EXPECT_THAT(search(&store).unreached_lines, ElementsAre(line));
  store.open_again();
  service_with("inbox").cases_until_ctrl_c = 5;
  service->unreached = {line};
  EXPECT_THAT(search(&store).unreached_lines, IsEmpty());
}

}  // namespace
}  // namespace idemsim::test::simulated_service_test
