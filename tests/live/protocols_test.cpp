// What the proxies make of statements and commands that the reference consumers never send.
#include <gtest/gtest.h>

#include "harness/spec/names.hpp"
#include "live/wire/fields.hpp"
#include "live/wire/protocol.hpp"
#include "tests/support/servers_only.hpp"

namespace idemsim::test::protocols_test {
namespace {

class Protocols : public testing::Test, public ServersOnly {
 protected:
  Protocols() {
    observer.record_produced(Partition{0}, {PaymentId{0}});
    observer.on_handler_call(caller, PaymentId{0}, Operation::charge);
  }

  static std::string_view operation_of(live::Protocol& protocol, const std::string& request) {
    EXPECT_EQ(protocol.request_size(request + request), request.size());
    for (std::size_t size = 0; size < request.size(); ++size)
      EXPECT_EQ(protocol.request_size(request.substr(0, size)), 0U);
    live::Exchange exchange{request};
    protocol.parse_request(exchange);
    return exchange.operation ? harness::name_of(*exchange.operation) : "none";
  }

  live::TrafficObserver observer{world};
  sim::HostId caller = host('A').id();
};

TEST_F(Protocols, NameStatementsAsLibrariesWriteThem) {
  const auto protocol = live::postgres_protocol(observer, caller);
  for (const auto& [sql, operation] : std::vector<std::pair<std::string, std::string>>{
           {"-- name: Claim :exec\nINSERT INTO keys VALUES ('evt-1')", "db-insert"},
           {"/* load */ select * from keys where id = 'paid:1'", "db-select"},
           {"WITH won AS (INSERT INTO keys VALUES ('1') RETURNING 1) SELECT * FROM won",
            "db-insert"},
           {"DELETE FROM keys", "db-update"},
           {"COMMIT", "db-commit"},
           {"SELECT version FROM migrations /* open", "none"}}) {
    EXPECT_EQ(
        operation_of(*protocol,
                     'Q' + live::bytes_of(static_cast<std::int32_t>(sql.size() + 5)) + sql + '\0'),
        operation)
        << sql;
  }
}

TEST_F(Protocols, LeaveABackgroundReadOfRedisAlone) {
  const auto protocol = live::redis_protocol(observer, caller);
  EXPECT_EQ(operation_of(*protocol, "*2\r\n$3\r\nget\r\n$6\r\npaid:1\r\n"), "redis-get");
  EXPECT_EQ(operation_of(*protocol, "*2\r\n$3\r\nGET\r\n$5\r\nflags\r\n"), "none");
  EXPECT_EQ(operation_of(*protocol, "*3\r\n$4\r\nSADD\r\n$4\r\nseen\r\n$1\r\n1\r\n"),
            "redis-set-nx");
}

}  // namespace
}  // namespace idemsim::test::protocols_test
