// Which of the lines in the line agent's log are reported as the listener's unreached ones.
#include "live/coverage/line_log.hpp"

#include <gmock/gmock.h>

namespace idemsim::test::line_log_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<SourceLine> unreached(const std::string& start_up, const std::string& later) {
  return live::unreached_lines_in(start_up + later, start_up.size());
}

TEST(LineLog, OnlyAFileWithALineThatFirstRanAfterStartUpIsTheListeners) {
  const std::string start_up = R"(
method Config.java dataSource 5 6 7 .
ran Config.java 5 .
method Controller.java refund 5 6 .
method Listener.java onPayment 5 6 7 .)";
  const std::string an_order_and_a_restart = R"(
ran Listener.java 5 .
ran Config.java 5 .
ran Listener.java 7 .)";
  EXPECT_THAT(unreached(start_up, an_order_and_a_restart),
              ElementsAre(SourceLine{"Listener.java", 6}));
  EXPECT_THAT(unreached(start_up, ""), IsEmpty());
}

TEST(LineLog, BoilerplateAndStartUpAreLeftOutButALambdaIsNot) {
  const std::string start_up = R"(
method A.java <init> 1 2 3 .
method A.java getId 4 .
method A.java setId 5 6 .
method A.java toString 7 8 .
method A.java connect 9 10 .
method A.java onPayment 11 13 .
method A.java lambda$onPayment$0 12 .
method A.java onDeadLetter 14 15 .
ran A.java 9 .)";
  EXPECT_THAT(unreached(start_up, "\nran A.java 4 ."), IsEmpty());
  EXPECT_THAT(
      unreached(start_up, "\nran A.java 11 .\nran A.java 13 ."),
      ElementsAre(SourceLine{"A.java", 12}, SourceLine{"A.java", 14}, SourceLine{"A.java", 15}));
}

TEST(LineLog, AnEntryThatWasCutShortIsIgnored) {
  EXPECT_THAT(unreached("\nmethod A.java handle 21 22 23 .",
                        "\nran A.java 21 .\nmethod A.java handle 21 22 2\nran A.java 22 ."),
              ElementsAre(SourceLine{"A.java", 23}));
}

}  // namespace
}  // namespace idemsim::test::line_log_test
