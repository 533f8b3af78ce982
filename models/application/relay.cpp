#include "models/application/relay.hpp"

namespace idemsim {
namespace {

using namespace std::chrono_literals;

constexpr Duration poll_interval = 100ms;
constexpr Duration backoff = 1s;

// The thread may be destroyed before the event is due. That is safe, because its process is then
// dead, and the events of a dead process never run.
void wake_later(sim::Process& process, sim::Thread& thread) {
  process.after({}, [&thread] { thread.wake(); });
}

}  // namespace

Relay::Relay(kafka::Subscription& subscription, sim::Thread& thread, ServiceClients& services,
             Outbox& outbox, const Workload& workload)
    : environment_(subscription.cluster.environment()),
      thread_(thread),
      services_(services),
      outbox_(outbox),
      workload_(workload),
      context_(subscription, thread.process(), nullptr),
      publisher_(context_, workload) {
  services.publish_with(publisher_);
  outbox.on_entry = [&process = thread.process(), &thread] { wake_later(process, thread); };
}

void Relay::stop() {
  stopping_ = true;
  wake_later(thread_.process(), thread_);
}

Task<> Relay::run() {
  const sim::HostId host = thread_.process().host().id();
  while (!stopping_) {
    if (outbox_.pending.empty()) {
      co_await thread_.wait();
      co_await thread_.sleep(poll_interval);
      continue;
    }
    const PaymentId id = outbox_.pending.front().payment;
    Record record = workload_.record_of(id);
    environment_.payloads.fill_in(record);
    record.key = outbox_.pending.front().key;
    environment_.trace.emit(event::Relayed{host, id}, outbox_.table);

    const std::uint32_t attempt = ++environment_.ledger[id].attempts;
    // The attempt number keys the random draws. Inverting its bits keeps the relay's keys apart
    // from those of the consumer's deliveries, which count up from a small number.
    const std::uint32_t occurrence = ~attempt;
    const Outcome outcome = co_await services_.handle(record, occurrence);
    if (std::holds_alternative<Park>(outcome)) {
      environment_.trace.emit(event::Handled{host, id, event::Handled::As::parked});
    } else if (!std::holds_alternative<Ack>(outcome)) {
      co_await thread_.sleep(backoff);
      continue;
    }
    outbox_.pending.pop_front();
    outbox_.last_progress = thread_.now();
  }
}

}  // namespace idemsim
