// The public handler interface, driven by handlers that are not built in.
#include <set>

#include <gtest/gtest.h>

#include "strategies/catalogue/program.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::handler_test {
namespace {

Played play_with(Handler handler, std::string_view members = "", Settings settings = {}) {
  harness::Scenario scenario = scenario_from(members, settings);
  scenario.strategy.program =
      std::make_shared<strategies::Program>(strategies::Program{std::move(handler)});
  return play(std::move(scenario));
}

Task<Outcome> leases(Services& io, const Record& /*record*/) {
  const std::string token = io.new_id();
  EXPECT_NE(token, io.new_id());
  const auto claimed = co_await io.redis.set_nx("lease", token, 30s);
  const auto held = co_await io.redis.get("lease");
  const auto stolen = co_await io.redis.del_if("lease", "another");
  const auto released = co_await io.redis.del_if("lease", token);
  const auto gone = co_await io.redis.get("lease");
  EXPECT_EQ(*claimed, Claim::won);
  EXPECT_EQ(*held, token);
  EXPECT_FALSE(*stolen);
  EXPECT_TRUE(*released);
  EXPECT_EQ(*gone, std::nullopt);
  co_return Ack{};
}

TEST(Handler, CanHoldALeaseByItsToken) {
  const Played run =
      play_with(leases, R"("script": [{"when": {"after": "redis-eval"}, "do": "delay", "for": "1s"},
                                                     {"when": {"after": "redis-get"}, "do": "delay", "for": "1s"}])");
  EXPECT_EQ(run.events<event::Handled>().with(HandledAs::acknowledged).count(), 1U);
  EXPECT_TRUE(run.unfired.empty());
}

Task<Outcome> swallows_errors(Services& io, const Record& record) {
  const auto begun = co_await io.db.begin();
  Transaction& transaction = **begun;
  [[maybe_unused]] const auto charged = co_await io.charge(record, transaction);
  [[maybe_unused]] const auto first = co_await transaction.insert("t", "k", Row());
  const auto committed = co_await transaction.commit();
  EXPECT_TRUE(committed);
  const auto late = co_await transaction.select("t", "k");
  EXPECT_TRUE(late.failed_with(ErrorKind::invalid_request));
  co_return Ack{};
}

TEST(Handler, TheDriverDoesNotReportASilentRollback) {
  const Played run = play_with(swallows_errors, batch_of(2), {"charge=database"});
  EXPECT_EQ(run.events<event::CallEnded>()
                .with(Operation::db_commit)
                .with(CallResult::rolled_back)
                .count(),
            1U);
  EXPECT_EQ(run.count(Fate::lost), 1U);
}

TEST(Handler, AnInjectedErrorAbortsTheTransactionAsARealOneWould) {
  const Played run =
      play_with(swallows_errors, R"("script": [{"when": {"before": "db-insert"}, "do": "fail"}])",
                {"charge=database"});
  EXPECT_EQ(run.outcome(), "lost-order");
}

Task<Outcome> forgets_to_commit(Services& io, const Record& record) {
  const auto begun = co_await io.db.begin();
  [[maybe_unused]] const auto charged = co_await io.charge(record, **begun);
  co_return Ack{};
}

TEST(Handler, AnOpenTransactionIsRolledBackAndItsConnectionReturned) {
  const Played run =
      play_with(forgets_to_commit, batch_of(3), {"charge=database", "database.pool_size=1"});
  EXPECT_EQ(
      run.events<event::CallEnded>().with(Operation::db_rollback).with(CallResult::done).count(),
      3U);
  EXPECT_EQ(run.count(Fate::lost), 3U);
}

TEST(Handler, ItsMemoryDiesWithTheProcess) {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-capturing-lambda-coroutines): the process owns it.
  const Handler remembers = [seen = std::set<std::string>()](
                                Services& io, const Record& record) mutable -> Task<Outcome> {
    if (seen.insert(record.order_id).second) [[maybe_unused]]
      const auto charged = co_await io.charge(record);
    co_return Ack{};
  };
  EXPECT_EQ(
      play_with(remembers, R"("script": [{"at": "5s", "do": "resend", "order": "1"}])").outcome(),
      "safe");
  EXPECT_EQ(play_with(remembers, R"("script": [{"at": "5s", "do": "rewind"}])").outcome(),
            "double-charge");
}

TEST(Handler, DoingNothingIsNotSafe) {
  EXPECT_EQ(play_with([](Services&, const Record&) -> Task<Outcome> { co_return Ack{}; }).outcome(),
            "lost-order");
  EXPECT_EQ(
      play_with([](Services&, const Record&) -> Task<Outcome> { co_return Park{}; }).outcome(),
      "rejected-order");
  EXPECT_EQ(play_with([](Services&, const Record&) -> Task<Outcome> {
              co_return RetryLater{1s};
            }).outcome(),
            "stall");
}

TEST(Handler, AnExceptionEndsTheRunAndIsNeverAVerdict) {
  const Handler throws = [](Services& io, const Record&) -> Task<Outcome> {
    co_await io.sleep(1s);
    throw std::runtime_error("a bug");
  };
  EXPECT_THROW(play_with(throws, "", {"group.members=A,B"}), std::runtime_error);
}

}  // namespace
}  // namespace idemsim::test::handler_test
