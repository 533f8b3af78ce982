// Tests that each declared guarantee holds, and that none of them could be made stronger.
#include "strategies/catalogue/guarantees.hpp"

#include <map>

#include "idemsim/testing.hpp"
#include "studies/verify/world_search.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::strategies {

void PrintTo(const Guarantee& guarantee, std::ostream* out) { *out << guarantee.strategy; }

}  // namespace idemsim::strategies

namespace idemsim::test::guarantees_test {
namespace {

using strategies::Guarantee;
using strategies::TimeLimit;
using Assignments = std::vector<std::string>;

// The longest fault that the tests try. A few dozen of them stay within a day.
constexpr Duration longest = 15min;

TEST(Guarantees, AreDeclaredForEveryStrategyAndCharge) {
  auto next = strategies::guarantees().begin();
  ASSERT_EQ(strategies::guarantees().size(), 2 * strategies::catalogue().size());
  for (const auto& strategy : strategies::catalogue()) {
    for (const std::string_view charge : {"gateway", "database"}) {
      EXPECT_EQ(next->strategy, strategy.name);
      EXPECT_EQ(next++->charge, charge);
    }
  }
}

class Declared : public testing::TestWithParam<Guarantee> {
 protected:
  // `lifetime` is the TTL and the key retention.
  static Assignments settings(std::string_view lifetime) {
    const Guarantee& guarantee = GetParam();
    Assignments all{fmt::format("strategy={}", guarantee.strategy),
                    fmt::format("charge={}", guarantee.charge),
                    fmt::format("gateway.key_retention={}", lifetime)};
    if (std::ranges::count(strategies::find(guarantee.strategy)->options, "ttl") > 0) {
      all.push_back(fmt::format("strategy.ttl={}", lifetime));
    }
    return all;
  }

  // A guarantee without a time limit must hold even when keys expire after five minutes.
  static void expect_to_hold(std::string_view faults, const ScenarioMatcher& matcher) {
    Scenario base = Scenario::load("baseline");
    for (const std::string& setting :
         settings(GetParam().time_limit == TimeLimit::none ? "5m" : "24h")) {
      base = base.with(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
    }
    // There are about a hundred of these properties, so each gets a fifth of the usual cases.
    rc::detail::TestParams params = rc::detail::configuration().testParams;
    params.maxSuccess /= 5;
    const auto result = rc::detail::checkTestable(
        [&] { assert_that(*gen::scenarios(base, {std::string(faults), longest}), matcher); },
        rc::detail::TestMetadata(), params);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
  }

  static bool finds(Violation violation, const Assignments& world, harness::SearchPlan plan,
                    std::string_view lifetime = "24h") {
    Assignments all = settings(lifetime);
    all.insert(all.end(), world.begin(), world.end());
    plan.stop_at.set(index(violation));
    return harness::search(baseline_with(all), plan, {}).coverage.found()[index(violation)];
  }

  // Search leaves heartbeats alone, but a script need not.
  static std::string eviction_by(harness::FaultKind kind) {
    if (kind.service != Service::kafka) return "";
    if (kind.action == harness::Action::outage) {
      return R"({"at": "1s", "do": "outage", "service": "kafka", "mode": "hang", "for": "2s"})";
    }
    if (!harness::is_about_the_call(kind.action)) return "";
    return fmt::format(
        R"({{"when": {{"before": "heartbeat", "consumer": "A"}}, "nth": {}, "times": 9, "do": "{}"{}}})",
        kind.action == harness::Action::fail || kind.action == harness::Action::reset ? 8 : 12,
        harness::name_of(kind.action),
        kind.action == harness::Action::delay ? R"(, "for": "5s")" : "");
  }

  // Tries the cheapest searches first.
  static bool is_broken_by(std::size_t added, const harness::FaultSet& declared,
                           Violation violation) {
    const harness::FaultSet alone = harness::FaultSet().set(added);
    const harness::FaultSet together = declared | alone;
    if (finds(violation, {}, {alone, 1, {}, 2min})) return true;
    for (const char* partner : {"rewind", "resend", "crash", "fail"}) {
      if (finds(violation, {}, {together & (alone | faults_named(partner)), 2, {}, 2min}))
        return true;
    }
    // Two consumers at one order: a member is evicted at once, and works on through its batch.
    const Assignments crowded{"workload.count=6",
                              "workload.rate=1000000",
                              "topic.partitions=1",
                              "gateway.latency=300ms",
                              "database.latency=300ms",
                              "redis.latency=300ms",
                              "consumer.heartbeat.interval.ms=100",
                              "broker.group.min.session.timeout.ms=1s",
                              "broker.group.initial.rebalance.delay.ms=0"};
    // A consumer that is held up while it is being stopped is killed in the middle of a later
    // record.
    for (int wait = 0; wait < 1'000; wait += 100) {
      for (const auto& [stopper, stuck_for] : {std::pair("rewind", 8s), std::pair("deploy", 28s)}) {
        if ((declared & faults_named(stopper)).none()) continue;
        Assignments world = crowded;
        world.push_back(fmt::format(
            R"(script=[{{"when": {{"before": "charge", "order": "2"}}, "do": "{}", "wait": "{}ms"}}])",
            stopper, wait));
        world.emplace_back("group.members=A");
        if (finds(violation, world, {alone, 1, {}, stuck_for})) return true;
      }
    }
    const bool may_cut_off = (together & faults_named("isolate:kafka")).any();
    for (int session = 1'000; session < 2'000; session += 100) {
      Assignments world = crowded;
      world.push_back(fmt::format("consumer.session.timeout.ms={}", session));
      if (finds(violation, world, {together, 0, 100, 2min})) return true;
      if (const std::string step = eviction_by(harness::fault_kinds()[added]); !step.empty()) {
        Assignments evicted = world;
        evicted.push_back(fmt::format("script=[{}]", step));
        if (finds(violation, evicted, {declared & faults_named("start"), 1})) return true;
      }
      world.emplace_back(
          R"(script=[{"when": {"before": "charge", "order": "2"}, "do": "isolate", "from": ["kafka"], "for": "1m"}])");
      if (may_cut_off && finds(violation, world, {alone, 1, {}, 2min})) return true;
    }
    const Assignments slow{"workload.count=6", "workload.rate=1", "database.latency=200ms"};
    // A rewind kills a consumer that is held up for 10 s. Among all the declared faults, those two
    // are seldom drawn together.
    const harness::FaultSet with_a_rewind = together & (alone | faults_named("rewind"));
    return finds(violation, slow, {together, 0, 5'000, longest}) ||
           finds(violation, slow, {with_a_rewind, 0, 5'000, 10s});
  }
};

TEST_P(Declared, NoOrderIsChargedTwice) {
  expect_to_hold(GetParam().no_double_charge, charges_no_order_twice());
}
TEST_P(Declared, NoOrderIsLost) { expect_to_hold(GetParam().no_lost_order, loses_no_order()); }
TEST_P(Declared, TheGroupNeverStalls) { expect_to_hold(GetParam().no_stall, never_stalls()); }

// With no hint, in all of verify's worlds. Only the world with a declined card may stall.
TEST_P(Declared, VerifyAgrees) {
  const Guarantee& guarantee = GetParam();
  studies::VerifyRequest request{
      .strategy = harness::flag_value(std::string(guarantee.strategy), ""), .longest = 1min};
  for (const std::string& setting :
       settings(guarantee.time_limit == TimeLimit::none ? "5m" : "6d")) {
    if (!setting.starts_with("strategy="))
      request.settings.push_back(harness::parse_override(setting));
  }
  harness::SimulatedExecutor executor;
  std::map<std::string_view, std::vector<studies::VerifyUnit::Failure>> failures_under;
  for (const auto& [violation, words] :
       {std::pair(Violation::double_charge, guarantee.no_double_charge),
        std::pair(Violation::lost_order, guarantee.no_lost_order),
        std::pair(Violation::stall, guarantee.no_stall)}) {
    if (!failures_under.contains(words)) {
      request.faults = faults_named(words);
      const studies::Subject subject(request);
      failures_under[words] =
          studies::search_worlds(subject, studies::searches_for(subject, executor), {}, "")
              .total.failures;
    }
    bool stalled_on_a_declined_card = false;
    for (const auto& failure : failures_under.at(words)) {
      if (failure.signature.violation != violation) continue;
      const auto& error = failure.signature.diagnosis.error;
      const bool declined = violation == Violation::stall && failure.world == "declined-card" &&
                            (!error || error->kind == ErrorKind::declined);
      EXPECT_TRUE(declined) << failure.scenario;
      stalled_on_a_declined_card |= declined;
    }
    if (violation == Violation::stall) {
      EXPECT_EQ(stalled_on_a_declined_card, guarantee.stalls_on_a_declined_card);
    }
  }
}

TEST(Guarantees, RandomSearchFindsAStallUnderJustTheMembershipThatIsRuledOut) {
  for (const std::string_view assignor : {"range", "roundrobin", "cooperative-sticky", ""}) {
    for (const bool is_static : {false, true}) {
      const auto world = baseline_with(
          {"strategy=inbox", "charge=database", "workload.count=12", "topic.partitions=6",
           assignor.empty() ? "consumer.group.protocol=consumer"
                            : fmt::format("consumer.partition.assignment.strategy={}", assignor),
           is_static ? "consumer.group.instance.id=pod" : "consumer.group.instance.id=none"});
      const harness::SearchPlan plan{
          .faults = faults_named("all"), .seeds = 2'000, .longest = 2min};
      EXPECT_EQ(harness::search(world, plan, {}).coverage.found()[index(Violation::stall)],
                is_static && assignor == "cooperative-sticky")
          << assignor << (is_static ? ", static" : "");
    }
  }
}

TEST_P(Declared, AnyOmittedFaultBreaksIt) {
  const Guarantee& guarantee = GetParam();
  for (const auto& [violation, words] :
       {std::pair(Violation::double_charge, guarantee.no_double_charge),
        std::pair(Violation::lost_order, guarantee.no_lost_order),
        std::pair(Violation::stall, guarantee.no_stall)}) {
    const harness::FaultSet declared = faults_named(words);
    for (std::size_t kind = 0; kind < declared.size(); ++kind) {
      EXPECT_TRUE(declared[kind] || is_broken_by(kind, declared, violation))
          << harness::fault_kinds()[kind].name() << " brought no " << harness::name_of(violation);
    }
  }
}

TEST_P(Declared, ItsTimeLimitIsNeeded) {
  const harness::SearchPlan plan{faults_named(GetParam().no_double_charge), 0, 300, longest};
  EXPECT_EQ(finds(Violation::double_charge, {"group.members=A"}, plan, "20s"),
            GetParam().time_limit != TimeLimit::none);
}

INSTANTIATE_TEST_SUITE_P(Each, Declared,
                         testing::ValuesIn(strategies::guarantees().begin(),
                                           strategies::guarantees().end()),
                         [](const auto& each) {
                           std::string name =
                               fmt::format("{}_{}", each.param.strategy, each.param.charge);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace idemsim::test::guarantees_test
