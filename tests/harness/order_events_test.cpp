// An order that has several events: how it is judged, and what its story shows.
#include <gmock/gmock.h>

#include "reports/story/timeline.hpp"
#include "tests/support/lua.hpp"

namespace idemsim::test::order_events_test {
namespace {

using testing::HasSubstr;
using testing::Not;

// It refunds only an order whose row says PAID, and `on_error` decides what a failed charge does.
Played paid_and_cancelled(const std::string& on_error, Settings settings = {}) {
  return play_file(R"(function handle(record)
        if record.type == 'cancellation' then
          if db.select('paid', record.order_id) then refund(record, 'refund') end
          return
        end
        local charged, err = pcall(charge, record, record.order_id)
        if not charged then )" +
                       on_error + R"( end
        db.insert_if_absent('paid', record.order_id)
      end)",
                   R"("workload": {"orders": [{"id": "1"}, {"id": "2", "at": "3s"},
                        {"id": "c1", "order_id": "1", "type": "cancellation", "at": "5s"}]},
        "script": [{"when": {"after": "charge"}, "do": "fail", "error": "server-error"}])",
                   settings);
}

std::string story_of(const Played& run, std::string_view record) {
  reports::Timeline timeline(run.scenario, *run.scenario.workload.find(record));
  for (const Trace::Entry& entry : run.trace) timeline.add(entry);
  return timeline.render();
}

TEST(OrderEvents, NoRefundIsMissingForAPaymentThatIsSetAside) {
  EXPECT_EQ(paid_and_cancelled("return park()").outcome(), "safe");
  EXPECT_EQ(paid_and_cancelled("error(err)", {"client.on_exhausted=dead-letter"}).outcome(),
            "safe");
}

TEST(OrderEvents, ARefundIsMissingIfNobodyIsToldOfThePayment) {
  EXPECT_EQ(paid_and_cancelled("return").outcome(), "lost-order");
}

TEST(OrderEvents, OnlyACancellationThatCanBeReadExcusesItsPayment) {
  const auto outcome = [](const std::string& other_event) {
    return play_file(
               "function handle(record) if record.payment_id ~= '1' then return park() end end",
               R"("client": {"on_exhausted": "dead-letter"},
        "script": [{"when": {"before": "fetch"}, "do": "delay", "for": "1ms"}],
        "workload": {"orders": [{"id": "e1", "order_id": "1", "at": "1s", )" +
                   other_event + R"(}, {"id": "1", "at": "2s"}]})")
        .outcome();
  };
  EXPECT_EQ(outcome(R"("type": "cancellation")"), "safe");
  EXPECT_EQ(outcome(R"("type": "cancellation", "malformed": true)"), "lost-order");
  EXPECT_EQ(outcome(R"("type": "shipment")"), "lost-order");
}

TEST(OrderEvents, TheStoryOfEachShowsTheOthers) {
  const Played run = paid_and_cancelled("return park()");
  for (const char* record : {"1", "c1"}) {
    const std::string story = story_of(run, record);
    EXPECT_THAT(story, HasSubstr("CHARGES order 1"));
    EXPECT_THAT(story, HasSubstr("parks order 1"));
    EXPECT_THAT(story, HasSubstr("receives the cancellation of order 1"));
    EXPECT_THAT(story, Not(HasSubstr("order 2")));
  }
}

}  // namespace
}  // namespace idemsim::test::order_events_test
