#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::recipes_test {
namespace {

// The calls that the handler made, with a "|" after each delivery.
std::string calls_of(std::string_view strategy, std::string_view steps = "") {
  const Played run = play(fmt::format(R"("strategy": "{}", "script": [{}])", strategy, steps));
  std::vector<std::string> calls;
  for (const Trace::Entry& entry : run.trace) {
    if (const auto* call = get_if<event::CallEnded>(&entry.event)) {
      calls.emplace_back(harness::name_of(call->operation));
    } else if (const auto* failed = get_if<event::CallFailed>(&entry.event)) {
      calls.push_back(fmt::format("{}!", harness::name_of(failed->operation)));
    } else if (holds_alternative<event::Delivered>(entry.event) && !calls.empty()) {
      calls.emplace_back("|");
    }
  }
  return fmt::format("{}", fmt::join(calls, " "));
}

std::string fail(std::string_view operation) {
  return fmt::format(R"({{"when": {{"before": "{}"}}, "do": "fail"}})", operation);
}

TEST(Recipes, MakeTheirDocumentedCallsForAnOrderAndItsDuplicate) {
  constexpr std::string_view again = R"({"at": "5s", "do": "resend", "order": "1"})";
  EXPECT_EQ(calls_of("none", again), "charge | charge");
  EXPECT_EQ(calls_of("gateway-key", again), "charge | charge");
  EXPECT_EQ(calls_of("db-unique-key", again),
            "db-insert charge db-update db-commit | db-insert! db-rollback");
  EXPECT_EQ(calls_of("db-separate-txn", again),
            "db-insert db-commit charge | db-insert! db-rollback");
  EXPECT_EQ(calls_of("redis-setnx-no-release", again), "redis-set-nx charge | redis-set-nx");
  for (const char* name : {"redis-setnx", "redis-fail-fast", "redis-bypass"}) {
    EXPECT_EQ(calls_of(name, again), "redis-set-nx charge redis-set | redis-set-nx");
  }
  for (const char* name : {"layered-fail-fast", "layered-bypass"}) {
    EXPECT_EQ(calls_of(name, again),
              "redis-set-nx db-insert charge db-update db-commit redis-set | redis-set-nx");
  }
  EXPECT_EQ(calls_of("inbox", again), "db-insert charge db-commit | db-insert db-commit");
  EXPECT_EQ(calls_of("inbox-gateway-key", again),
            "db-insert charge db-update | db-insert db-select");
}

TEST(Recipes, SetnxFreesItsClaimEvenAfterASuccessfulCharge) {
  EXPECT_EQ(calls_of("redis-setnx", fail("redis-set")),
            "redis-set-nx charge redis-set! redis-del | redis-set-nx charge redis-set");
}

TEST(Recipes, AFailedReleaseEscapesInPlaceOfTheFirstError) {
  const Played run = play(R"("script": [)" + fail("charge") + "," + fail("redis-del") + "]",
                          {"strategy=redis-setnx"});
  EXPECT_EQ(run.events<event::AttemptFailed>()
                .order("1")
                .with(Error{Service::redis, ErrorKind::unavailable})
                .count(),
            1U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(Recipes, FailFastPostponesOnlyForRedis) {
  EXPECT_EQ(play(R"("script": [)" + fail("redis-set-nx") + "]", {"strategy=redis-fail-fast"})
                .events<event::Handled>()
                .with(HandledAs::retry_later)
                .count(),
            1U);
  EXPECT_EQ(play(R"("script": [)" + fail("charge") + "]", {"strategy=redis-fail-fast"})
                .events<event::Handled>()
                .with(HandledAs::retry_later)
                .count(),
            0U);
}

TEST(Recipes, BypassStillTriesItsLaterCalls) {
  EXPECT_EQ(calls_of("redis-bypass", fail("redis-set-nx") + "," + fail("redis-set")),
            "redis-set-nx! charge redis-set!");
}

TEST(Recipes, TheLayeredOnesRollBackBeforeTheyRelease) {
  EXPECT_TRUE(calls_of("layered-bypass", fail("charge"))
                  .starts_with("redis-set-nx db-insert charge! db-rollback redis-del |"));
}

TEST(Recipes, TheKeyOptionDecidesWhatCountsAsADuplicate) {
  const auto outcome = [](std::string_view key, bool new_event) {
    return play(fmt::format(R"("strategy": {{"name": "inbox", "key": "{}"}},
        "script": [{{"at": "5s", "do": "resend", "order": "1", "new_event_id": {}}}])",
                            key, new_event))
        .outcome();
  };
  EXPECT_EQ(outcome("order-id", true), "safe");
  EXPECT_EQ(outcome("event-id", true), "double-charge");
  EXPECT_EQ(outcome("event-id", false), "safe");
  EXPECT_EQ(outcome("offset", false), "double-charge");
}

TEST(Recipes, AnOrderIdKeyDropsASecondPaymentForTheSameOrder) {
  const std::string two =
      R"("workload": {"orders": [{"id": "a", "order_id": "1"}, {"id": "b", "order_id": "1"}]})";
  EXPECT_EQ(play(two, {"strategy=inbox"}).outcome(), "lost-order");
  EXPECT_EQ(play(two, {"strategy=inbox", "strategy.key=event-id"}).outcome(), "safe");
}

TEST(Recipes, ALongerTtlOutlastsTheReplay) {
  EXPECT_EQ(play_built_in("ttl-expiry", {"strategy.ttl=26h"}).outcome(), "safe");
}

TEST(Recipes, TheInboxParksWhatIsPendingPastNinetyPercentOfTheRetention) {
  const auto back_after = [](std::string_view time) {
    return play(
        fmt::format(
            R"("script": [{{"when": {{"after": "charge"}}, "do": "crash", "restart_after": "{}"}}])",
            time),
        {"strategy=inbox-gateway-key", "gateway.key_retention=10h"});
  };
  EXPECT_EQ(back_after("8h59m").events<event::Handled>().order("1").with(HandledAs::parked).count(),
            0U);
  EXPECT_EQ(back_after("9h1m").events<event::Handled>().order("1").with(HandledAs::parked).count(),
            1U);
  EXPECT_EQ(back_after("11h").charges, 1U);
}

TEST(Recipes, TheRepairedOnesMakeTheirDocumentedCalls) {
  constexpr std::string_view again = R"({"at": "5s", "do": "resend", "order": "1"})";
  EXPECT_EQ(calls_of("cached-inbox", again),
            "redis-get db-insert charge db-update redis-set | redis-get");
  EXPECT_EQ(calls_of("redis-lease", again),
            "redis-set-nx charge redis-set | redis-set-nx redis-get");
  EXPECT_EQ(calls_of("claim-and-park", again), "db-insert charge db-update | db-insert db-select");
  EXPECT_EQ(calls_of("outbox", again),
            "db-insert db-insert db-commit db-select charge db-update | db-insert db-commit");
  EXPECT_TRUE(
      calls_of("redis-lease", fail("charge")).starts_with("redis-set-nx charge! redis-eval |"));
}

TEST(Recipes, TheCacheCostsATenthOfASecondWhileRedisHangs) {
  const Played run = play(R"("strategy": "cached-inbox",
      "script": [{"at": "0s", "do": "outage", "service": "redis", "mode": "hang", "for": "1m"}])");
  EXPECT_NEAR(run.events<event::CallFailed>()
                  .with(Operation::redis_get)
                  .key("done:1")
                  .with(ErrorKind::timeout)
                  .time(),
              1.1, 0.01);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Recipes, ALeaseKnowsItsOwnTokenAfterLettuceSendsTheClaimAgain) {
  const Played run = play(
      R"("strategy": "redis-lease", "script": [{"when": {"after": "redis-set-nx"}, "do": "drop"}])",
      {"redis.timeout=none", "strategy.lease=1h", "consumer.max.poll.interval.ms=1h"});
  EXPECT_EQ(run.events<event::CallEnded>()
                .with(Operation::redis_set_nx)
                .key("idemp:payment:1")
                .with(CallResult::existing)
                .count(),
            1U);
  EXPECT_EQ(run.events<event::Delivered>().order("1").count(), 1U);
  EXPECT_EQ(run.charges, 1U);
}

TEST(Recipes, ClaimAndParkParksWhatItCannotBeSureOf) {
  const Played run = play(R"("strategy": "claim-and-park", "script": [)" + fail("charge") + "]");
  EXPECT_EQ(run.count(Fate::parked), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Recipes, AnyOfThemCanSendAGatewayKey) {
  EXPECT_EQ(
      play_built_in("crash-after-charge", {"strategy=db-unique-key", "strategy.gateway_key=true"})
          .outcome(),
      "safe");
}

Played duplicate_under(std::string_view pitfall, std::string_view charge) {
  return play(
      R"("strategy": "db-unique-key", "script": [{"at": "5s", "do": "resend", "order": "1"}])",
      {pitfall, charge});
}

TEST(Pitfalls, RollbackOnlyThrowsOnEveryDuplicate) {
  const Played run = duplicate_under("strategy.pitfall=rollback-only", "charge=gateway");
  EXPECT_EQ(run.events<event::AttemptFailed>()
                .with(Error{Service::database, ErrorKind::unexpected_rollback})
                .count(),
            10U);
  EXPECT_EQ(run.charges, 1U);
}

TEST(Pitfalls, MergeNeverSeesADuplicate) {
  EXPECT_EQ(duplicate_under("strategy.pitfall=merge", "charge=database").charges, 2U);
}

TEST(Pitfalls, ADeferredInsertChargesOnEveryAttemptUnlessTheChargeRollsBack) {
  EXPECT_EQ(duplicate_under("strategy.pitfall=deferred-insert", "charge=gateway").charges, 11U);
  EXPECT_EQ(duplicate_under("strategy.pitfall=deferred-insert", "charge=database").charges, 1U);
}

TEST(Pitfalls, CheckThenInsertStopsALateDuplicateButNotAZombie) {
  EXPECT_EQ(duplicate_under("strategy.pitfall=check-then-insert", "charge=gateway").charges, 1U);
  EXPECT_EQ(play_built_in("zombie-consumer",
                          {"strategy=db-unique-key", "strategy.pitfall=check-then-insert"})
                .charges,
            2U);
}

}  // namespace
}  // namespace idemsim::test::recipes_test
