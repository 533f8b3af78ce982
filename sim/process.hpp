#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/scheduler.hpp"

namespace idemsim::sim {

enum class HostId : std::uint32_t {};
/// A set of servers that a host can be cut off from as one.
enum class Zone : std::uint8_t {};

/// A named machine. It outlives the processes that run on it, and so does its isolation.
class Host {
 public:
  Host(HostId id, std::string name);

  HostId id() const { return id_; }
  const std::string& name() const { return name_; }
  /// Identifies the host in random draws. It follows from the name alone.
  std::uint64_t key() const { return key_; }

  void isolate(Zone zone, Time until);
  Time isolated_until(Zone zone) const {
    const auto index = static_cast<std::size_t>(zone);
    return index < isolated_until_.size() ? isolated_until_[index] : Time{};
  }

 private:
  HostId id_;
  std::string name_;
  std::uint64_t key_;
  std::vector<Time> isolated_until_;
};

/// One incarnation of a program. A restart is a new Process, so nothing meant for the old one can
/// reach it.
class Process {
 public:
  Process(Scheduler& scheduler, Host& host) : scheduler_(scheduler), host_(host) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Withdraws its timers, so that a run can be torn down in any order.
  ~Process();

  Scheduler& scheduler() const { return scheduler_; }
  Host& host() const { return host_; }
  Time now() const { return scheduler_.now(); }

  bool alive() const { return alive_; }
  bool paused() const { return pauses_ > 0; }
  bool running() const { return alive_ && pauses_ == 0; }

  void at(Time time, std::function<void()> action) {
    scheduler_.run_once(*this, time, std::move(action));
  }
  void after(Duration delay, std::function<void()> action) { at(now() + delay, std::move(action)); }

  /// Pauses nest. Once the last has ended, held events run in the order they fell due.
  void pause();
  void resume();
  void kill();

 private:
  friend class Scheduler;
  friend class Timer;

  void release_held();

  Scheduler& scheduler_;
  Host& host_;
  std::vector<Timer*> held_;
  std::uint32_t pauses_ = 0;
  bool alive_ = true;
};

}  // namespace idemsim::sim
