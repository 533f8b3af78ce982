#include "live/clock/clock_follower.hpp"

#include <algorithm>
#include <charconv>
#include <csignal>
#include <fstream>
#include <set>

#include <fmt/format.h>
#include <sys/mman.h>

#include "base/input_error.hpp"
#include "live/clock.hpp"
#include "live/clock/timed_calls.hpp"
#include "live/servers/process_tree.hpp"

namespace idemsim::live {
namespace {

SharedClock* share_through(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  void* memory = MAP_FAILED;
  if (file >= 0 && ftruncate(file, sizeof(SharedClock)) == 0)
    memory = mmap(nullptr, sizeof(SharedClock), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) throw InputError("could not create the file " + path.string());
  // Otherwise the first use of a page would fill megabytes around it with zeros.
  madvise(memory, sizeof(SharedClock), MADV_RANDOM);
  return static_cast<SharedClock*>(memory);
}

// The line NSpid has a thread's id in each namespace, with its own last.
pid_t id_in_its_namespace(pid_t thread) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) return std::stoi(line.substr(line.rfind('\t')));
  }
  return thread;
}

}  // namespace

ClockFollower::ClockFollower(Kind of_kind, std::filesystem::path shared_file)
    : kind(of_kind), file(std::move(shared_file)), shared_(share_through(file)) {}

ClockFollower::~ClockFollower() {
  munmap(shared_, sizeof(SharedClock));
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
}

std::int64_t ClockFollower::now() const {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count() + shared_->offset;
}

// Go does not say when its waits end, so all its threads are woken. It takes SIGURG for a request
// to let another goroutine run.
void ClockFollower::set_offsets(std::chrono::nanoseconds offset,
                                std::chrono::nanoseconds calendar_lead) {
  shared_->offset = offset.count();
  shared_->calendar_lead = calendar_lead.count();
  for (const auto& [id, process] : processes_) {
    if (!process.go_clock) continue;
    process.go_clock->set_offset(offset + calendar_lead);
    for (const auto& [thread_id, thread] : process.threads) {
      tgkill(id, thread_id, SIGURG);
      running_.emplace(id, thread_id);
    }
  }
}

// The signals for a paused process would pile up, so each deadline gets only one here.
void ClockFollower::wake_those_due() {
  const std::int64_t time = now();
  const auto is_newly_due = [time](std::int64_t deadline, std::int64_t& woken_for) {
    return deadline != 0 && deadline <= time && std::exchange(woken_for, deadline) != deadline;
  };
  for (auto& [id, process] : processes_) {
    if (is_newly_due(shared_->tasks[process.own_id].alarm, process.woken_for))
      kill(id, wake_signal);
    for (auto& [thread_id, thread] : process.threads) {
      if (thread.role != ThreadRole::ordinary ||
          !is_newly_due(shared_->tasks[thread.own_id].deadline, thread.woken_for))
        continue;
      tgkill(id, thread_id, wake_signal);
      running_.emplace(id, thread_id);
    }
  }
}

bool ClockFollower::adopt(NewThreads::Owner owner) {
  const pid_t id = owner.process;
  const bool is_its_own =
      id == root || (kind != Kind::idemsim && processes_.contains(owner.parent));
  clockid_t cpu_clock = 0;
  if (is_its_own && !processes_.contains(id) && clock_getcpuclockid(id, &cpu_clock) == 0)
    processes_.emplace(id, Process{id_in_its_namespace(id), cpu_clock});
  return processes_.contains(id) && list_threads_of(id, processes_.at(id));
}

void ClockFollower::forget_ended_threads() {
  for (const pid_t id : std::exchange(with_ended_threads_, {})) {
    list_threads_of(id, processes_.at(id));
    if (processes_.at(id).threads.empty() && kind != Kind::idemsim) processes_.erase(id);
  }
}

bool ClockFollower::list_threads_of(pid_t id, Process& process) {
  std::set<pid_t> present = ids_in(fmt::format("/proc/{}/task", id));
  if (kind == Kind::idemsim) present.erase(gettid());
  std::erase_if(process.threads, [&](const auto& each) { return !present.contains(each.first); });
  bool has_a_new_thread = false;
  for (const pid_t thread : present) {
    if (process.threads.contains(thread)) continue;
    has_a_new_thread = true;
    process.threads.emplace(thread,
                            Thread{id_in_its_namespace(thread),
                                   ProcFile(fmt::format("/proc/{}/task/{}/stat", id, thread))});
  }
  if (kind != Kind::service || !has_a_new_thread) return has_a_new_thread;
  // A Go program starts threads just after its clock has been changed. It may also have become
  // another program since.
  process.go_clock.reset();
  if (std::optional<GoClock> found = GoClock::of(id)) process.go_clock.emplace(std::move(*found));
  return true;
}

Busy ClockFollower::look_at(pid_t id, Process& process, pid_t thread_id, Thread& thread) {
  if (thread.role == ThreadRole::unrelated) return Busy::no;
  const SharedClock::Task& task = shared_->tasks[thread.own_id];
  const auto [name, state, parent] = parse_stat(thread.stat.beginning());
  if (state == 'S' && name != thread.name) {
    thread.name = name;
    thread.role = role_of_a_thread(name, kind == Kind::broker);
  }
  if (state == 'X') with_ended_threads_.insert(id);
  // A process shows as a zombie a moment before it wakes its parent.
  if (state == 'Z' && !std::exchange(thread.was_seen_as_a_zombie, true)) return Busy::running;
  if (state == 'R' || state == 'D' || state == 'X') return Busy::running;
  if (state != 'S' || thread.role != ThreadRole::ordinary) return Busy::no;

  // The signal is lost if it comes just before the thread begins to wait.
  const std::int64_t time = now();
  if (const std::int64_t deadline = task.deadline; deadline != 0 && deadline <= time) {
    tgkill(id, thread_id, wake_signal);
    return Busy::running;
  }
  if (task.deadline != 0 || kind != Kind::service || process.go_clock || name == keeper_name)
    return Busy::no;

  if (!thread.system_call)
    thread.system_call.emplace(fmt::format("/proc/{}/task/{}/syscall", id, thread_id));
  const std::string_view call = thread.system_call->beginning();
  if (call.starts_with("running")) return Busy::running;
  const std::string_view timed = timed_call_in(call, shared_->has_socket_timeouts);
  if (task.deadline != 0 || (timed.empty() && !call.empty())) return Busy::no;
  real_wait = call.empty()
                  ? fmt::format(R"(Linux does not show what its thread "{}" waits for)", name)
                  : fmt::format(R"(its thread "{}" waits in real time, in {})", name, timed);
  return Busy::waiting_in_real_time;
}

// A thread that has noted its next deadline is about to wait, which saves reading its state.
bool ClockFollower::is_still_running() {
  forget_ended_threads();
  const std::int64_t time = now();
  for (; !running_.empty(); running_.erase(running_.begin())) {
    const auto [id, thread_id] = *running_.begin();
    const auto process = processes_.find(id);
    if (process == processes_.end() || !process->second.threads.contains(thread_id)) continue;
    Thread& thread = process->second.threads.at(thread_id);
    if (shared_->tasks[thread.own_id].deadline > time) continue;
    if (look_at(id, process->second, thread_id, thread) == Busy::running) return true;
  }
  return false;
}

Busy ClockFollower::look(bool ignores_running) {
  forget_ended_threads();
  if (kind == Kind::service && shared_->has_a_real_timer) {
    real_wait = "it has a periodic timer or a POSIX timer, which runs in real time";
    return Busy::waiting_in_real_time;
  }
  for (auto& [id, process] : processes_) {
    for (auto& [thread_id, thread] : process.threads) {
      const Busy busy = look_at(id, process, thread_id, thread);
      if (busy == Busy::no || (busy == Busy::running && ignores_running)) continue;
      running_.emplace(id, thread_id);
      return busy;
    }
  }
  return Busy::no;
}

std::chrono::nanoseconds ClockFollower::cpu_time() const {
  std::chrono::nanoseconds total{};
  for (const auto& [id, process] : processes_) {
    timespec used{};
    clock_gettime(process.cpu_clock, &used);
    total += std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  }
  return total;
}

}  // namespace idemsim::live
