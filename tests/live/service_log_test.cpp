// The lines of a service's log that go into an order's story.
#include "live/executor/service_log.hpp"

#include <fstream>

#include <gmock/gmock.h>

#include "live/service/order_ids.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::service_log_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using LinesOfAnOrder = InFolder;

TEST_F(LinesOfAnOrder, AreNewWholeAndWithoutTheirPrefixAndALoopGivesOnlyTwo) {
  live::OrderFinder finder;
  finder.add(PaymentId{0}, live::fresh_order(1), 0);
  finder.add(PaymentId{1}, live::fresh_order(2), 0);
  const live::ServiceLog::Files files{{sim::HostId{}, write("a.log", "earlier 730000001\n")}};
  live::ServiceLog log(files, finder);
  const auto after_logging = [&](const std::string& text) {
    std::ofstream(folder / "a.log", std::ios::app) << text;
    std::vector<std::string> messages;
    for (const live::ServiceLog::Line& line : log.new_lines({PaymentId{0}}))
      messages.push_back(line.message);
    return messages;
  };

  EXPECT_THAT(
      after_logging("2027-01-02T09:11:05.964Z  INFO 7 --- [pay] [ntainer#0-0-C-1] "
                    "c.acme.Listener   : Charging 730000001\nCharging 730000002\nStarted\n"),
      ElementsAre("INFO Charging 730000001"));
  EXPECT_THAT(after_logging("730000001 is"), IsEmpty());
  EXPECT_THAT(after_logging(" \x1b[31mdone\a\n"), ElementsAre(R"(730000001 is done\x07)"));
  EXPECT_THAT(after_logging("try 1 of 730000001\ntry 2 of 730000001\ntry 3 of 730000001\n"),
              ElementsAre("try 1 of 730000001", "try 2 of 730000001"));
  EXPECT_THAT(
      after_logging("730000001: Authorization: Bearer abc, \"apiKey\": \"d\", redis://u:e@host:1 "
                    "sk_live_f\n"),
      ElementsAre(
          R"(730000001: Authorization: Bearer ***, "apiKey": "***", redis://u:***@host:1 sk_live_***)"));
}

}  // namespace
}  // namespace idemsim::test::service_log_test
