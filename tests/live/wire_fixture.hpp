// A world with two orders, in which a test plays a client and a server to a proxy's protocol.
#pragma once

#include <gtest/gtest.h>

#include "harness/engine/faults/trigger_matcher.hpp"
#include "harness/spec/names.hpp"
#include "live/service/order_ids.hpp"
#include "live/wire/fields.hpp"
#include "live/wire/protocol.hpp"
#include "strategies/catalogue/catalogue.hpp"

namespace idemsim::test {

class WireTest : public testing::Test {
 protected:
  static constexpr PaymentId short_order{0};  // 102
  static constexpr PaymentId other_order{1};  // 103
  static constexpr PaymentId long_order{2};   // 730000007

  /// The consumer has fetched all three orders, and is working on 103.
  explicit WireTest(kafka::Settings settings = {})
      : scenario(with_three_orders(std::move(settings))) {
    for (const PaymentId order : {short_order, other_order, long_order}) {
      const kafka::Position position{Partition{0}, Offset{static_cast<std::int64_t>(order)}};
      observer.finder.add(order, scenario.workload[order], 0);
      observer.on_record(position, order);
      observer.on_fetch_response(caller, position, order);
    }
    observer.on_handler_call(caller, other_order, Operation::charge);
  }

  /// From here on there is a service file, both consumers have started, and `idle` has no order.
  void start_the_service() {
    service.path = "a.service.json";
    for (const sim::HostId host : {caller, idle}) {
      observer.group.on_assignment({host, "another-group", std::to_string(index(host))}, {});
      observer.on_assignments_changed(host);
    }
    const Time later(std::chrono::milliseconds(100));
    world.clock.at(later, [] {});
    while (world.now() < later) world.scheduler.step();
  }

  live::LoggedCall logged(const std::string& shape) const {
    for (const auto& [key, call] : observer.calls.all()) {
      if (call.shape == shape) return call;
    }
    ADD_FAILURE() << "the log has no call " << shape;
    return {};
  }

  /// Also checks that the request is recognised only once all of it has arrived.
  static live::Exchange send(live::Protocol& protocol, const std::string& request) {
    EXPECT_EQ(protocol.request_size(request + request), request.size());
    for (std::size_t size = 0; size < request.size(); ++size)
      EXPECT_EQ(protocol.request_size(request.substr(0, size)), 0U);
    live::Exchange exchange{request};
    protocol.parse_request(exchange);
    return exchange;
  }

  static void answer(live::Protocol& protocol, live::Exchange& exchange, const std::string& reply) {
    EXPECT_EQ(protocol.reply_size(reply + reply, &exchange), reply.size());
    protocol.on_reply_from_server(exchange, reply);
    protocol.on_reply_to_client(exchange, reply);
  }

  /// Such as "db-insert 102, db-commit 102".
  std::string calls_in(const live::Exchange& exchange) const {
    std::string text;
    for (const live::Call& call : exchange.calls) {
      text.append(text.empty() ? "" : ", ").append(harness::name_of(call.operation));
      for (const PaymentId order : call.orders) text += " " + scenario.workload[order].id;
    }
    return text;
  }

  /// The story's line for each call that has ended.
  std::vector<std::string> lines() const {
    std::vector<std::string> told;
    for (const Trace::Entry& entry : trace) {
      if (holds_alternative<event::RealCallEnded>(entry.event)) told.push_back(entry.detail);
    }
    return told;
  }

  static harness::Scenario with_three_orders(kafka::Settings settings) {
    harness::Scenario made{.strategy = {.program = strategies::find("none")->program({})}};
    made.kafka = std::move(settings);
    made.consumers = {"A", "B"};
    made.workload.listed = {{.id = "102", .order_id = "102", .event_id = "evt-102"},
                            {.id = "103", .order_id = "103", .event_id = "evt-103"},
                            live::fresh_order(7)};
    return made;
  }

  harness::Scenario scenario;
  live::ServiceFile service = live::service_by_contract({"service"});
  std::vector<Trace::Entry> trace;
  database::Storage storage;
  harness::TriggerMatcher triggers{scenario.script, nullptr};
  harness::World world{scenario, triggers, storage,
                       [this](const Trace::Entry& entry) { trace.push_back(entry); }};
  live::TrafficObserver observer{world, service};
  sim::HostId caller = host_of(harness::ConsumerId{0});
  sim::HostId idle = host_of(harness::ConsumerId{1});
};

}  // namespace idemsim::test
