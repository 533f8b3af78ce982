// What the traffic of a finding shows the service to have done wrong.
#include "studies/service/mistake.hpp"

#include <gmock/gmock.h>

#include "live/service/order_ids.hpp"
#include "sim/hash.hpp"
#include "studies/service/service_fix.hpp"

namespace idemsim::test::mistake_test {
namespace {

using harness::Action;
using sim::Phase;
using Kind = studies::Mistake::Kind;

// A test writes down one order's traffic, in which a call's text also stands for its place.
class MistakeInTraffic : public testing::Test {
 protected:
  MistakeInTraffic() {
    played_.played.scenario.workload.listed = {live::fresh_order(1)};
    live::Effect& receipt = service_.effects.emplace_back();
    receipt.name = "receipt";
    receipt.kind = live::Effect::Kind::topic;
    receipt.topics = {"receipts"};
    add(event::Appended{order_, Partition{0}, Offset{0}});
    deliver();
  }

  void add(Event event, std::string detail = "") {
    played_.trace.push_back({tick(), std::move(event), std::move(detail)});
  }
  void deliver() { add(event::Delivered{{}, order_, Partition{0}, Offset{0}}); }
  void deliver_a_later_event() {
    add(event::Appended{order_, Partition{0}, Offset{1}});
    add(event::Delivered{{}, order_, Partition{0}, Offset{1}});
  }
  void charged(std::uint32_t nth) { add(event::Charged{{}, order_, nth}); }
  void commit_the_offset() { add(event::OffsetCommitted{{}, Partition{0}, Offset{0}, Offset{1}}); }

  void send(Operation operation, const std::string& text, live::CallDetails details = {}) {
    played_.points.push_back(
        {.trigger = {.operation = operation, .order = order_, .nth = ++counts_[operation]},
         .place = sim::hash_text(text),
         .call = text,
         .follows_a_fault = !played_.played.scenario.script.empty(),
         .details = std::move(details),
         .at = tick()});
    played_.points.back().trigger.phase = Phase::before;
  }
  void handle(bool is_uncommitted = false) {
    live::SeenPoint point = played_.points.back();
    point.trigger.phase = Phase::after;
    point.is_uncommitted = is_uncommitted;
    point.at = tick();
    played_.points.push_back(point);
  }
  void call(Operation operation, const std::string& text, live::CallDetails details = {}) {
    send(operation, text, std::move(details));
    handle();
  }
  void end_with_an_error() {
    const live::SeenPoint& point = played_.points.back();
    add(event::RealCallEnded{{}, order_, point.trigger.operation, true, point.place});
  }
  void strike(Action action) {
    harness::Step& step = played_.played.scenario.script.emplace_back();
    step.when = played_.points.back().trigger;
    step.action = action;
    add(event::StepFired{});
    played_.has_left_a_call_hanging = action == Action::drop;
  }

  void expect(const live::Harm& harm, Kind kind, const std::string& text, std::uint32_t nth = 1) {
    const auto mistake = studies::mistake_in(played_, harm, order_, service_);
    ASSERT_TRUE(mistake && mistake->call != nullptr);
    EXPECT_EQ(mistake->kind, kind);
    EXPECT_EQ(mistake->call->call, text);
    EXPECT_EQ(mistake->call->trigger.nth, nth);
  }
  bool shows_a_mistake(const live::Harm& harm) const {
    return studies::mistake_in(played_, harm, order_, service_).has_value();
  }

  std::string spring_fix_for(const live::Harm& harm) const {
    return studies::fix_for(studies::mistake_in(played_, harm, order_, service_).value(), service_,
                            ChargeKind::gateway, live::Platform::spring_kafka, {})
        .fix.java;
  }

  void charge_twice(const std::string& first_key, const std::string& second_key) {
    call(Operation::charge, "POST", {"charge", first_key});
    charged(1);
    strike(Action::crash);
    call(Operation::charge, "POST", {"charge", second_key});
    charged(2);
    call(Operation::charge, "POST", {"charge", "a later one"});
  }

 private:
  Time tick() { return now_ += std::chrono::milliseconds(1); }

  PaymentId order_{0};
  live::ServiceFile service_ = live::service_by_contract({});
  live::PlayedCase played_;
  std::map<Operation, std::uint32_t> counts_;
  Time now_;
};

TEST_F(MistakeInTraffic, ASecondChargeWithNoKey) {
  charge_twice("", "");
  expect({Violation::double_charge}, Kind::no_idempotency_key, "POST", 2);
}

TEST_F(MistakeInTraffic, ASecondChargeWithAnotherKey) {
  charge_twice("a", "b");
  expect({Violation::double_charge}, Kind::changing_idempotency_key, "POST", 2);
}

TEST_F(MistakeInTraffic, ASecondChargeWithTheSameKey) {
  charge_twice("a", "a");
  expect({Violation::double_charge}, Kind::expired_idempotency_key, "POST", 2);
}

TEST_F(MistakeInTraffic, AKeyThatIsSetBeforeTheChargeIsBlamedAndNotTheChargeThatFailed) {
  call(Operation::redis_set_nx, "SETNX", {"paid:1"});
  send(Operation::charge, "POST");
  strike(Action::fail);
  deliver();
  call(Operation::redis_set_nx, "SETNX", {"paid:1"});
  expect({Violation::lost_order}, Kind::marker_before_the_work, "SETNX");
}

TEST_F(MistakeInTraffic, ARowThatWasRolledBackIsNoMarker) {
  call(Operation::db_select, "SELECT", {"handled"});
  send(Operation::db_insert, "INSERT", {"handled"});
  handle(/*is_uncommitted=*/true);
  send(Operation::charge, "POST");
  strike(Action::fail);
  call(Operation::db_rollback, "ROLLBACK");
  deliver();
  call(Operation::db_select, "SELECT", {"handled"});
  expect({Violation::lost_order}, Kind::skipping_error_handler, "POST");
}

TEST_F(MistakeInTraffic, ALaterEventOfTheOrderIsNeitherARetryNorCommittedAlready) {
  call(Operation::charge, "POST");
  commit_the_offset();
  deliver_a_later_event();
  send(Operation::db_update, "UPDATE");
  strike(Action::fail);
  end_with_an_error();
  expect({Violation::missing_effect, "receipt"}, Kind::swallowed_failure, "UPDATE");
}

TEST_F(MistakeInTraffic, InAKafkaTransactionTheFixRetriesAfterTheRollback) {
  send(Operation::charge, "POST");
  strike(Action::fail);
  end_with_an_error();
  EXPECT_THAT(spring_fix_for({Violation::lost_order}), testing::HasSubstr("DefaultErrorHandler"));
  call(Operation::txn_commit, "");
  EXPECT_THAT(spring_fix_for({Violation::lost_order}),
              testing::HasSubstr("DefaultAfterRollbackProcessor"));
}

TEST_F(MistakeInTraffic, AFailureThatIsNotRetried) {
  send(Operation::charge, "POST");
  strike(Action::fail);
  end_with_an_error();
  commit_the_offset();
  expect({Violation::lost_order}, Kind::swallowed_failure, "POST");
}

TEST_F(MistakeInTraffic, ACrashAfterTheOffsetWasCommitted) {
  commit_the_offset();
  send(Operation::charge, "POST");
  strike(Action::crash);
  expect({Violation::lost_order}, Kind::commit_before_the_work, "POST");
}

TEST_F(MistakeInTraffic, ACrashAloneExplainsNoLoss) {
  send(Operation::charge, "POST");
  strike(Action::crash);
  EXPECT_FALSE(shows_a_mistake({Violation::lost_order}));
}

TEST_F(MistakeInTraffic, ASendWithoutAcknowledgement) {
  send(Operation::publish, "send", {.target = "receipts", .acks = 0});
  strike(Action::reset);
  expect({Violation::missing_effect, "receipt"}, Kind::unacknowledged_send, "send");
}

TEST_F(MistakeInTraffic, ASendWhoseFailureNobodyWaitsFor) {
  commit_the_offset();
  send(Operation::publish, "send", {.target = "receipts"});
  strike(Action::fail);
  expect({Violation::missing_effect, "receipt"}, Kind::unawaited_send, "send");
}

TEST_F(MistakeInTraffic, ACallThatHangs) {
  call(Operation::db_select, "SELECT");
  strike(Action::drop);
  expect({Violation::stall}, Kind::no_timeout, "SELECT");
}

TEST_F(MistakeInTraffic, ACallThatFailsAgainAndAgain) {
  for (int attempt = 0; attempt < 5; ++attempt) {
    EXPECT_FALSE(shows_a_mistake({Violation::stall}));
    call(Operation::charge, "POST");
    end_with_an_error();
  }
  expect({Violation::stall}, Kind::endless_retry, "POST");
}

}  // namespace
}  // namespace idemsim::test::mistake_test
