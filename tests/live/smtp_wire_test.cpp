// Which order the proxy takes a mail for.
#include <gmock/gmock.h>

#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::smtp_wire_test {
namespace {

using SmtpWire = WireTest;

TEST_F(SmtpWire, FindsTheOrderUnderEachEncoding) {
  const auto protocol = live::smtp_protocol(observer, caller);
  EXPECT_EQ(calls_in(send(*protocol, "RCPT TO:<ann@example.com>\r\n")), "");
  for (const std::string body :
       {"Order 730000007", "Order=20=2373000=\r\n0007", "T3JkZXIgNzMw\r\nMDAwMDA3Lg=="}) {
    EXPECT_EQ(protocol->interim_reply("DATA\r\n"), "354 Go ahead\r\n");
    live::Exchange mail = send(*protocol, "DATA\r\nSubject: Receipt\r\n\r\n" + body + "\r\n.\r\n");
    answer(*protocol, mail, "250-Queued\r\n250 OK\r\n");
    EXPECT_EQ(calls_in(mail), "http 730000007") << body;
  }
  EXPECT_THAT(lines(), testing::Each("sends a mail to <ann@example.com>: 250"));
}

}  // namespace
}  // namespace idemsim::test::smtp_wire_test
