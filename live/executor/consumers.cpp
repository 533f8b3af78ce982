#include "live/executor/consumers.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace idemsim::live {

class Consumers::RealProcess final : public harness::ConsumerProcess {
 public:
  RealProcess(Consumers& all, sim::Process& spawned, const LaunchOptions& launch)
      : ConsumerProcess(spawned), all_(all), child_(launch) {
    all_.processes_.push_back(this);
  }
  ~RealProcess() override {
    std::erase(all_.processes_, this);
    all_.observer_.forget(process.host().id());
  }

  void run(std::function<void()> on_finish) override { on_finish_ = std::move(on_finish); }
  void stop() override { child_.signal(SIGTERM); }
  void unwind() override { child_.signal(SIGKILL); }
  kafka::Positions in_progress() const override { return {}; }

  void sync_with_world(bool begun) {
    if (std::exchange(paused_, process.paused()) != process.paused())
      child_.signal(paused_ ? SIGSTOP : SIGCONT);
    if (child_.running()) return;
    if (!begun)
      child_.fail_with_log(
          fmt::format("consumer {} exited before the group had formed", process.host().name()));
    // A consumer that has exited cannot charge twice, so the rest of the run would look safe.
    if (!stopping &&
        all_.observer_.world.scenario.kafka.client.on_exhausted != kafka::OnExhausted::stop)
      child_.fail_with_log(
          fmt::format("consumer {} exited by itself, but it must run until it gets SIGTERM",
                      process.host().name()));
    on_finish_();
  }

 private:
  Consumers& all_;
  ChildProcess child_;
  std::function<void()> on_finish_;
  bool paused_ = false;
};

std::unique_ptr<harness::ConsumerProcess> Consumers::launch(sim::Process& process) {
  const harness::ConsumerId consumer = *harness::consumer_on(process.host().id());
  std::string name = process.host().name();
  std::ranges::replace(name, '/', '-');
  const LaunchOptions how{command_,
                          workspace_.log(fmt::format("consumer-{}-{}", ++launches_, name)),
                          {},
                          environment_(consumer)};
  return std::make_unique<RealProcess>(*this, process, how);
}

// The list cannot change during this loop: the scheduler destroys a finished process only later.
void Consumers::sync_with_world(bool begun) {
  for (RealProcess* running_process : processes_) running_process->sync_with_world(begun);
}

sim::Process* Consumers::process_of(harness::ConsumerId consumer) const {
  for (RealProcess* running_process : processes_) {
    if (running_process->process.host().id() == host_of(consumer)) return &running_process->process;
  }
  return nullptr;
}

std::vector<sim::HostId> Consumers::running() const {
  std::vector<sim::HostId> hosts;
  hosts.reserve(processes_.size());
  for (const RealProcess* running_process : processes_)
    hosts.push_back(running_process->process.host().id());
  return hosts;
}

}  // namespace idemsim::live
