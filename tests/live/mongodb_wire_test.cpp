// What the proxy makes of MongoDB's messages. The drivers themselves are tested in
// drivers_test.cpp.
#include <gmock/gmock.h>

#include "live/wire/mongodb_messages.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::mongodb_wire_test {
namespace {

using namespace std::string_literals;
using live::little_endian_bytes_of;
using live::MongodbMessage;
using testing::ElementsAre;
using testing::HasSubstr;

std::string with_its_size(const std::string& bytes) {
  return little_endian_bytes_of(static_cast<std::uint32_t>(bytes.size() + 4)) + bytes;
}

// An OP_MSG, with `document` in a sequence of its own, as drivers send what they insert.
std::string message(const std::string& body, const std::string& document = "") {
  const std::string sequence =
      document.empty()
          ? ""
          : '\1' + with_its_size("documents\0"s + live::Bson::from_json(document).bytes());
  return with_its_size(std::string(8, '\0') + little_endian_bytes_of(2013) + std::string(5, '\0') +
                       live::Bson::from_json(body).bytes() + sequence);
}

std::string in_a_transaction(const std::string& fields) {
  return "{" + fields + R"(, "lsid": {"id": 1}, "txnNumber": 1, "autocommit": false})";
}

class MongodbWire : public WireTest {
 protected:
  MongodbWire() { start_the_service(); }

  std::string error_for(const std::string& body, ErrorKind error, bool was_handled = false) {
    live::Exchange exchange = send(*protocol, message(body));
    exchange.error = static_cast<std::uint8_t>(error);
    exchange.was_handled = was_handled;
    return MongodbMessage(protocol->error_reply(exchange, message(R"({"ok": 1})"))).body.json();
  }

  std::unique_ptr<live::Protocol> protocol = live::mongodb_protocol(observer, caller);
};

TEST_F(MongodbWire, FindsTheOrderInEveryTypeThatDriversUse) {
  for (const std::string& id :
       {R"("730000007")"s, "730000007"s, "730000007.0"s,
        R"({"$uuid": ")" + live::uuid_text(live::uuid_of("730000007")) + "\"}",
        R"({"$oid": ")" + live::object_id_of("730000007") + "\"}"}) {
    EXPECT_EQ(calls_in(send(*protocol,
                            message(R"({"insert": "paid"})", R"({"order": {"id": )" + id + "}}"))),
              "db-insert 730000007")
        << id;
  }
  EXPECT_EQ(logged("insert paid {documents {order {id}}}").seen, 5U);
}

TEST_F(MongodbWire, RunsEveryCommandInOneDatabaseAndTellsItsResult) {
  live::Exchange insert =
      send(*protocol, message(R"({"insert": "paid", "$db": "shop"})", R"({"_id": "102"})"));
  EXPECT_EQ(MongodbMessage(insert.request).body.text_at("$db"), live::mongodb_database);
  answer(*protocol, insert,
         message(R"({"n": 0, "writeErrors": [{"code": 11000, "errmsg": "duplicate key"}]})"));
  EXPECT_THAT(
      lines(),
      ElementsAre(R"(insert paid {"documents": [{"_id": "102"}]}: ERROR 11000, duplicate key)"));
}

TEST_F(MongodbWire, FollowsATransactionAcrossConnections) {
  send(*protocol, message(in_a_transaction(R"("insert": "paid", "startTransaction": true)"),
                          R"({"_id": "102"})"));
  live::Exchange commit = send(*live::mongodb_protocol(observer, caller),
                               message(in_a_transaction(R"("commitTransaction": 1)")));
  EXPECT_EQ(calls_in(commit), "db-commit 102");
  commit.error = static_cast<std::uint8_t>(ErrorKind::unavailable);
  EXPECT_EQ(MongodbMessage(protocol->substitute_request(commit)).command(), "abortTransaction");
}

TEST_F(MongodbWire, LabelsAnErrorAsTheServerDoes) {
  const std::string write = R"("update": "paid", "id": "102")";
  EXPECT_THAT(error_for("{" + write + R"(, "txnNumber": 1})", ErrorKind::read_only),
              HasSubstr("RetryableWriteError"));
  EXPECT_THAT(error_for("{" + write + "}", ErrorKind::read_only),
              testing::Not(HasSubstr("Retryable")));
  EXPECT_THAT(error_for(in_a_transaction(write), ErrorKind::deadlock),
              HasSubstr("TransientTransactionError"));
  EXPECT_THAT(error_for("{" + write + "}", ErrorKind::unavailable, true),
              HasSubstr("writeConcernError"));
}

TEST_F(MongodbWire, NamesTheProxyAsTheOnlyMember) {
  protocol->proxy_port = 4000;
  std::string hello =
      message(R"({"setName": "rs0", "hosts": ["127.0.0.1:5000"], "me": "127.0.0.1:5000"})");
  protocol->adapt_reply({}, hello);
  EXPECT_THAT(MongodbMessage(hello).body.json(),
              testing::AllOf(HasSubstr(":4000"), testing::Not(HasSubstr(":5000"))));
}

}  // namespace
}  // namespace idemsim::test::mongodb_wire_test
