// A C++ application with a batch listener, an effect, a job and an invariant.
#include "idemsim/handler_set.hpp"

#include <gmock/gmock.h>

#include "idemsim/verify.hpp"

namespace idemsim::test::handler_set_test {
namespace {

using namespace std::chrono_literals;

// Adds each order to a balance, and leaves its receipt to the job.
Task<BatchOutcome> credit(Services& io, std::span<const Record> records, bool deduplicates) {
  const auto begun = co_await io.db.begin();
  if (!begun) co_return BatchOutcome{begun.error()};
  Transaction& transaction = **begun;
  for (const Record& record : records) {
    io.turn_to(record);
    const auto claim =
        co_await transaction.insert_if_absent("receipts", record.order_id, Row("status", "NEW"));
    if (!claim) co_return BatchOutcome{claim.error()};
    if (deduplicates && *claim == Claim::exists) continue;
    const auto sum = co_await transaction.add("accounts", "shop", "orders", 1);
    if (!sum) co_return BatchOutcome{sum.error()};
  }
  const auto committed = co_await transaction.commit();
  co_return BatchOutcome{committed ? Outcome(Ack{}) : Outcome(committed.error())};
}

Task<Result<>> send_receipts(Services& io) {
  const auto ids = co_await io.db.scan("receipts", Row("status", "NEW"));
  if (!ids) co_return ids.error();
  for (const std::string& id : *ids) {
    const Record record = io.order(id).value();
    const auto sent = co_await io.effect("email", record, id);
    if (!sent) co_return sent;
    const auto marked = co_await io.db.update("receipts", id, Row("status", "SENT"));
    if (!marked) co_return marked.error();
  }
  co_return Done{};
}

bool counts_each_order_once(FinalState& state, std::span<const Record> orders) {
  return state.select("accounts", "shop").value_or(Row()).get("orders") ==
         std::to_string(orders.size());
}

HandlerSetFactory wallet(bool deduplicates) {
  return [deduplicates] {
    return HandlerSet{.handle_batch =
                          [deduplicates](Services& io, std::span<const Record> records) {
                            return credit(io, records, deduplicates);
                          },
                      .jobs = {{10min, send_receipts}},
                      .invariants = {{"each order counts once", counts_each_order_once}},
                      .effects = {"email"}};
  };
}

TEST(HandlerSet, RunsInAScenario) {
  const Scenario world = Scenario::parse(R"({"charge": "none", "workload": {"count": 5},
      "script": [{"when": {"after": "db-commit"}, "do": "crash"}]})");
  EXPECT_THAT(world.with_handlers("wallet", wallet(false)).run().violations,
              testing::ElementsAre(Violation::broken_invariant));
  const Report safe = world.with_handlers("wallet", wallet(true)).run();
  EXPECT_EQ(safe.verdict, Verdict::safe) << safe.summary;
  EXPECT_EQ(safe.no_charge_due, 5U);
  EXPECT_THROW(world.with_handlers("empty", [] { return HandlerSet(); }), std::runtime_error);
}

TEST(HandlerSet, IsVerified) {
  const VerifyOptions options{
      .settings = {"charge=none"}, .faults = "resend", .longest = 10s, .find_fixes = false};
  const VerifyReport found = verify_handlers("wallet", wallet(false), options);
  ASSERT_FALSE(found.findings.empty());
  EXPECT_THAT(found.findings.front().summary, testing::HasSubstr("each order counts once"));
  EXPECT_EQ(found.findings.front().scenario.run().verdict, Verdict::violated);
  EXPECT_EQ(verify_handlers("wallet", wallet(true), options).verdict, Verdict::safe);
}

Task<Outcome> checks(Services& io, const Record& record) {
  const auto sent = co_await io.produce("checked", record);
  if (!sent) co_return sent.error();
  co_return Ack{};
}

// It drops an order whose tier has no row.
Task<Outcome> bills(Services& io, const Record& record) {
  const auto tier = co_await io.db.replica().select("tiers", record.value.fields().at(0).second);
  if (!tier) co_return tier.error();
  if (!*tier) co_return Ack{};
  const auto charged = co_await io.charge(record);
  if (!charged) co_return charged.error();
  co_return Ack{};
}

TEST(HandlerSet, HasPayloadsSeedRowsFurtherListenersAndAReplica) {
  const auto verified_with = [](const std::vector<std::string>& tiers) {
    const auto factory = [tiers] {
      return HandlerSet{.handle = checks,
                        .payload = {{"tier", tiers}},
                        .seed_rows = {{"tiers", "gold"}, {"tiers", "basic"}},
                        .listeners = {{"checked", bills}}};
    };
    return verify_handlers("billing", factory,
                           {.settings = {"charge=database"}, .max_faults = 0, .find_fixes = false});
  };
  EXPECT_EQ(verified_with({"basic", "gold"}).verdict, Verdict::safe);
  const VerifyReport found = verified_with({"basic", "gold", "trial"});
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings.front().violation, Violation::lost_order);
}

}  // namespace
}  // namespace idemsim::test::handler_set_test
