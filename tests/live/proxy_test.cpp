// The proxy between two loopback sockets, which the test plays as a Redis client and as Redis.
#include "live/proxy/proxy.hpp"

#include <gmock/gmock.h>

#include "live/proxy/dispatcher.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::proxy_test {
namespace {

using namespace std::chrono_literals;
using sim::Phase;
using testing::ElementsAre;

constexpr std::string_view write_of_102 = "*3\r\n$3\r\nSET\r\n$8\r\npaid:102\r\n$1\r\n1\r\n";

class ProxyOnLoopback : public WireTest, public live::ProxyContext {
 public:
  live::Clock::time_point now() const override { return time; }
  void catch_up() override {}
  sim::Interference intercept(Phase phase, const live::Call& /*call*/,
                              sim::Process& /*by*/) override {
    return faults[phase];
  }
  Timeout longest_hang(Service /*service*/) const override { return std::nullopt; }
  live::Awaitable<> next_turn() override { return live::sleep(2ms); }
  void stop_after(Duration /*delay*/) override {}
  std::shared_ptr<void> hold_the_clock() override { return nullptr; }
  live::CertificateAuthority* authority() override { return nullptr; }
  std::string address_dialled_from(std::uint16_t /*port*/) const override { return dialled; }
  sim::Process* process_of(harness::ConsumerId /*consumer*/) override { return &process; }
  std::optional<std::uint16_t> upstream(const live::ServerKind& /*kind*/,
                                        harness::ConsumerId /*consumer*/,
                                        std::size_t /*broker*/) override {
    return redis.port.number();
  }

 protected:
  /// Sends one command, and runs until the proxy has seen it.
  void send_the_write() {
    live::spawn(io, act_as_the_client());
    run_until([this] { return !observer.calls.all().empty(); });
  }

  void run_until(const std::function<bool()>& holds) {
    for (int round = 0; round < 5'000 && !holds(); ++round) io.run_for(2ms);
    ASSERT_TRUE(holds());
  }

  /// For whatever must not happen.
  void run_a_little() { io.run_for(30ms); }

  live::Clock::time_point time;
  std::map<Phase, sim::Interference> faults;
  std::string at_the_server;
  std::string at_the_client;
  bool is_closed = false;
  bool server_hangs_up = false;

  live::Awaitable<> act_as_the_client() {
    client = live::Socket(io);
    bool is_open = co_await live::connect(client, port_to_dial);
    book.add_connection(client.local_endpoint().port(), dialled);
    co_await live::write(client, first_bytes);
    while (is_open) is_open = co_await live::read_more(client, at_the_client);
    is_closed = true;
  }

  live::Awaitable<> act_as_redis(live::Socket socket) {
    for (;;) {
      const bool is_open = co_await live::read_more(socket, at_the_server);
      if (!is_open || server_hangs_up) co_return;
      co_await live::write(socket, "+OK\r\n");
    }
  }

  sim::Process process{world.scheduler, world.host(caller)};
  boost::asio::io_context io;
  live::Socket client{io};
  live::Listener redis{
      io, [this](live::Socket socket) { live::spawn(io, act_as_redis(std::move(socket))); }};
  live::Proxy proxy{io, *this, observer, live::server_for(Service::redis, service),
                    harness::ConsumerId{0}};
  live::Workspace workspace;
  live::AddressBook book{workspace.folder("addresses")};
  std::uint16_t port_to_dial = proxy.port();
  std::string dialled;
  std::string first_bytes{write_of_102};
};

TEST_F(ProxyOnLoopback, PassesACallOnAndTellsIt) {
  send_the_write();
  run_until([this] { return at_the_client == "+OK\r\n"; });
  EXPECT_EQ(at_the_server, write_of_102);
  client.close();
  run_a_little();
  EXPECT_THAT(lines(), ElementsAre("Redis SET paid:102 1: OK"));
}

TEST_F(ProxyOnLoopback, TakesOnlyAClientThatHasNeverSpokenForOneOfMySql) {
  live::Proxy database{io, *this, observer, live::server_for(Service::database, service),
                       harness::ConsumerId{0}};
  const auto connect_to_it = [&](live::Socket& socket) {
    socket.connect({boost::asio::ip::address_v4::loopback(), database.port()});
    run_a_little();
  };
  live::Socket silent(io);
  connect_to_it(silent);
  time += 11s;
  EXPECT_THROW(database.sync_with_world(), InputError);

  live::Socket speaking(io);
  connect_to_it(speaking);
  speaking.send(boost::asio::buffer(std::string(2, '\0')));
  run_until([&] {
    try {
      database.sync_with_world();
      return true;
    } catch (const InputError&) {
      return false;
    }
  });
}

TEST_F(ProxyOnLoopback, TellsACallThatTheServerLeavesUnanswered) {
  server_hangs_up = true;
  send_the_write();
  run_until([this] { return is_closed; });
  client.close();
  run_a_little();
  EXPECT_THAT(lines(),
              ElementsAre("Redis SET paid:102 1: no reply; the server has closed the connection"));
}

class ProxyWithASlowCall : public ProxyOnLoopback,
                           public testing::WithParamInterface<std::tuple<Phase, bool>> {};

TEST_P(ProxyWithASlowCall, TellsOnceThatTheServiceHasGivenItUp) {
  const auto [phase, is_dropped] = GetParam();
  faults[phase] = {.drop = is_dropped, .delay = is_dropped ? 0min : 10min};
  send_the_write();
  run_a_little();
  client.close();
  run_until([this] { return !lines().empty(); });
  time += 10min;
  run_a_little();
  EXPECT_THAT(lines(),
              ElementsAre("Redis SET paid:102 1: no reply; the service closes the connection"));
}

INSTANTIATE_TEST_SUITE_P(DroppedOrDelayed, ProxyWithASlowCall,
                         testing::Combine(testing::Values(Phase::before, Phase::after),
                                          testing::Bool()));

TEST_F(ProxyOnLoopback, AnErrorBeforeTheCallKeepsItFromTheServer) {
  faults[Phase::before].error = static_cast<std::uint8_t>(ErrorKind::read_only);
  send_the_write();
  run_until([this] { return at_the_client.starts_with("-READONLY"); });
  EXPECT_EQ(at_the_server.find("paid:102"), std::string::npos);
}

TEST_F(ProxyOnLoopback, ADroppedReplyLeavesTheWriteDoneAndTheClientWaiting) {
  faults[Phase::after].drop = true;
  send_the_write();
  run_until([this] { return at_the_server == write_of_102; });
  run_a_little();
  EXPECT_TRUE(at_the_client.empty() && !is_closed);
}

TEST_F(ProxyOnLoopback, AResetAfterTheCallClosesTheConnectionWithNoReply) {
  faults[Phase::after].reset = true;
  send_the_write();
  run_until([this] { return is_closed; });
  EXPECT_EQ(at_the_server, write_of_102);
  EXPECT_EQ(at_the_client, "");
}

TEST_F(ProxyOnLoopback, ADelayLastsUntilTheClockHasMovedOn) {
  faults[Phase::before].delay = 10min;
  send_the_write();
  time += 9min;
  run_a_little();
  EXPECT_EQ(at_the_server, "");
  time += 1min;
  run_until([this] { return at_the_server == write_of_102; });
}

TEST_F(ProxyOnLoopback, RefusesTlsIfTheServiceTrustsNoAuthority) {
  first_bytes = "\x16\x03\x01";
  live::spawn(io, act_as_the_client());
  EXPECT_THAT([this] { run_until([] { return false; }); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("Redis with TLS")));
}

class ProxyAtAnyAddress : public ProxyOnLoopback {
 protected:
  ProxyAtAnyAddress() {
    service.ignore_unreachable = {"metrics.*"};
    observer.on_unanswered = [this](const std::string& address, const std::string& cause) {
      unanswered = address + ": " + cause;
    };
    dispatcher.add_instance("0", {&proxy});
  }

  void dial(const std::string& address) { port_to_dial = book.port_for("0", dialled = address); }

  live::Dispatcher dispatcher{io, *this, book, observer};
  std::string unanswered;
};

TEST_F(ProxyAtAnyAddress, IsFoundByTheFirstBytesAndThenDirectly) {
  dial("cache.invalid:7001");
  EXPECT_NE(port_to_dial, proxy.port());
  send_the_write();
  run_until([this] { return at_the_client == "+OK\r\n"; });
  EXPECT_EQ(book.port_for("0", "cache.invalid:7001"), proxy.port());
  EXPECT_EQ(book.port_for("0", "metrics.invalid:7001"), 0);
}

TEST_F(ProxyAtAnyAddress, NamesAProtocolThatItLacks) {
  using namespace std::string_literals;
  for (const auto& [address, bytes, cause] : std::vector<std::array<std::string, 3>>{
           {"queue.invalid:5672", "AMQP\0\0\x09\1"s, "the port of AMQP"},
           {"bus.invalid:4222", "", "the port of NATS"},
           {"risk.invalid:50051", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "gRPC"},
           {"odd.invalid:7002", "hello?", "begins with hello?"}}) {
    dial(address);
    first_bytes = bytes;
    is_closed = false;
    live::spawn(io, act_as_the_client());
    run_until([this] { return is_closed; });
    EXPECT_THAT(unanswered,
                testing::AllOf(testing::StartsWith(address), testing::HasSubstr(cause)));
    EXPECT_EQ(book.port_for("0", address), 0);
  }
}

}  // namespace
}  // namespace idemsim::test::proxy_test
