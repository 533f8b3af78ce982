// Handlers with one subtle bug each. Search must catch the bug, and pass the same handler without
// it under the same flags. These tests are also linked with broken checks, and must then fail.
#include <set>

#include <gtest/gtest.h>

#include "strategies/catalogue/program.hpp"
#include "strategies/recipes/recipes.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::broken_strategies_test {
namespace {

using strategies::ack_or_error;

enum class Bug : std::uint8_t {
  none,
  checks_then_inserts,
  commits_the_key_first,
  swallows_every_error,
  reads_a_lock_timeout_as_a_duplicate,
  reads_any_insert_error_as_a_duplicate,
  charges_outside_the_transaction,
  ignores_a_failed_commit,
  commits_after_a_failed_charge,
  ignores_the_conflict,
  keys_by_offset,
  keys_by_event,
  remembers_in_memory,
  caches_before_the_commit,
  reads_a_redis_error_as_a_hit,
  makes_a_new_key_per_attempt,
  reads_a_timeout_as_success,
  retries_without_the_key,
  reads_pending_as_done,
  trusts_the_key_for_ever,
  acknowledges_under_anothers_lease,
  leases_for_ever,
  parks_everything,
};

Task<Outcome> inbox(Services& io, const Record& record, Bug bug) {
  std::string key = bug == Bug::keys_by_event ? record.event_id : record.order_id;
  if (bug == Bug::keys_by_offset) key = std::to_string(index(record.offset));
  const TransactionLimits limits{5s, 60s};
  const auto begun = co_await io.db.begin(limits);
  if (!begun) co_return begun.error();
  Transaction& transaction = **begun;

  Statements& keys =
      bug == Bug::commits_the_key_first ? static_cast<Statements&>(io.db) : transaction;
  const auto claimed = co_await keys.insert_if_absent("inbox", key, Row());
  if (claimed.failed_with(ErrorKind::lock_timeout) &&
      bug == Bug::reads_a_lock_timeout_as_a_duplicate) {
    co_return Ack{};
  }
  if (!claimed && bug == Bug::reads_any_insert_error_as_a_duplicate) co_return Ack{};
  if (!claimed) co_return claimed.error();

  if (*claimed == Claim::won || bug == Bug::ignores_the_conflict) {
    Transaction* within = bug == Bug::charges_outside_the_transaction ? nullptr : &transaction;
    const auto charged = co_await io.charge(record, "", within);
    if (!charged && bug != Bug::commits_after_a_failed_charge) co_return charged.error();
  }
  const auto committed = co_await transaction.commit();
  if (bug == Bug::ignores_a_failed_commit) co_return Ack{};
  co_return ack_or_error(committed);
}

Task<Outcome> check_then_insert(Services& io, const Record& record) {
  const auto found = co_await io.db.select("inbox", record.order_id);
  if (!found) co_return found.error();
  if (*found) co_return Ack{};
  const auto begun = co_await io.db.begin();
  if (!begun) co_return begun.error();
  const auto charged = co_await io.charge(record, **begun);
  if (!charged) co_return charged.error();
  const auto claimed = co_await (*begun)->insert_if_absent("inbox", record.order_id, Row());
  if (!claimed) co_return claimed.error();
  co_return ack_or_error(co_await (*begun)->commit());
}

Task<Outcome> cached(Services& io, const Record& record, Bug bug) {
  const auto hit = co_await io.redis.get(record.order_id);
  if (hit ? hit->has_value() : bug == Bug::reads_a_redis_error_as_a_hit) co_return Ack{};
  Outcome outcome = Ack{};
  if (bug != Bug::caches_before_the_commit) outcome = co_await inbox(io, record, Bug::none);
  if (!std::holds_alternative<Ack>(outcome)) co_return outcome;
  [[maybe_unused]] const auto remembered = co_await io.redis.set(record.order_id, "1", 24h);
  if (bug == Bug::caches_before_the_commit) outcome = co_await inbox(io, record, Bug::none);
  co_return outcome;
}

Task<Outcome> keyed(Services& io, const Record& record, Bug bug) {
  const auto claimed = co_await io.db.insert_if_absent("inbox", record.order_id,
                                                       strategies::pending_since(io.now()));
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::exists) {
    const auto found = co_await io.db.select("inbox", record.order_id);
    if (!found) co_return found.error();
    if ((*found)->get("status") == "DONE" || bug == Bug::reads_pending_as_done) co_return Ack{};
    if (io.has_passed(strategies::start_of(**found) + 9min) && bug != Bug::trusts_the_key_for_ever)
      co_return Park{};
  }

  const std::string key = bug == Bug::makes_a_new_key_per_attempt ? io.new_id() : record.order_id;
  auto charged = co_await io.charge(record, key);
  if (!charged && bug == Bug::retries_without_the_key) charged = co_await io.charge(record);
  if (charged.failed_with(ErrorKind::timeout) && bug == Bug::reads_a_timeout_as_success)
    charged = Done{};
  if (!charged) co_return charged.error();
  co_return ack_or_error(co_await io.db.update("inbox", record.order_id, Row("status", "DONE")));
}

Task<Outcome> leased(Services& io, const Record& record, Bug bug) {
  const Redis::Ttl lease = bug == Bug::leases_for_ever ? Redis::Ttl() : 2min;
  const auto claimed = co_await io.redis.set_nx(record.order_id, "held", lease);
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::exists && bug == Bug::acknowledges_under_anothers_lease) co_return Ack{};
  if (*claimed == Claim::exists) co_return RetryLater{30s};
  const auto charged = co_await io.charge(record, record.order_id);
  [[maybe_unused]] const auto released = co_await io.redis.del(record.order_id);
  co_return ack_or_error(charged);
}

// Each process has its own copy, and so its own memory.
struct Guarded {
  Task<Outcome> operator()(Services& io, const Record& record) {
    if (bug == Bug::parks_everything) co_return Park{};
    if (bug == Bug::checks_then_inserts) co_return co_await check_then_insert(io, record);
    if (bug == Bug::remembers_in_memory) {
      if (!seen.insert(record.order_id).second) co_return Ack{};
      co_return ack_or_error(co_await io.charge(record));
    }
    const Outcome outcome = co_await recipe(io, record, bug);
    if (bug == Bug::swallows_every_error) co_return Ack{};
    co_return outcome;
  }

  Task<Outcome> (*recipe)(Services&, const Record&, Bug);
  Bug bug;
  std::set<std::string> seen;
};

struct Case {
  const char* name;
  Bug bug;
  decltype(Guarded::recipe) recipe;
  const char* faults;
  const char* caught_as;
};

// clang-format off
constexpr std::array cases{
  Case{"ChecksThenInserts", Bug::checks_then_inserts, inbox, "pause", "double-charge"},
  Case{"CommitsTheKeyFirst", Bug::commits_the_key_first, inbox, "crash", "lost-order"},
  Case{"SwallowsEveryError", Bug::swallows_every_error, inbox, "fail", "lost-order"},
  Case{"ReadsALockTimeoutAsADuplicate", Bug::reads_a_lock_timeout_as_a_duplicate, inbox, "pause", "lost-order"},
  Case{"ReadsAnyInsertErrorAsADuplicate", Bug::reads_any_insert_error_as_a_duplicate, inbox, "drop", "lost-order"},
  Case{"ChargesOutsideTheTransaction", Bug::charges_outside_the_transaction, inbox, "crash", "double-charge"},
  Case{"IgnoresAFailedCommit", Bug::ignores_a_failed_commit, inbox, "fail", "lost-order"},
  Case{"CommitsAfterAFailedCharge", Bug::commits_after_a_failed_charge, inbox, "fail", "lost-order"},
  Case{"IgnoresTheConflict", Bug::ignores_the_conflict, inbox, "rewind", "double-charge"},
  Case{"KeysByOffset", Bug::keys_by_offset, inbox, "resend", "double-charge"},
  Case{"KeysByEvent", Bug::keys_by_event, inbox, "resend", "double-charge"},
  Case{"RemembersInMemory", Bug::remembers_in_memory, inbox, "crash,resend", "double-charge"},
  Case{"CachesBeforeTheCommit", Bug::caches_before_the_commit, cached, "crash", "lost-order"},
  Case{"ReadsARedisErrorAsAHit", Bug::reads_a_redis_error_as_a_hit, cached, "outage:redis", "lost-order"},
  Case{"MakesANewKeyPerAttempt", Bug::makes_a_new_key_per_attempt, keyed, "drop", "double-charge"},
  Case{"ReadsATimeoutAsSuccess", Bug::reads_a_timeout_as_success, keyed, "drop", "lost-order"},
  Case{"RetriesWithoutTheKey", Bug::retries_without_the_key, keyed, "fail", "double-charge"},
  Case{"ReadsPendingAsDone", Bug::reads_pending_as_done, keyed, "crash", "lost-order"},
  Case{"TrustsTheKeyForEver", Bug::trusts_the_key_for_ever, keyed, "outage:database", "double-charge"},
  Case{"AcknowledgesUnderAnothersLease", Bug::acknowledges_under_anothers_lease, leased, "crash", "lost-order"},
  Case{"LeasesForEver", Bug::leases_for_ever, leased, "crash", "stall"},
  Case{"ParksEverything", Bug::parks_everything, inbox, "crash", "rejected-order"},
};
// clang-format on

void PrintTo(const Case& tried, std::ostream* out) { *out << tried.faults; }

class BrokenStrategy : public testing::TestWithParam<Case> {
 protected:
  static std::string outcome_with(Bug bug) {
    const Case& tried = GetParam();
    const bool gateway = tried.recipe == keyed || tried.recipe == leased;
    harness::Scenario world = baseline_with(
        {gateway ? "charge=gateway" : "charge=database", "gateway.key_retention=10m"});
    world.strategy = {tried.name, std::make_shared<strategies::Program>(
                                      strategies::Program{Guarded{tried.recipe, bug}})};
    return outcome_of(world, {.faults = faults_named(tried.faults), .longest = 20min});
  }
};

TEST_P(BrokenStrategy, IsCaught) { EXPECT_EQ(outcome_with(GetParam().bug), GetParam().caught_as); }
TEST_P(BrokenStrategy, HasATwinThatPasses) { EXPECT_EQ(outcome_with(Bug::none), "safe"); }

INSTANTIATE_TEST_SUITE_P(Each, BrokenStrategy, testing::ValuesIn(cases),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace idemsim::test::broken_strategies_test
