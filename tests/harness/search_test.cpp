#include <set>

#include <gtest/gtest.h>

#include "base/duration.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/branching.hpp"
#include "reports/story/narrator.hpp"
#include "strategies/catalogue/program.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::search_test {
namespace {

using harness::SearchPlan;
using harness::SearchResult;

std::string words_of(std::string_view list) {
  return fmt::format("{}", fmt::join(harness::words_for(faults_named(list)), " "));
}

TEST(FaultSet, IsReadByActionAndService) {
  EXPECT_EQ(words_of("default"),
            "drop fail delay reset crash pause start stop outage lose-data:redis failover:redis "
            "rewind resend lag-replica add-partitions recreate-topic race");
  EXPECT_EQ(words_of(" Crash , outage:redis,lose_data"), "crash outage:redis lose-data:redis");
  EXPECT_EQ(
      words_of("-drop,-fail,-delay,-outage:kafka,-pause,-start,-stop,-rewind,-resend"),
      "reset crash outage:redis outage:database outage:gateway lose-data:redis failover:redis "
      "lag-replica add-partitions recreate-topic race");
  EXPECT_EQ(faults_named("failover"), faults_named("failover:redis,failover:database"));
  EXPECT_EQ(words_of("all,-default"),
            "vanish isolate slow lose-data:database lose-data:gateway restart failover:database "
            "crash-broker deploy expire-offsets replay-dead-letters");
  for (const char* wrong :
       {"", "crush", "crash:redis", "lose-data:kafka", "crash,-crash", "crash,,drop"}) {
    EXPECT_THROW(faults_named(wrong), InputError) << wrong;
  }
}

std::string lengths_of(const harness::Scenario& world, std::string_view faults,
                       std::optional<Duration> longest = {}) {
  std::vector<std::string> lengths;
  const Usage usage = harness::SimulatedExecutor().run(world).usage;
  for (const auto& fault :
       harness::alphabet_for(world, usage, faults_named(faults), longest).faults) {
    lengths.push_back(format_duration(fault.duration) + (fault.timeout_wins ? "*" : ""));
  }
  return fmt::format("{}", fmt::join(lengths, " "));
}

TEST(Alphabet, OutlastsEachLimitThatAFaultCanAffectAndTheirSum) {
  const auto world = baseline_with({"strategy=redis-setnx", "strategy.ttl=1h"});
  // Kafka's 30s, 45s, 60s and 300s, Redis's 60s and 1h, and the gateway's 80s. A star marks a
  // pause after which a timeout wins over its reply.
  EXPECT_EQ(lengths_of(world, "pause"),
            "1s 31s 46s 61s 61s* 81s 81s* 301s 301s* 1h1s 1h1s* 1h9m36s 1h9m36s*");
  EXPECT_EQ(lengths_of(world, "delay:gateway"), "1s 81s 301s 1h1s 1h6m21s");
  EXPECT_EQ(lengths_of(world, "delay:gateway", 10min), "1s 81s 301s 10m");
  EXPECT_EQ(lengths_of(world, "crash"), "10s 46s 1h1s 1h46s");
  EXPECT_EQ(lengths_of(world, "delay:database"), "");
  EXPECT_EQ(lengths_of(baseline_with({"strategy=cached-inbox"}), "delay:redis", 1s),
            "50ms 111ms 1s");
}

// The steps that could follow the script, as "crash after charge".
std::vector<std::string> next_steps(const harness::Scenario& world, std::string_view faults) {
  const auto alphabet = harness::alphabet_for(world, harness::SimulatedExecutor().run(world).usage,
                                              faults_named(faults), {});
  const harness::FaultPlacer placer(world, alphabet, 1);
  const auto run =
      harness::SimulatedExecutor().play(placer.world(), harness::options_for_branching(nullptr));
  std::vector<std::string> steps;
  const auto branches = harness::branches_of(run, placer, nullptr);
  for (const harness::Branch& branch : *branches) {
    steps.push_back(reports::summarise_step(placer.world(), placer.step_for(branch.placement)));
  }
  return steps;
}

TEST(Branching, OffersBothSidesOfEveryCall) {
  EXPECT_EQ(fmt::format("{}", fmt::join(next_steps(baseline_with({}), "drop"), ", ")),
            "drop after fetch, drop before charge, drop after charge, drop before offset-commit, "
            "drop after offset-commit");
}

TEST(Branching, OffersTheFirstTwoAndTheLastOfRepeatedAttempts) {
  const auto steps = next_steps(
      baseline_with({R"(script=[{"when": {"before": "charge"}, "times": 6, "do": "fail"}])"}),
      "drop:gateway");
  EXPECT_EQ(fmt::format("{}", fmt::join(steps, ", ")),
            "drop before charge, drop before charge number 2, drop before charge number 7, drop "
            "after charge");
}

TEST(Branching, OffersEveryErrorThatACallCanHave) {
  EXPECT_EQ(
      fmt::format("{}", fmt::join(next_steps(baseline_with({}), "fail:gateway"), ", ")),
      "fail before charge, fail with server-error before charge, fail after charge, fail with "
      "server-error after charge");
  const auto steps = next_steps(baseline_with({"strategy=inbox", "charge=database"}), "fail");
  EXPECT_EQ(std::ranges::count(steps, "fail with deadlock before db-insert"), 1);
  EXPECT_EQ(std::ranges::count(steps, "fail with deadlock after db-insert"), 0);
  EXPECT_EQ(std::ranges::count(steps, "fail with server-error before charge"), 0);
}

TEST(Exhaustive, ItsSlicesBetweenThemPlayEveryScriptOnce) {
  const auto world = baseline_with({"strategy=inbox", "charge=database"});
  const auto runs_by_faults = [&world](std::uint32_t slice, std::uint32_t slices) {
    const SearchPlan plan{.faults = faults_named("crash,drop"),
                          .max_faults = 2,
                          .longest = 10s,
                          .plain = true,
                          .slice = slice,
                          .slices = slices};
    return harness::search(world, plan, {}).runs_by_faults;
  };
  const auto whole = runs_by_faults(0, 1);
  for (const std::size_t faults : {1U, 2U}) {
    EXPECT_EQ(runs_by_faults(0, 3).at(faults) + runs_by_faults(1, 3).at(faults) +
                  runs_by_faults(2, 3).at(faults),
              whole.at(faults));
  }
}

TEST(Branching, OffersJoinsSyncsAndDeadLetters) {
  const auto steps = next_steps(
      baseline_with(
          {"client.max_attempts=1", "client.on_exhausted=dead-letter",
           R"(script=[{"when": {"before": "charge"}, "do": "fail"}, {"at": "5s", "do": "start", "consumer": "C"}])"}),
      "drop");
  for (const char* step :
       {"drop before dead-letter", "drop after join number 2 by C", "drop before sync by A"}) {
    EXPECT_EQ(std::ranges::count(steps, step), 1) << step;
  }
}

TEST(Branching, NeverStopsTheLastMember) {
  EXPECT_FALSE(next_steps(baseline_with({}), "stop").empty());
  EXPECT_TRUE(next_steps(baseline_with({"group.members=A"}), "stop").empty());
  const auto world = baseline_with({R"(script=[{"at": "1m", "do": "stop", "consumer": "A"}])"});
  for (const std::string& step : next_steps(world, "stop"))
    EXPECT_FALSE(step.starts_with("stop B")) << step;
  EXPECT_EQ(outcome_of(baseline_with({}), {faults_named("stop"), 3}), "safe");
}

TEST(Exhaustive, ReachesPointsThatOnlyAnEarlierFaultLeadsTo) {
  // The claim is released only after a failed charge, and is stuck only if the release fails too.
  const auto world = baseline_with(
      {"strategy=redis-setnx", "strategy.gateway_key=true", "gateway.stores_errors=false"});
  EXPECT_EQ(outcome_of(world, {faults_named("fail:gateway"), 2}), "safe");
  const auto layered = baseline_with({"strategy=layered-bypass", "charge=database"});
  EXPECT_EQ(outcome_of(layered, {faults_named("fail"), 1}), "safe");
  const SearchResult result = harness::search(layered, {faults_named("fail"), 2}, {});
  const auto& lost = result.coverage.simplest_failure.at(index(Violation::lost_order));
  ASSERT_TRUE(lost);
  EXPECT_EQ(lost->script.at(1).when->operation, Operation::redis_del);
}

TEST(Exhaustive, BeginsWithTheRunThatHasNoAddedFault) {
  const auto world = harness::ScenarioFile::load("crash-after-charge").read();
  const SearchResult result = harness::search(world, {faults_named("crash"), 1}, {});
  EXPECT_EQ(result.runs_by_faults.at(0), 1U);
  EXPECT_EQ(result.coverage.simplest_failure.at(0)->script.size(), world.script.size());
}

TEST(Exhaustive, PassesTheInboxWithADatabaseCharge) {
  const auto world = baseline_with({"strategy=inbox", "charge=database"});
  EXPECT_EQ(outcome_of(world, {}), "safe");
  EXPECT_EQ(outcome_of(world, {faults_named("crash,drop,fail"), 2}), "safe");
}

TEST(Exhaustive, OutlastsTheAttemptsAtARecord) {
  const auto world = baseline_with(
      {"strategy=inbox", "charge=database", "client.max_attempts=10", "client.backoff=2m"});
  EXPECT_EQ(outcome_of(world, {faults_named("outage")}), "lost-order");
}

TEST(Exhaustive, TriesTheLongestFaultThatItIsAllowed) {
  const auto world = baseline_with({"client.max_attempts=10", "strategy=gateway-key"});
  EXPECT_EQ(outcome_of(world, {faults_named("outage"), 1, {}, 5s}), "safe");
  EXPECT_EQ(outcome_of(world, {faults_named("outage"), 1, {}, 9'900ms}), "lost-order");
}

TEST(Exhaustive, KeepsACrashedConsumerDownUntilTheKeyIsForgotten) {
  EXPECT_EQ(outcome_of(baseline_with({"strategy=gateway-key", "group.members=A"}),
                       {faults_named("crash")}),
            "double-charge");
}

TEST(Exhaustive, GivesUpQuicklyOnAWorldThatIsTooLarge) {
  const SearchResult result = harness::search(baseline_with({"workload.count=11000"}), {}, {});
  EXPECT_EQ(result.end, SearchResult::End::too_many_scripts);
  EXPECT_EQ(harness::verdict_of(result, {}), Verdict::inconclusive);
}

Task<Outcome> leases_only_on_a_retry(Services& io, const Record& record) {
  const auto charged = co_await io.charge(record, record.order_id);
  if (charged) co_return Ack{};
  [[maybe_unused]] const auto noted = co_await io.redis.set("failed", "1", 17s);
  co_return charged.error();
}

TEST(Exhaustive, LearnsOfServicesAndLimitsThatOnlyFaultsBringOut) {
  harness::Scenario world = baseline_with({});
  world.strategy.program =
      std::make_shared<strategies::Program>(strategies::Program{leases_only_on_a_retry});
  const SearchResult result =
      harness::search(world, {faults_named("fail:gateway,delay:redis"), 2, {}, 20s}, {});
  EXPECT_EQ(std::ranges::count(result.alphabet.faults, 18s, &harness::Fault::duration), 1);
  EXPECT_GT(result.coverage.fired.at(result.alphabet.faults.back().kind), 0U);
}

class Pruning : public testing::TestWithParam<std::tuple<const char*, const char*, const char*>> {};

TEST_P(Pruning, FindsEveryOutcomeOfTheUnprunedSearch) {
  const auto& [strategy, charge, faults] = GetParam();
  // Alike and short, so that there are few lengths to try.
  const auto world =
      baseline_with({fmt::format("strategy={}", strategy), fmt::format("charge={}", charge),
                     "redis.timeout=6s", "database.timeout=6s", "database.pool_timeout=6s",
                     "gateway.timeout=6s", "client.backoff=4s", "consumer.session.timeout.ms=6s",
                     "consumer.request.timeout.ms=6s", "client.max_attempts=3"});
  const auto outcomes = [&world, kinds = faults_named(faults)](bool prune) {
    std::set<std::tuple<std::vector<Violation>, std::array<std::uint32_t, harness::fate_count>,
                        std::uint64_t>>
        seen;
    const auto sink = [&seen](const harness::Scenario& /*played*/, const harness::RunResult& run) {
      seen.emplace(run.violations(), run.fates, std::min<std::uint64_t>(run.charges, 3));
    };
    const SearchPlan plan{
        .faults = kinds, .max_faults = 2, .longest = 7s, .prune = prune, .plain = true};
    const std::uint64_t runs = harness::search(world, plan, {.on_run = sink}).coverage.runs;
    return std::pair(seen, runs);
  };
  const auto [pruned, fewer] = outcomes(true);
  const auto [unpruned, all] = outcomes(false);
  EXPECT_EQ(pruned, unpruned);
  EXPECT_GT(pruned.size(), 1U);
  EXPECT_LT(fewer, all);
}

INSTANTIATE_TEST_SUITE_P(
    Each, Pruning,
    testing::Values(std::tuple("redis-setnx", "gateway", "crash,fail,lose-data,resend,rewind"),
                    std::tuple("redis-bypass", "gateway", "outage:redis,resend"),
                    std::tuple("none", "gateway", "pause,start,stop,drop"),
                    std::tuple("db-unique-key", "gateway", "outage:database,crash"),
                    std::tuple("claim-and-park", "gateway", "delay,crash,stop"),
                    std::tuple("db-unique-key", "gateway", "outage:kafka,crash"),
                    std::tuple("inbox", "gateway", "pause,reset"),
                    std::tuple("outbox", "database", "crash,fail")));

TEST(Verdict, ASearchThatProvesLessThanItSetOutToIsInconclusive) {
  const auto inbox = [](std::string setting) {
    return baseline_with({"strategy=inbox", "charge=database", std::move(setting)});
  };
  const SearchPlan crashes{faults_named("crash")};
  EXPECT_EQ(outcome_of(inbox("seed=1"), crashes), "safe");
  EXPECT_EQ(outcome_of(inbox("max_events=25"), crashes), "inconclusive");
  EXPECT_EQ(
      outcome_of(inbox(R"(script=[{"when": {"after": "redis-del"}, "do": "crash"}])"), crashes),
      "inconclusive");
  EXPECT_EQ(outcome_of(inbox("seed=1"), {faults_named("outage:redis")}), "inconclusive");

  int asked = 0;
  const SearchResult cut =
      harness::search(inbox("seed=1"), crashes, {1, [&asked] { return ++asked > 10; }});
  EXPECT_EQ(harness::verdict_of(cut, crashes), Verdict::inconclusive);
  EXPECT_EQ(cut.covered, 0U);
  EXPECT_GT(cut.coverage.runs, 1U);
}

TEST(RandomSearch, OneSeedKnowsTheServicesThatOnlyAnErrorPathUses) {
  harness::Scenario world = baseline_with({});
  world.strategy.program =
      std::make_shared<strategies::Program>(strategies::Program{leases_only_on_a_retry});
  const SearchPlan plan{.faults = faults_named("outage:redis"), .seeds = 1, .longest = 20s};
  EXPECT_FALSE(harness::search(world, plan, {}).alphabet.faults.empty());
}

TEST(RandomSearch, FiresEveryKindOfFaultAndTheGroupHeals) {
  const auto world =
      baseline_with({"strategy=cached-inbox", "workload.count=20", "gateway.stores_errors=false"});
  const SearchPlan plan{.seeds = 150, .longest = 2min};
  const SearchResult result = harness::search(world, plan, {});
  EXPECT_EQ(harness::verdict_of(result, plan), Verdict::safe);
  EXPECT_EQ(result.coverage.runs, 151U);
  for (std::size_t kind = 0; kind < harness::fault_kind_count; ++kind) {
    // The recipe reads from no replica.
    const bool can_strike = harness::fault_kinds()[kind].action != harness::Action::lag_replica;
    EXPECT_EQ(result.coverage.fired.at(kind) > 0, plan.faults[kind] && can_strike)
        << harness::fault_kinds()[kind].name();
  }
}

}  // namespace
}  // namespace idemsim::test::search_test
