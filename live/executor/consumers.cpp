#include "live/executor/consumers.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace idemsim::live {

class Consumers::RealProcess final : public harness::ConsumerProcess {
 public:
  RealProcess(Consumers& all, sim::Process& spawned, const Launch& launch)
      : ConsumerProcess(spawned), all_(all), child_(launch) {
    all_.lives_.push_back(this);
  }
  ~RealProcess() override {
    std::erase(all_.lives_, this);
    all_.witness_.forget(process.host().id());
  }

  void run(std::function<void()> on_finish) override { on_finish_ = std::move(on_finish); }
  void stop() override { child_.signal(SIGTERM); }
  void unwind() override { child_.signal(SIGKILL); }
  kafka::Positions in_progress() const override { return {}; }

  void follow_world(bool begun) {
    if (std::exchange(frozen_, process.paused()) != process.paused())
      child_.signal(frozen_ ? SIGSTOP : SIGCONT);
    if (child_.running()) return;
    if (!begun)
      child_.blame(
          fmt::format("consumer {} exited before the group had formed", process.host().name()));
    // With it gone, what is left would pass for a run that had met every redelivery.
    if (!stopping &&
        all_.witness_.world.scenario.kafka.client.on_exhausted != kafka::OnExhausted::stop)
      child_.blame(fmt::format("consumer {} exited by itself", process.host().name()));
    on_finish_();
  }

 private:
  Consumers& all_;
  Child child_;
  std::function<void()> on_finish_;
  bool frozen_ = false;
};

std::unique_ptr<harness::ConsumerProcess> Consumers::launch(sim::Process& process) {
  const harness::ConsumerId consumer = *harness::consumer_on(process.host().id());
  std::string name = process.host().name();
  std::ranges::replace(name, '/', '-');
  const Launch how{command_,
                   workspace_.log(fmt::format("consumer-{}-{}", ++launches_, name)),
                   {},
                   environment_(consumer)};
  return std::make_unique<RealProcess>(*this, process, how);
}

// One that has finished is destroyed only among the scheduler's deferred work.
void Consumers::follow_world(bool begun) {
  for (RealProcess* life : lives_) life->follow_world(begun);
}

sim::Process* Consumers::process_of(harness::ConsumerId consumer) const {
  for (RealProcess* life : lives_) {
    if (life->process.host().id() == host_of(consumer)) return &life->process;
  }
  return nullptr;
}

std::vector<sim::HostId> Consumers::running() const {
  std::vector<sim::HostId> hosts;
  hosts.reserve(lives_.size());
  for (const RealProcess* life : lives_) hosts.push_back(life->process.host().id());
  return hosts;
}

}  // namespace idemsim::live
