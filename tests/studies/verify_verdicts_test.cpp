// Handlers on which `verify` could easily give a wrong verdict, or none. Each test of a file in
// tests/handlers/verdicts is followed by one of another handler of the same kind.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "reports/documents/verify_document.hpp"
#include "reports/text/verify_text.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::verify_verdicts_test {
namespace {

using namespace std::chrono_literals;
using studies::Cause;
using studies::Verification;
using studies::VerifyRequest;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class Verdicts : public InFolder {
 protected:
  static std::string sample(const std::string& name) {
    return sample_handlers() / "verdicts" / name;
  }
  static std::string shipped() {
    return contents_of(IDEMSIM_SOURCE_DIR "/examples/handlers/safe-gateway-charge.lua");
  }
  static VerifyRequest under(VerifyRequest request, std::string_view faults,
                             Duration longest = 10s) {
    request.faults = faults_named(faults);
    request.longest = longest;
    return request;
  }
  // The shipped handler for a gateway, with this at the start of `handle`.
  std::string shipped_with(const std::string& first_lines) const {
    return write("mine.lua", boost::replace_first_copy(
                                 shipped(), "  local key = ", first_lines + "\n  local key = "));
  }
  static bool tried_a_cancellation(const Verification& result) {
    return std::ranges::count(result.worlds, "cancellation", &studies::SearchedWorld::name) > 0;
  }
};

TEST_F(Verdicts, APairOfFaultsIsFoundWhateverTheLayoutAndWhateverElseIsUnreached) {
  for (const char* name : {"one-line.lua", "unreached-line.lua"}) {
    const Verification result =
        verified(under(request_for(sample(name), {"charge=database"}), "fail:database"));
    ASSERT_GT(count_of(result, Violation::lost_order, Cause::handler), 0U) << name;
    EXPECT_EQ(result.findings.front().counterexample.faults, 2U);
  }
}

TEST_F(Verdicts, ABranchInsideOneLineIsAPathOfItsOwn) {
  const std::string handler = write("mine.lua", R"(function handle(record)
    local key = record.amount == 37 * 211 and new_id() or record.order_id
    pcall(charge, record, key)
  end)");
  const Verification result = verified(under(request_for(handler), "crash"));
  ASSERT_THAT(result.violations, ElementsAre(Violation::double_charge));
  EXPECT_EQ(result.findings.front().counterexample.scenario.workload.listed.at(0).amount,
            Cents{7807});
}

TEST_F(Verdicts, ARefundIsTriedHoweverTheHandlerTellsACancellation) {
  for (const std::string& handler :
       {sample("not-payment.lua"),
        shipped_with("if #record.type > 7 then return refund(record) end")}) {
    const Verification result = verified(under(request_for(handler), "crash"));
    ASSERT_THAT(result.violations, ElementsAre(Violation::double_charge));
    EXPECT_TRUE(has(result.findings.front().summary, "refunded"));
  }
}

TEST_F(Verdicts, AHandlerThatOnlyMentionsOrIgnoresCancellationsGetsNone) {
  for (const char* start : {R"(print("cancellation", record.type) local key = )",
                            R"(if record.type ~= "payment" then return end local key = )",
                            "local key = record.type .. "}) {
    const std::string source = boost::replace_first_copy(shipped(), "local key = ", start);
    const Verification result = verified(under(request_for(write("mine.lua", source)), "resend"));
    EXPECT_EQ(result.verdict, Verdict::safe) << start;
    EXPECT_FALSE(tried_a_cancellation(result)) << start;
  }
}

TEST_F(Verdicts, AnOutputCountsWhenItsNameIsInAVariable) {
  const std::string handler =
      write("mine.lua", R"(local TOPIC, MAIL = "payments-" .. "done", "email"
    function handle(record)
      produce(TOPIC, record)
      effect(MAIL, record)
    end)");
  const Verification result = verified(under(request_for(handler, {"charge=none"}), "crash"));
  EXPECT_THAT(result.violations, ElementsAre(Violation::repeated_effect));
}

TEST_F(Verdicts, AnOutputThatOnlyAFaultLeadsToCountsHoweverItsNameIsWritten) {
  const auto violations_with = [this](const std::string& call) {
    const std::string handler = write("mine.lua", R"(function handle(record)
      if not pcall(charge, record, record.order_id) then )" +
                                                      call + " end end");
    return verified(under(request_for(handler), "fail:gateway")).violations;
  };
  const auto with_a_topic = violations_with(R"(produce("failed-payments", record))");
  EXPECT_THAT(with_a_topic, testing::Not(testing::Contains(Violation::lua_error)));
  EXPECT_EQ(violations_with(R"(produce("failed-" .. "payments", record))"), with_a_topic);
  EXPECT_EQ(violations_with(R"(effect("al" .. "ert", record))"),
            violations_with(R"(effect("alert", record))"));
}

TEST_F(Verdicts, ASendToAListedTopicIsRefusedWithItsOwnCause) {
  const Output output =
      idemsim({"verify", write("mine.lua", R"(function handle(record) charge(record) end
    every("100ms", function() if order("123") then produce("out", order("123")) end end))")});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "mine.lua:2: "));
}

TEST_F(Verdicts, ADoubleChargeAfterADayIsTheHandlersIfTheShippedOneAvoidsIt) {
  VerifyRequest request =
      under(request_for(sample("since-refreshed.lua")), "drop,outage:gateway", 26h);
  request.max_faults = 1;
  const Verification refreshed = verified(request);
  EXPECT_GT(count_of(refreshed, Violation::double_charge, Cause::handler), 0U) << refreshed.summary;
}

TEST_F(Verdicts, AKeyAloneFailsAfterADayAndMaxDurationAcceptsThat) {
  const VerifyRequest request = request_with_defaults(sample("swallows-errors.lua"));
  const Verification days = verified(under(request, "crash", 50h));
  EXPECT_GT(count_of(days, Violation::double_charge, Cause::handler), 0U);

  const Verification hours = verified(under(request, "crash", 23h));
  EXPECT_EQ(hours.verdict, Verdict::safe);
  EXPECT_TRUE(has(hours.summary, "under one fault (crash) of up to 23h"));
  ASSERT_FALSE(hours.bound.empty());
  for (const studies::PlayedFaults& played : hours.bound)
    EXPECT_THAT(played.faults, testing::IsSubsetOf({"crash"}));
}

TEST_F(Verdicts, AWorldsOwnStepIsNoPartOfTheBound) {
  VerifyRequest request = under(request_for("safe-database-charge"), "crash,resend,rewind");
  request.max_faults = 1;
  const Verification result = verified(request);
  ASSERT_EQ(result.verdict, Verdict::safe) << result.summary;
  std::vector<std::string> worlds_with_no_added_fault;
  for (const studies::PlayedFaults& played : result.bound) {
    EXPECT_LE(played.max_faults, 1U) << played.worlds.front();
    if (played.faults.empty()) worlds_with_no_added_fault = played.worlds;
  }
  EXPECT_THAT(worlds_with_no_added_fault,
              ElementsAre("minute-apart", "backlog", "backlog-replayed"));
}

TEST_F(Verdicts, APauseBeforeTheChargeIsALimitWhateverCallComesBeforeIt) {
  const std::string handler = write(
      "mine.lua",
      boost::replace_first_copy(shipped(), "  local charged", "  redis.get(key)\n  local charged"));
  const Verification result = verified(under(request_with_defaults(handler), "pause", 50h));
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
  EXPECT_GT(count_of(result, Violation::double_charge, Cause::limit), 0U);
}

TEST_F(Verdicts, AGuardThatIsTooLateForThisGatewayIsTheHandlersBug) {
  const Verification result = verified(under(
      request_with_defaults("safe-gateway-charge", {"gateway.key_retention=1h"}), "crash", 3h));
  EXPECT_GT(count_of(result, Violation::double_charge, Cause::handler), 0U);
}

TEST_F(Verdicts, TheDefaultErrorHandlerDoesNotHideABugThatNeedsALongOutage) {
  VerifyRequest request =
      under(request_with_defaults(sample("since-refreshed.lua")), "drop,outage:gateway", 26h);
  request.max_faults = 1;
  const Verification result = verified(request);
  EXPECT_GT(count_of(result, Violation::lost_order, Cause::settings), 0U);
  EXPECT_GT(count_of(result, Violation::double_charge, Cause::handler), 0U);
}

TEST_F(Verdicts, AnHttpClientsOwnRetryIsTriedUnlessItIsRuledOut) {
  const std::string source = contents_of(sample_handlers() / "correct" / "claim-without-key.lua");
  VerifyRequest request =
      under(request_with_defaults(write("mine.lua", source), {"client.max_attempts=unlimited"}),
            "fail:gateway");
  request.find_fixes = true;
  const Verification unstated = verified(request);
  ASSERT_EQ(count_of(unstated, Violation::double_charge, Cause::settings), 1U) << unstated.summary;
  const studies::Fix& fix = unstated.findings.front().fix.value();
  EXPECT_EQ(fix.lua, "settings{gateway = {http_retries = 0}}");
  EXPECT_TRUE(has(fix.java, "disableAutomaticRetries"));

  const Verification stated = verified(under(
      request_with_defaults(write("mine.lua", source + fix.lua), {"client.max_attempts=unlimited"}),
      "fail:gateway"));
  EXPECT_EQ(stated.verdict, Verdict::safe);
  EXPECT_EQ(stated.depends_on.size(), 1U);
}

TEST_F(Verdicts, TheFirstAttemptWithAJsonDeserializerGetsItsFindingsAndAFix) {
  const std::string handler = folder / "mine.lua";
  idemsim({"new", handler});
  const Output output =
      idemsim({"verify", handler, "--config", sample("json-deserializer.yml"), "--faults", "crash",
               "--max-duration", "10s", "--save", folder / "found"});
  EXPECT_EQ(output.code, 1) << output.err;
  for (const char* part : {"double-charge, caused by the handler", "stall, caused by the settings",
                           "ErrorHandlingDeserializer", "Make the change, and then run:"})
    EXPECT_TRUE(has(output.out, part));
  write("mine.lua", contents_of(folder / "found/mine-fixed.lua"));
  const std::size_t last_command = output.out.rfind("idemsim verify");
  EXPECT_EQ(replay(output.out.substr(last_command, output.out.size() - last_command - 1)).code, 0);
}

TEST_F(Verdicts, WorkersAreTakenAwayByAFixThatCanBeRun) {
  VerifyRequest request =
      under(request_with_defaults("inbox", {"charge=database", "client.workers=4"}), "crash");
  request.find_fixes = true;
  const Verification result = verified(request);
  ASSERT_GT(count_of(result, Violation::lost_order, Cause::settings), 0U);
  EXPECT_EQ(result.fix_search_ended, "");
  EXPECT_THAT(result.findings.front().fix.value().settings, Contains("client.workers=1"));
}

TEST_F(Verdicts, AnErrorWhileLookingForAFixCostsOnlyTheFix) {
  VerifyRequest request = under(request_with_defaults("none"), "crash");
  request.find_fixes = true;
  const Verification result =
      studies::verify(request, {.progress = [](const studies::VerifyProgress& now) {
                        if (now.stage == "Checking a fix") throw std::runtime_error("no memory");
                      }});
  EXPECT_EQ(result.verdict, Verdict::violated);
  EXPECT_THAT(result.findings, Not(IsEmpty()));
  EXPECT_TRUE(has(result.fix_search_ended, "no memory"));
}

TEST_F(Verdicts, WhatWasNotUnderstoodOfAConfigurationRulesOutSafe) {
  VerifyRequest request = under(request_with_defaults("safe-database-charge"), "crash");
  request.not_understood = {"a.yml:2: the import was not followed"};
  const Verification result = verified(request);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_EQ(result.not_covered, request.not_understood);
}

TEST_F(Verdicts, ALuaErrorAfterAFaultIsAFindingBesideTheOthers) {
  const std::string found = folder / "found";
  const Output output =
      idemsim({"verify", sample("invariant-on-nil.lua"), "--set", "charge=database", "--faults",
               "outage:database", "--max-duration", "10m", "--no-fixes", "--save", found});
  EXPECT_EQ(output.code, 1) << output.err;
  for (const char* part : {"lua-error, caused by the handler", "9 | if db.select(", "LUA ERROR",
                           "lost-order, caused by the settings"})
    EXPECT_TRUE(has(output.out, part));
  EXPECT_EQ(idemsim({"check", found}).code, 0);
}

TEST_F(Verdicts, ALuaErrorInARecoveryPathIsAFindingAndOneWithNoFaultNamesItsWorld) {
  const std::string handler =
      write("mine.lua", boost::replace_first_copy(shipped(), "payment.since", "payment.sinse"));
  const Verification result = verified(under(request_with_defaults(handler), "crash"));
  ASSERT_THAT(result.violations, ElementsAre(Violation::lua_error));
  EXPECT_TRUE(has(result.findings.front().summary, "sinse"));
  const std::string saved = write("a.json", result.findings.front().counterexample.text);
  for (const char* format : {"text", "json", "html", "mermaid"})
    EXPECT_EQ(idemsim({"run", saved, "--format", format}).code, 1) << format;
  EXPECT_EQ(idemsim({"explain", saved}).code, idemsim({"explain", "crash-before-charge"}).code);

  write("mine.lua", boost::replace_first_copy(shipped(), R"({status = "DECLINED"})", "declined"));
  const Output declined = idemsim({"verify", handler});
  EXPECT_EQ(declined.code, 2);
  EXPECT_TRUE(has(declined.err, "A card that the gateway declines"));
}

TEST_F(Verdicts, TheLinesOfAnInvariantAreReached) {
  const std::string source = contents_of(sample("invariant-body.lua"));
  const auto unreached_in = [this](const std::string& text) {
    return verified(under(request_for(write("mine.lua", text), {"charge=database"}), "resend"))
        .unreached_lines;
  };
  EXPECT_THAT(unreached_in(source), IsEmpty());
  EXPECT_THAT(
      unreached_in(boost::replace_first_copy(source, "then return false", "then\nreturn false")),
      ElementsAre(SourceLine{.line = 10}));
}

TEST_F(Verdicts, AJobThatFillsAStoreIsRefusedByName) {
  const Output rows = idemsim({"verify", sample("job-that-grows.lua")});
  EXPECT_EQ(rows.code, 2);
  for (const char* part : {"job-that-grows.lua:3: ",
                           "the database holds more than the limit of 64 MiB", "The job at line 3"})
    EXPECT_TRUE(has(rows.err, part));

  const std::string handler = write("mine.lua", R"(millis("30d")
    function handle(record) charge(record) end
    every("1s", function()
      redis.set(new_id(), string.rep("x", 1000))
    end))");
  const Output keys = idemsim({"run", "baseline", "--strategy", handler});
  EXPECT_EQ(keys.code, 2);
  for (const char* part : {"mine.lua:4: ", "Redis holds more than", "The job at line 3"})
    EXPECT_TRUE(has(keys.err, part));
}

// Stands in for the clock. The program looks at it every few events, so the number of looks is a
// measure of the work that it does.
struct Looks {
  std::uint64_t until_the_interruption = 0;
  std::uint64_t until_out_of_time = 0;
  std::uint64_t so_far = 0;

  studies::VerifyControl control() {
    return {.interrupted = [this] { return ++so_far > until_the_interruption; },
            .out_of_time = [this] { return ++so_far > until_out_of_time; }};
  }
};

TEST_F(Verdicts, AnInterruptionEndsTheChoiceOfWorldsForAHandlerWithABusyJob) {
  Looks looks{20'000, 20'100};
  const Verification result =
      studies::verify(request_with_defaults(sample("job-every-second.lua")), looks.control());
  EXPECT_NE(result.verdict, Verdict::safe);
  EXPECT_TRUE(result.interrupted);
  EXPECT_LT(looks.so_far, 21'000U);
}

TEST_F(Verdicts, AnInterruptionAtAnyMomentEndsTheWorkAndKeepsWhatWasFound) {
  VerifyRequest request = under(request_with_defaults("redis-setnx"), "crash");
  request.find_fixes = true;
  Looks all{UINT64_MAX, UINT64_MAX};
  studies::verify(request, all.control());
  bool had_a_finding = false;
  bool stopped_the_search_for_a_fix = false;
  for (std::uint64_t moment = 1; moment < all.so_far; moment += moment / 2 + 1) {
    Looks looks{moment, moment + moment % 3 * 20};
    const studies::VerifyControl control = looks.control();
    const auto document = reports::document_of(request, studies::verify(request, control), {}, true,
                                               control.out_of_time);
    EXPECT_LT(looks.so_far, moment + 300) << moment;
    EXPECT_NE(document.result.verdict, Verdict::safe);
    EXPECT_TRUE(!had_a_finding || document.result.verdict == Verdict::violated) << moment;
    had_a_finding = !document.findings.empty();
    stopped_the_search_for_a_fix |=
        has(reports::verify_text(document), "search for a fix was stopped");
    for (const auto& finding : document.findings)
      EXPECT_EQ(idemsim({"run", write("a.json", finding.scenario)}).code, 1);
  }
  EXPECT_TRUE(stopped_the_search_for_a_fix);
}

}  // namespace
}  // namespace idemsim::test::verify_verdicts_test
