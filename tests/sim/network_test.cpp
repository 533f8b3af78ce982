#include <map>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sim/link.hpp"

namespace idemsim::sim {
namespace {

using namespace std::chrono_literals;
using Log = std::vector<std::string>;

// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): never deleted as a CallInterceptor.
class NetworkTest : public testing::Test, public CallInterceptor {
 protected:
  bool watches(std::uint8_t /*operation*/) const override { return true; }
  bool watches_background(std::uint8_t /*operation*/) const override { return false; }
  Interference intercept(Phase phase, const CallSite& site, const Process& /*caller*/) override {
    return plan[{phase, static_cast<char>(site.operation)}];
  }

  void note(const std::string& what) {
    log.push_back(fmt::format("{} {}", scheduler.now().time_since_epoch() / 1ms, what));
  }

  void call(char name, std::optional<Duration> timeout = std::nullopt, Duration hold = {}) {
    connection->call<int>(
        {{static_cast<std::uint8_t>(name), {}}, 0, timeout},
        [=, this](const Responder<int>& respond) {
          note(fmt::format("serve {}", name));
          server.process().after(hold, [respond] { respond(1); });
        },
        [=, this](const Reply<int>& reply) {
          constexpr std::array outcomes{"ok",      "timeout", "disconnected",
                                        "refused", "failed",  "failed"};
          note(fmt::format("{} {}", outcomes.at(static_cast<std::size_t>(reply.failure)), name));
        });
  }

  const Log& drain() {
    while (scheduler.next_event() != never) scheduler.step();
    return log;
  }

  Scheduler scheduler;
  Host host{HostId{0}, "A"};
  Host server_host{HostId{1}, "server"};
  Process client{scheduler, host};
  Process clock{scheduler, server_host};
  Network network{scheduler, Random(1), *this};
  Server server{network, server_host, Zone{0}, Latency::fixed(10ms)};
  ConnectionPtr connection = Connection::open(client, server, OnTimeout::close);
  std::map<std::pair<Phase, char>, Interference> plan;
  Log log;
};

TEST_F(NetworkTest, ACallTakesItsLatency) {
  call('a');
  EXPECT_EQ(drain(), (Log{"5 serve a", "10 ok a"}));
}

TEST_F(NetworkTest, TheServerTakesOneRequestAtATime) {
  call('a', std::nullopt, 100ms);
  call('b');
  EXPECT_EQ(drain(), (Log{"5 serve a", "105 serve b", "110 ok a", "110 ok b"}));
}

TEST_F(NetworkTest, ADelayedRequestHoldsThoseBehindIt) {
  plan[{Phase::before, 'a'}].delay = 1s;
  call('a');
  call('b');
  EXPECT_EQ(drain(), (Log{"1005 serve a", "1005 serve b", "1010 ok a", "1010 ok b"}));
}

TEST_F(NetworkTest, ADelayedReplyHoldsThoseBehindIt) {
  plan[{Phase::after, 'a'}].delay = 1s;
  call('a');
  call('b');
  EXPECT_EQ(drain(), (Log{"5 serve a", "5 serve b", "1010 ok a", "1010 ok b"}));
}

TEST_F(NetworkTest, ALateRequestLandsAfterItsCallerGaveUpAndTheCloseFollowsIt) {
  connection->on_close([this] { note("closed"); });
  plan[{Phase::before, 'a'}].delay = 1s;
  call('a', 100ms);
  EXPECT_EQ(drain(), (Log{"100 timeout a", "1005 serve a", "1005 closed"}));
}

TEST_F(NetworkTest, ALostRequestSilencesTheConnectionUntilATimeoutClosesIt) {
  plan[{Phase::before, 'a'}].drop = true;
  call('a', 100ms);
  call('b', 1s);
  EXPECT_EQ(drain(), (Log{"100 timeout a", "100 disconnected b"}));
  EXPECT_FALSE(connection->is_open());
}

TEST_F(NetworkTest, ALostReplyWithNoTimeoutIsResetAfterFifteenMinutes) {
  plan[{Phase::after, 'a'}].drop = true;
  call('a');
  EXPECT_EQ(drain(), (Log{"5 serve a", "900005 disconnected a"}));
}

TEST_F(NetworkTest, AFailureBeforeIsNotServedAndOneAfterIs) {
  plan[{Phase::before, 'a'}].error = 1;
  plan[{Phase::after, 'b'}].error = 1;
  call('a');
  call('b');
  EXPECT_EQ(drain(), (Log{"0 failed a", "5 serve b", "10 failed b"}));
}

TEST_F(NetworkTest, WhatADeadProcessHadSentStillLands) {
  connection->on_close([this] { note("closed"); });
  call('a', 1s);
  client.kill();
  server.close_connections_of(client);
  EXPECT_EQ(drain(), (Log{"5 serve a", "5 closed"}));
}

TEST_F(NetworkTest, AReplyThatArrivedDuringAPauseBeatsItsTimeout) {
  call('a', 100ms);
  client.pause();
  clock.after(1s, [this] { client.resume(); });
  EXPECT_EQ(drain(), (Log{"5 serve a", "1000 ok a"}));
}

TEST_F(NetworkTest, IsolationHoldsARequestUntilItHeals) {
  host.isolate(Zone{0}, Time(1s));
  call('a');
  EXPECT_EQ(drain(), (Log{"1000 serve a", "1005 ok a"}));
}

TEST_F(NetworkTest, UnderIsolationTheServerLearnsOfACloseOnlyOnceItHeals) {
  connection->on_close([this] { note("closed"); });
  host.isolate(Zone{0}, Time(1s));
  call('a', 100ms);
  EXPECT_EQ(drain(), (Log{"100 timeout a", "1000 closed"}));
}

TEST_F(NetworkTest, AHungServerServesItsBacklogOnWaking) {
  server.start_outage(Outage::hang, 1s, clock);
  call('a', 100ms);
  EXPECT_EQ(drain(), (Log{"100 timeout a", "1000 serve a"}));
}

TEST_F(NetworkTest, ARefusingServerResetsOldConnectionsAndRefusesNewOnes) {
  call('a');
  server.start_outage(Outage::refuse, 1s, clock);
  connection = Connection::open(client, server, OnTimeout::close);
  call('b');
  EXPECT_EQ(drain(), (Log{"5 disconnected a", "5 refused b"}));
}

TEST_F(NetworkTest, ASlowServerRecovers) {
  server.slow_down(Latency::fixed(200ms), 1s, clock);
  call('a');
  clock.after(2s, [this] { call('b'); });
  EXPECT_EQ(drain(), (Log{"100 serve a", "200 ok a", "2005 serve b", "2010 ok b"}));
}

TEST_F(NetworkTest, ALinkReconnectsAtItsFirstAttemptAfterTheOutage) {
  Link link(client, server, OnTimeout::close, {100ms, 400ms});
  ASSERT_NE(link.connect(), nullptr);
  server.start_outage(Outage::refuse, 1200ms, clock);
  EXPECT_EQ(link.connect(), nullptr);
  EXPECT_EQ(link.next_attempt(), Time(100ms + 200ms + 400ms + 400ms + 400ms));
  clock.at(link.next_attempt(), [] {});
  drain();
  EXPECT_NE(link.connect(), nullptr);
}

}  // namespace
}  // namespace idemsim::sim
