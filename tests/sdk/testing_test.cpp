// The public headers, used as a user's own tests would use them.
#include "idemsim/testing.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

idemsim::Task<idemsim::Outcome> charges_with_a_key(idemsim::Services& io,
                                                   const idemsim::Record& record) {
  const auto charged = co_await io.charge(record, record.order_id);
  if (!charged) co_return charged.error();
  co_return idemsim::Ack{};
}

RC_GTEST_PROP(PublicApi, AUsersPropertyHolds, ()) {
  const auto world = idemsim::Scenario::load("baseline").with_handler("mine", charges_with_a_key);
  idemsim::assert_that(*idemsim::gen::scenarios(world, {"crash,drop,resend", 1h}),
                       idemsim::is_safe());
}

TEST(PublicApi, AFailedPropertyPrintsAShrunkFileThatReplays) {
  testing::internal::CaptureStderr();
  const bool held = rc::check([] {
    const auto world = idemsim::Scenario::load("baseline").with("strategy", "db-unique-key");
    idemsim::assert_that(*idemsim::gen::scenarios(world, {"default", 2min}),
                         idemsim::charges_no_order_twice());
  });
  const std::string report = testing::internal::GetCapturedStderr();
  ASSERT_FALSE(held);
  const std::size_t from = report.find('{', report.find("shrinks to this scenario file"));
  const std::string file = report.substr(from, report.find("\n}\n", from) + 3 - from);
  const idemsim::Report replayed = idemsim::Scenario::parse(file).run();
  EXPECT_EQ(replayed.orders, 1U);
  EXPECT_EQ(replayed.double_charged, 1U);
}

TEST(PublicApi, MatchersTellViolationsApart) {
  const auto lost = idemsim::Scenario::load("crash-before-charge");
  EXPECT_THAT(lost, idemsim::charges_no_order_twice());
  EXPECT_THAT(lost, idemsim::never_stalls());
  EXPECT_THAT(lost, testing::Not(idemsim::loses_no_order()));
  EXPECT_THAT(lost, testing::Not(idemsim::is_safe()));
  EXPECT_THAT(lost.with_handler("mine", charges_with_a_key), idemsim::is_safe());
  const auto unfired = lost.with("script", R"([{"when": {"after": "db-commit"}, "do": "crash"}])");
  EXPECT_THAT(unfired, testing::Not(idemsim::loses_no_order()));
}

TEST(PublicApi, NoMatcherAcceptsARunThatStalledBeforeItsFaultFired) {
  const auto stalled = idemsim::Scenario::parse(R"({
      "client": {"max_attempts": "unlimited", "backoff": "1m"},
      "workload": {"orders": [{"id": "1", "partition": 0, "declined": true},
                              {"id": "2", "partition": 0}]},
      "script": [{"when": {"after": "charge", "order": "2"}, "do": "crash"}]})");
  EXPECT_EQ(stalled.run().violations, std::vector{idemsim::Violation::stall});
  EXPECT_THAT(stalled, testing::Not(idemsim::charges_no_order_twice()));
  EXPECT_THAT(stalled.with("script", "[]"), idemsim::charges_no_order_twice());
}

TEST(PublicApi, AHandlerSurvivesShrinking) {
  const auto small = idemsim::Scenario::load("crash-after-charge")
                         .with_handler("mine", charges_with_a_key)
                         .with("gateway.key_retention", "1s")
                         .shrunk(idemsim::Violation::double_charge);
  EXPECT_THAT(small.story(), HasSubstr("mine, with a gateway charge"));
  EXPECT_EQ(small.with("gateway.key_retention", "1h").run().verdict, idemsim::Verdict::safe);
}

TEST(PublicApi, MistakesThrow) {
  const auto world = idemsim::Scenario::load("baseline");
  EXPECT_THROW(world.with("chrage", "database"), std::runtime_error);
  EXPECT_THROW(world.shrunk(idemsim::Violation::stall), std::runtime_error);
  EXPECT_THROW(world.with_handler("mine", nullptr), std::runtime_error);
  EXPECT_THROW(idemsim::Scenario::parse("{}"), std::runtime_error);
}

}  // namespace
