#include "harness/engine/world/simulated_process.hpp"

#include <algorithm>

#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

Handler handler_for(Stage& stage, bool relays) {
  const strategies::Program& program = *stage.scenario.strategy.program;
  if (!relays) return program.handler;
  return [relay = program.relay, &outbox = stage.outbox](Services& io, const Record& record) {
    return relay(io, record, outbox.pending.front().key);
  };
}

}  // namespace

Incarnation::Incarnation(Stage& stage, sim::Process& spawned, bool relays)
    : Life(spawned),
      stage_(stage),
      handler_(handler_for(stage, relays)),
      pool_(spawned, stage.database) {
  const Scenario& scenario = stage.scenario;
  if (relays) {
    sim::Thread& thread = new_thread();
    relay_.emplace(stage.environment, thread, new_services(thread), stage.outbox,
                   scenario.workload);
    return;
  }
  for (int place = 0; place < scenario.kafka.client.concurrency; ++place) {
    loops_.emplace_back(stage.kafka, *this, scenario.workload, place);
  }
}

ServiceClients& Incarnation::new_services(sim::Thread& thread) {
  const Backends backends{stage_.redis, stage_.database, pool_, stage_.gateway,
                          stage_.scenario.charge};
  return services_.emplace_back(stage_.environment, thread, backends, handler_);
}

kafka::Hand Incarnation::new_hand() {
  sim::Thread& thread = new_thread();
  return {thread,
          [&services = new_services(thread), &ledger = stage_.ledger](const Record& record) {
            return services.handle(record, ++ledger[record.payment].deliveries);
          }};
}

void Incarnation::begin_as(const kafka::Group::Seat& seat) {
  std::next(loops_.begin(), seat.thread)->begin_as(seat);
}

void Incarnation::run(std::function<void()> on_finish) {
  if (relay_) return threads_.front().start(relay_->run(), std::move(on_finish));
  running_ = loops_.size();
  for (kafka::PollLoop& loop : loops_) {
    loop.thread().start(loop.run(), [this, on_finish, &life = process] {
      if (life.alive()) --running_ == 0 ? on_finish() : stop();
    });
  }
}

void Incarnation::stop() {
  if (relay_) relay_->stop();
  for (kafka::PollLoop& loop : loops_) loop.stop();
}

void Incarnation::unwind() {
  for (sim::Thread& thread : threads_) thread.unwind();
}

kafka::Positions Incarnation::in_hand() const {
  kafka::Positions records;
  for (const kafka::PollLoop& loop : loops_)
    std::ranges::copy(loop.in_hand(), std::back_inserter(records));
  return records;
}

}  // namespace idemsim::harness
