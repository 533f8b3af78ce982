// The line and the cause that a finding of `verify` names, and the fix that it offers as a diff.
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/command_line.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::verify_causes_test {
namespace {

using studies::Cause;
using studies::Verification;
using studies::VerifyFinding;
using studies::VerifyRequest;
using testing::HasSubstr;

struct KnownCause {
  std::string file;
  std::string charge;
  std::string faults;
  /// A part of the line that the finding must point at, of its cause, and of the fix's diff.
  std::string code;
  std::string reason;
  std::string edit;
};

void PrintTo(const KnownCause& known, std::ostream* out) { *out << known.file; }

std::string line_of(const std::string& source, int number) {
  std::istringstream lines(source);
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  return line;
}

class VerifyCause : public InFolder, public testing::WithParamInterface<KnownCause> {};

TEST_P(VerifyCause, IsOneFindingAtTheHarmfulCallWithADiffThatPasses) {
  const KnownCause& known = GetParam();
  const std::string source = contents_of(sample_handlers() / known.file);
  const auto verify = [&](const std::string& text) {
    VerifyRequest request = request_for(write("mine.lua", text), {"charge=" + known.charge});
    request.faults = faults_named(known.faults);
    request.effort = studies::Effort::quick;
    request.find_fixes = true;
    return verified(request);
  };
  const Verification result = verify(source);
  ASSERT_EQ(result.verdict, Verdict::violated);
  const VerifyFinding& first = result.findings.front();
  EXPECT_THAT(line_of(source, first.line), HasSubstr(known.code));
  EXPECT_THAT(first.reason, HasSubstr(known.reason));
  EXPECT_THAT(first.reason, HasSubstr("This run no longer fails if you"));
  for (const VerifyFinding& other : std::span(result.findings).subspan(1))
    EXPECT_TRUE(other.same_cause_as == 0U || other.cause == Cause::limit) << other.summary;
  ASSERT_TRUE(first.fix);
  EXPECT_THAT(first.fix->diff, HasSubstr(known.edit));
  EXPECT_EQ(verify(first.fix->source).verdict, Verdict::safe);
}

INSTANTIATE_TEST_SUITE_P(
    Each, VerifyCause,
    testing::Values(
        KnownCause{"causes/batch-last-failure.lua", "database", "fail",
                   "failed, cause = index, err", "does not pass the error on", "+      break"},
        KnownCause{"causes/wallet-lost-update.lua", "database", "race", "tx:update(",
                   "overwrites the UPDATE wallets merchant", "select_for_update"},
        KnownCause{"causes/zombie-overwrites-paid.lua", "gateway", "pause,delay",
                   R"({status = "ERROR"})", "status PAID becomes ERROR", "{where = {status ="},
        KnownCause{"causes/relay-no-wait.lua", "database", "crash", "produce(",
                   "Nothing waits for the send", "+    produce(\"payments-done\", order(id))\n"},
        KnownCause{"causes/unlock-before-commit.lua", "database", "race,lose-data", "redis.del_if",
                   "releases the lock before the commit", "select_for_update"},
        KnownCause{"depth/offset-key.lua", "database", "recreate-topic", "record.offset",
                   "has used the same key before", "record.order_id"},
        KnownCause{"depth/refund-deletes-row.lua", "gateway", "resend", "db.delete",
                   "removes what the later INSERT", "since = now()"}),
    [](const auto& each) {
      return boost::replace_all_copy(std::filesystem::path(each.param.file).stem().string(), "-",
                                     "_");
    });

class VerifyCauses : public InFolder {};

TEST_F(VerifyCauses, ARaceIsToldFromTheSideOfBothOrdersWithTheValues) {
  const Output output = idemsim({"verify", sample_handlers() / "causes/wallet-lost-update.lua",
                                 "--set", "charge=database", "--max-faults", "0", "--no-fixes"});
  EXPECT_THAT(output.out,
              testing::ContainsRegex("What happened to order [0-9]+ and order [0-9]+:"));
  EXPECT_THAT(output.out, HasSubstr("UPDATE wallets merchant: balance 0 becomes"));
  EXPECT_THAT(output.out, HasSubstr("UPDATE wallets merchant: balance 4999, as before"));
}

TEST_F(VerifyCauses, NoFixPassesByLeavingOutTheRowThatAnInvariantCounts) {
  const std::string source = boost::replace_first_copy(
      contents_of(sample_handlers() / "depth/promo-write-skew.lua"), "CAP = 25", "CAP = 1");
  VerifyRequest request = request_for(write("mine.lua", source), {"charge=database"});
  request.max_faults = 0;
  request.find_fixes = true;
  const Verification result = verified(request);
  ASSERT_EQ(result.verdict, Verdict::violated);
  EXPECT_FALSE(result.findings.front().fix) << result.findings.front().fix->diff;
}

TEST_F(VerifyCauses, NoFixDropsAWriteOrChangesTheCheckEvenIfTheHandlerFailsWithNoFault) {
  for (const auto& [write_points, read_points] :
       {std::pair(R"(db.add("points", "all", "n", 2))",
                  R"((db.select("points", "all") or {n = 0}).n)"),
        std::pair(R"(redis.incr("points") redis.incr("points"))",
                  R"(tonumber(redis.get("points") or 0))")}) {
    VerifyRequest request = request_for(write("mine.lua", fmt::format(R"(checks = {{}}
        checks.too_many = function(orders) return {} >= 2 * #orders end
        function handle(record)
          local tx = db.begin()
          if not tx:insert_if_absent("inbox", record.order_id) then return end
          charge(record, tx)
          tx:commit()
          {}
        end
        invariant("few points", function(orders) return not checks.too_many(orders) end))",
                                                                      read_points, write_points)),
                                        {"charge=database"});
    request.max_faults = 0;
    request.find_fixes = true;
    const std::optional<studies::Fix> fix = verified(request).findings.at(0).fix;
    const std::string source = fix ? fix->source : "";
    EXPECT_THAT(source, testing::AnyOf("", testing::AllOf(HasSubstr(">= 2 * #orders"),
                                                          HasSubstr("redis.incr("))));
  }
}

TEST_F(VerifyCauses, TwoBugsStayTwoFindings) {
  VerifyRequest request = request_for(write("mine.lua", R"(function handle(record)
      local tx = db.begin()
      if not tx:insert_if_absent("inbox", record.event_id) then return end
      charge(record, tx)
      pcall(tx.commit, tx)
    end)"),
                                      {"charge=database"});
  request.faults = faults_named("fail,resend");
  request.effort = studies::Effort::quick;
  std::set<int> lines;
  for (const VerifyFinding& finding : verified(request).findings) {
    if (!finding.same_cause_as) lines.insert(finding.line);
  }
  EXPECT_THAT(lines, testing::ElementsAre(3, 5));
}

TEST_F(VerifyCauses, TheSavedFixOfTheFirstAttemptPassesTheCommandThatIsOffered) {
  const std::string mine = (folder / "mine.lua").string();
  ASSERT_EQ(idemsim({"new", mine}).code, 0);
  const Output found = idemsim({"verify", mine, "--effort", "quick", "--save", folder / "found"});
  ASSERT_EQ(found.code, 1);
  EXPECT_THAT(found.out, HasSubstr("1. double-charge"));
  EXPECT_THAT(found.out, HasSubstr("2. stall"));
  EXPECT_THAT(found.out, HasSubstr("+  local ok, err = pcall(charge, record, record.order_id)"));
  ASSERT_THAT(found.err, HasSubstr("mine-fixed.lua"));
  std::filesystem::copy_file(folder / "found/mine-fixed.lua", mine,
                             std::filesystem::copy_options::overwrite_existing);
  const Output again =
      replay(boost::trim_copy(found.out.substr(found.out.rfind("idemsim verify"))));
  EXPECT_EQ(again.code, 0) << again.out;
}

TEST_F(VerifyCauses, TheAssumptionsNameNoTimeoutOfAServiceThatIsNeverCalled) {
  VerifyRequest request = request_for("safe-database-charge");
  request.max_faults = 0;
  const std::vector<std::string> assumptions = verified(request).assumptions;
  EXPECT_THAT(assumptions, testing::Contains(HasSubstr("database")));
  EXPECT_THAT(assumptions, testing::Not(testing::Contains(HasSubstr("Redis"))));
}

TEST_F(VerifyCauses, AFindingOfTheSettingsNamesTheSetting) {
  VerifyRequest request =
      request_with_defaults(sample_handlers() / "samples/default-handler.lua", {"charge=database"});
  request.faults = faults_named("outage:database");
  request.effort = studies::Effort::quick;
  EXPECT_THAT(verified(request).findings.at(0).reason, HasSubstr("client.max_attempts=unlimited"));
}

}  // namespace
}  // namespace idemsim::test::verify_causes_test
