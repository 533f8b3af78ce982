// The kernel alone: 16 clients call one server, with a random latency and a timeout on each call.
// bench/peers has the same for other simulators.
#include <list>

#include <benchmark/benchmark.h>

#include "base/require.hpp"
#include "sim/connection.hpp"
#include "sim/thread.hpp"

namespace {

using namespace idemsim;
using namespace std::chrono_literals;

constexpr int clients = 16;
constexpr int calls_each = 5'000;

class NoFaults final : public sim::CallInterceptor {
 public:
  bool watches(std::uint8_t /*operation*/) const override { return false; }
  bool watches_background(std::uint8_t /*operation*/) const override { return false; }
  sim::Interference intercept(sim::Phase /*phase*/, const sim::CallSite& /*site*/,
                              const sim::Process& /*caller*/) override {
    return {};
  }
};

Task<> client(sim::Thread& thread, sim::Server& server, int number) {
  const auto connection = sim::Connection::open(thread.process(), server, sim::OnTimeout::close);
  for (int call = number * calls_each; call < (number + 1) * calls_each; ++call) {
    const auto start = [&](auto done) {
      connection->call<int>(
          {{}, static_cast<std::uint64_t>(call), 1s},
          [call](const sim::Responder<int>& respond) { respond(call); }, done);
    };
    const auto reply = co_await thread.await<sim::Reply<int>>(start);
    require(reply.failure == sim::Failure::none && reply.answer == call, "each call is answered");
  }
}

void kernel_round_trip(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    sim::Scheduler scheduler;
    sim::Host host(sim::HostId{0}, "host");
    NoFaults faults;
    sim::Network network{scheduler, sim::Random(1), faults};
    std::list<sim::Process> processes;
    sim::Server server(network, host, sim::Zone{0}, sim::Latency::uniform(2ms, 6ms));
    std::list<sim::Thread> threads;
    for (int number = 0; number < clients; ++number) {
      sim::Thread& thread = threads.emplace_back(processes.emplace_back(scheduler, host));
      thread.start(client(thread, server, number), [] {});
    }
    scheduler.run_deferred();
    while (scheduler.next_event() != sim::never) scheduler.step();
    require(scheduler.events(sim::Lane::foreground) == std::uint64_t{2} * clients * calls_each,
            "a round trip is two events");
  }
  state.SetItemsProcessed(state.iterations() * clients * calls_each);
}
BENCHMARK(kernel_round_trip);

}  // namespace
