#include "live/executor/consumers.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "live/coverage/line_agent.hpp"
#include "live/executor/contract.hpp"
#include "live/executor/known_failures.hpp"

namespace idemsim::live {

class Consumers::RealProcess final : public harness::ConsumerProcess {
 public:
  RealProcess(Consumers& all, sim::Process& spawned, LaunchOptions launch)
      : ConsumerProcess(spawned), all_(all), launch_(std::move(launch)) {
    if (!all_.start_one_at_a_time || !all_.is_one_starting()) start_child();
    all_.processes_.push_back(this);
  }
  ~RealProcess() override {
    std::erase(all_.processes_, this);
    all_.observer_.forget(process.host().id());
  }

  void run(std::function<void()> on_finish) override { on_finish_ = std::move(on_finish); }
  void stop() override {
    if (child_) child_->signal(SIGTERM);
  }
  void unwind() override {
    if (child_) child_->signal(SIGKILL);
  }

  void sync_with_world() {
    if (!child_) {
      const auto next = std::ranges::find(all_.processes_, false, &RealProcess::has_joined);
      if (*next == this && process.alive()) start_child();
      return;
    }
    if (std::exchange(paused_, process.paused()) != process.paused())
      child_->signal(paused_ ? SIGSTOP : SIGCONT);
    const sim::HostId host = process.host().id();
    has_joined = has_joined || all_.observer_.group.has_joined(host);
    if (child_->running() || !process.alive()) return;
    if (!stopping && must_go_without_classic_settings()) return start_child();
    if (!stopping && !has_joined && remove_a_refused_line_agent(launch_)) return start_child();
    if (const auto fault = stopping ? std::nullopt : all_.on_exit_(*harness::consumer_on(host))) {
      std::string cause = known_cause_of_failure(launch_);
      for (const std::string& hint : all_.observer_.hints)
        cause += (cause.empty() ? "" : ". ") + hint.substr(0, hint.size() - 1);
      child_->fail_with_log(fmt::format("consumer {} {}{}{}", process.host().name(), *fault,
                                        cause.empty() ? "" : ". ", cause));
    }
    on_finish_();
  }

  std::vector<pid_t> ids() const { return child_ ? child_->descendants() : std::vector<pid_t>(); }

  bool has_joined = false;

 private:
  void start_child() {
    has_classic_settings_ = !all_.uses_the_consumer_protocol_;
    if (!has_classic_settings_) {
      remove_classic_settings(launch_.variables);
      std::ofstream(launch_.log, std::ios::trunc).close();
    }
    child_.emplace(launch_);
  }

  // A service may choose group.protocol=consumer inside its jar, where idemsim cannot see it. Its
  // client then refuses to start with a session timeout, which under that protocol is the broker's.
  bool must_go_without_classic_settings() {
    if (has_joined || !has_classic_settings_ || !has_refused_classic_settings(launch_.log))
      return false;
    all_.uses_the_consumer_protocol_ = true;
    return true;
  }

  Consumers& all_;
  LaunchOptions launch_;
  std::optional<ChildProcess> child_;
  bool has_classic_settings_ = true;
  std::function<void()> on_finish_;
  bool paused_ = false;
};

std::unique_ptr<harness::ConsumerProcess> Consumers::launch(sim::Process& process) {
  const harness::ConsumerId consumer = *harness::consumer_on(process.host().id());
  std::string name = process.host().name();
  std::ranges::replace(name, '/', '-');
  LaunchOptions how = how_to_launch_(consumer);
  how.log = workspace_.log(fmt::format("consumer-{}-{}", ++launches_, name));
  logs[process.host().id()] = how.log;
  return std::make_unique<RealProcess>(*this, process, std::move(how));
}

// The list cannot change during this loop: the scheduler destroys a finished process only later.
void Consumers::sync_with_world() {
  for (RealProcess* running_process : processes_) running_process->sync_with_world();
}

sim::Process* Consumers::process_of(harness::ConsumerId consumer) const {
  for (RealProcess* running_process : processes_) {
    if (running_process->process.host().id() == host_of(consumer)) return &running_process->process;
  }
  return nullptr;
}

std::vector<pid_t> Consumers::process_ids_on(sim::HostId host) const {
  for (const RealProcess* running_process : processes_) {
    if (running_process->process.host().id() == host) return running_process->ids();
  }
  return {};
}

bool Consumers::is_one_starting() const {
  return !std::ranges::all_of(processes_, &RealProcess::has_joined);
}

std::vector<sim::HostId> Consumers::running() const {
  std::vector<sim::HostId> hosts;
  hosts.reserve(processes_.size());
  for (const RealProcess* running_process : processes_)
    hosts.push_back(running_process->process.host().id());
  return hosts;
}

}  // namespace idemsim::live
