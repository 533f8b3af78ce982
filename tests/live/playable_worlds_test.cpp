// Which worlds a real service gets, and which cases they lead to.
#include "studies/service/playable_worlds.hpp"

#include <gmock/gmock.h>

#include "studies/service/case_planner.hpp"
#include "studies/service/service_request.hpp"

namespace idemsim::test::playable_worlds_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

studies::PlayableWorlds worlds_for(ChargeKind charge, bool can_leap = true) {
  return studies::playable_worlds(live::service_by_contract({}), charge, harness::default_faults(),
                                  can_leap);
}

std::vector<std::string> names_in(const studies::PlayableWorlds& worlds) {
  std::vector<std::string> names;
  names.reserve(worlds.playable.size());
  for (const harness::SearchWorld* world : worlds.playable) names.push_back(world->name());
  return names;
}

live::SeenPoint before_an_update(live::CallKey key, std::uint32_t order) {
  return {.trigger = {.phase = sim::Phase::before,
                      .operation = Operation::db_update,
                      .order = PaymentId{order}},
          .place = key,
          .call = "UPDATE",
          .key = key};
}

TEST(PlayableWorlds, EveryWorldIsPlayedOrNamedAsLeftOut) {
  for (const bool can_leap : {false, true}) {
    const studies::PlayableWorlds worlds = worlds_for(ChargeKind::gateway, can_leap);
    const std::vector<std::string> played = names_in(worlds);
    EXPECT_THAT(played, testing::IsSupersetOf({"one-poll", "two-consumers", "declined-card",
                                               "resent-event", "malformed-record"}));
    for (const char* takes_hours : {"midnight", "lost-reply"})
      EXPECT_EQ(std::ranges::count(played, takes_hours), can_leap ? 1 : 0) << takes_hours;
    for (const harness::SearchWorld& world : harness::all_worlds()) {
      if (world.name() == "one-order" || std::ranges::count(played, world.name()) > 0 ||
          std::ranges::count(played, world.covered_by) > 0)
        continue;
      EXPECT_THAT(worlds.left_out, testing::Contains(testing::HasSubstr(world.name())));
    }
  }
}

TEST(PlayableWorlds, OnlyAGatewayDeclines) {
  EXPECT_THAT(names_in(worlds_for(ChargeKind::database)),
              testing::Not(testing::Contains("declined-card")));
}

TEST(PlayableWorlds, AnEventOvertakesItsOrderOnlyFromAnotherTopic) {
  const live::ServiceFile service =
      live::parse_service_file(R"({"command": ["a"], "topic": "orders", "events": {
      "cancellation": {"topic": "cancellations", "record": {"value": "{order_id}"}},
      "shipment": {"record": {"value": "{order_id}"}}}})",
                               "a.service.json");
  const studies::PlayableWorlds worlds = studies::playable_worlds(
      service, ChargeKind::gateway, harness::default_faults(), /*can_leap=*/false);
  EXPECT_THAT(names_in(worlds),
              testing::IsSupersetOf({"cancellation-after-its-order",
                                     "cancellation-before-its-order", "shipment-after-its-order"}));
  EXPECT_EQ(worlds.of_events.size(), 3U);

  harness::Scenario scenario = studies::world_file().read({});
  live::add_the_world(worlds.of_events.front(), Partition{0}, 7, scenario);
  EXPECT_EQ(scenario.workload.payment_of(PaymentId{1}), PaymentId{0});
}

TEST(PlayableWorlds, KeepTheirOrdersPlacesAndTheirStepsTimes) {
  harness::Scenario scenario = studies::world_file().read({});
  live::add_the_world(harness::world_named("declined-card"), Partition{1}, 7, scenario);
  const std::vector<Payment>& orders = scenario.workload.listed;
  ASSERT_EQ(orders.size(), 4U);
  EXPECT_TRUE(orders[1].declined && orders[1].id == "730000008" && orders[1].at == Time());
  EXPECT_TRUE(orders[2].partition == Partition{1} && orders[3].partition == Partition{0});

  live::add_the_world(harness::world_named("resent-event"), Partition{0}, 1, scenario);
  EXPECT_EQ(scenario.script.at(0).at, Time(1s));
}

class WorldCases : public testing::Test {
 protected:
  live::CallLog log;
  studies::CallAccount account{log};
  studies::FaultMenu menu{studies::world_file().read({}),
                          harness::read_faults(harness::flag_value("fail", "")),
                          {.outages = {1s}, .delays = {1s}, .pauses = {1s}}};
  studies::CasePlanner planner{menu, account, 1};
  const harness::SearchWorld* declined = &harness::world_named("declined-card");
  const harness::SearchWorld* resent = &harness::world_named("resent-event");
  std::vector<live::PlannedCase> first =
      planner.first_cases({.points = {before_an_update(1, 0)}}, std::array{resent, declined});
};

TEST_F(WorldCases, AWorldWithNoFaultComesFirstAndOneWithAStepAfterTheSingleFaults) {
  EXPECT_TRUE(first.front().world == declined && first.front().script.empty());
  EXPECT_EQ(first.at(1).orders(), 1U);
  EXPECT_TRUE(first.back().world == resent && first.back().script.empty());
}

TEST_F(WorldCases, ItsSecondOrderAndEachOfItsNewCallsGetAFaultOnce) {
  const live::CaseSummary summary{.points = {before_an_update(1, 0), before_an_update(1, 1),
                                             before_an_update(2, 1), before_an_update(1, 2)}};
  std::vector<live::CallKey> struck;
  for (const live::PlannedCase& planned : planner.cases_after(first.front(), summary)) {
    EXPECT_TRUE(planned.world == declined && planned.script.at(0).when->order == PaymentId{1});
    struck.push_back(planned.targets.at(0).key);
  }
  EXPECT_THAT(struck, ElementsAre(1, 2));
}

TEST(FaultLengths, OutlastThePollIntervalThatTheServiceAskedFor) {
  const studies::FaultLengths lengths = studies::lengths_for(
      studies::world_file().read({}), {.session_timeout = 45s, .poll_interval = 10min}, 3h);
  EXPECT_THAT(lengths.delays, ElementsAre(121s, 630s));
  EXPECT_THAT(lengths.outages, ElementsAre(121s, 630s, 20min, 3h));
  EXPECT_THAT(lengths.pauses, ElementsAre(75s, 20min, 3h));
}

class OutageCases : public testing::Test {
 protected:
  // The lengths of the outages that follow from a harmless one before the call `key`, with the
  // steps that each has for retries.
  std::vector<std::pair<Duration, std::int64_t>> after_one_before(
      live::CallKey key, live::CallKey last_write, std::uint64_t resumed_at,
      sim::Outage mode = sim::Outage::refuse) {
    live::SeenPoint written = before_an_update(last_write, 0);
    written.trigger.phase = sim::Phase::after;
    const live::CaseSummary summary{.resumed_at = resumed_at, .points = {written}};
    std::vector<live::PlannedCase> cases = menu.single_faults(std::array{before_an_update(key, 0)});
    std::erase_if(cases, [mode](const auto& each) { return each.script.at(0).mode != mode; });
    std::vector<std::pair<Duration, std::int64_t>> lengths;
    for (std::size_t next = 0; next < cases.size(); ++next) {
      for (const live::PlannedCase& further :
           planner.cases_after(live::PlannedCase(cases[next]), summary)) {
        cases.push_back(further);
        lengths.emplace_back(further.script.at(0).duration, further.steps_for_retries);
      }
    }
    return lengths;
  }

  live::CallLog log;
  studies::CallAccount account{log};
  studies::FaultMenu menu{studies::world_file().read({}),
                          harness::read_faults(harness::flag_value("outage:database", "")),
                          {.outages = {2min, 1h, 100h}, .delays = {1s}, .pauses = {1s}}};
  studies::CasePlanner planner{menu, account, 1};
};

TEST_F(OutageCases, EachRetryLoopIsUsedUpOnceAndEachStateOfTheServersGetsEveryLength) {
  using testing::Pair;
  const auto everything =
      testing::UnorderedElementsAre(Pair(1h, 0), Pair(100h, 0), Pair(3h, 1'250), Pair(100h, 7'500));
  EXPECT_THAT(after_one_before(1, /*last_write=*/9, /*resumed_at=*/1), everything);
  EXPECT_THAT(after_one_before(2, 9, 1), ElementsAre(Pair(100h, 0)));
  EXPECT_THAT(after_one_before(3, 2, 1), ElementsAre(Pair(1h, 0), Pair(100h, 0)));
  EXPECT_THAT(after_one_before(4, 2, 4), everything);
  EXPECT_THAT(after_one_before(4, 2, 4, sim::Outage::read_only), everything);
}

}  // namespace
}  // namespace idemsim::test::playable_worlds_test
