#include "live/clock/moved_clock.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <ranges>

#include <fmt/format.h>
#include <sys/resource.h>

#include "live/servers/child_process.hpp"

// The library is part of the program, so that no installation can lack it.
asm(R"(
  .pushsection .rodata
idemsim_clock_library_begin:
  .incbin ")" IDEMSIM_CLOCK_LIBRARY R"("
idemsim_clock_library_end:
  .popsection)");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the labels above.
extern "C" [[gnu::visibility("hidden")]] const char idemsim_clock_library_begin[],
    idemsim_clock_library_end[];

namespace idemsim::live {
namespace {

constexpr const char* library_name = "libidemsim-clock.so";

// LD_PRELOAD takes a space or a colon for the end of a path.
std::filesystem::path folder_for_the_library() {
  std::error_code missing;
  const std::string usual =
      std::filesystem::absolute(std::filesystem::temp_directory_path(missing), missing);
  return usual.find_first_of(" :") == usual.npos ? "" : "/tmp";
}

// The threads are looked at one after another. One that is running can wake another that has been
// looked at already, and fall asleep before its own turn. It has then used CPU time.
Busy look_at(ClockFollower& follower, bool ignores_running) {
  if (ignores_running || follower.kind == ClockFollower::Kind::idemsim)
    return follower.look(ignores_running);
  const std::chrono::nanoseconds before = follower.cpu_time();
  const Busy busy = follower.look(/*ignores_running=*/false);
  return busy == Busy::no && follower.cpu_time() != before ? Busy::running : busy;
}

// One or two files stay open for each thread.
void allow_more_open_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16'384));
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

MovedClock::MovedClock()
    : files_(folder_for_the_library()),
      own_threads_(
          std::make_shared<ClockFollower>(ClockFollower::Kind::idemsim, folder_ / "idemsim")) {
  using std::filesystem::perms;
  allow_more_open_files();
  std::ofstream(folder_ / library_name, std::ios::binary)
      << std::string_view(+idemsim_clock_library_begin, +idemsim_clock_library_end);
  // A database may run as another user.
  permissions(folder_, perms::owner_all | perms::others_exec);
  permissions(folder_ / library_name, perms::owner_all | perms::others_read);
  own_threads_->root = getpid();
  followers_.push_back(own_threads_);
}

std::shared_ptr<ClockFollower> MovedClock::add(ClockFollower::Kind kind, LaunchOptions& launch) {
  auto follower = std::make_shared<ClockFollower>(kind, folder_ / std::to_string(++launches_));
  tell(*follower);
  followers_.push_back(follower);
  if (launch.user) std::ignore = chown(follower->file.c_str(), launch.user->id, launch.user->group);
  if (launch.confinement) launch.confinement->clock_file = follower->file;
  launch.variables[clock_file_variable] = follower->file;
  std::string& preloaded = launch.variables["LD_PRELOAD"];
  preloaded += (preloaded.empty() ? "" : ":") + (folder_ / library_name).string();
  return follower;
}

std::vector<std::shared_ptr<ClockFollower>> MovedClock::followers() {
  std::erase_if(followers_, [](const auto& each) { return each.expired(); });
  return {followers_.begin(), followers_.end()};
}

void MovedClock::tell(ClockFollower& follower) const {
  if (follower.kind == ClockFollower::Kind::broker) return follower.set_offsets(stepped_, {});
  follower.set_offsets(stepped_ + leapt_, calendar_lead_);
}

void MovedClock::jump(Jump kind, std::chrono::nanoseconds length) {
  if (kind == Jump::step) stepped_ += length;
  if (kind == Jump::leap) leapt_ += length;
  if (kind == Jump::leap_of_the_calendar) calendar_lead_ += length;
  for (const auto& follower : followers()) tell(*follower);
  wake_those_due();
}

void MovedClock::wake_those_due() {
  if (lead() == std::chrono::nanoseconds()) return;
  for (const auto& follower : followers()) follower->wake_those_due();
}

bool MovedClock::adopt_new_threads(bool have_been_idle) {
  bool has_one = false;
  for (const NewThreads::Owner owner : new_threads_.take(have_been_idle)) {
    for (const auto& follower : followers()) has_one = follower->adopt(owner) || has_one;
  }
  return has_one;
}

// Commands talk to each other only through the proxies, which stand still meanwhile, so each is
// looked at by itself. KafkaJS has a timer every millisecond, and would never be idle for as long
// as it takes to look at them all. The service comes just before the jump, and then only idemsim's
// own threads, one of which may have its question for the name server.
Busy MovedClock::look(bool ignores_running) {
  auto all = followers();
  const auto is_the_service = [](const auto& each) {
    return each->kind == ClockFollower::Kind::service;
  };
  std::ranges::stable_partition(all, std::not_fn(is_the_service));
  std::ranges::stable_partition(all, [this](const auto& each) { return each != own_threads_; });
  const auto may_run = [&](const auto& each) { return ignores_running && is_the_service(each); };
  for (const auto& follower : all) {
    if (!may_run(follower) && follower->is_still_running()) return Busy::running;
  }

  const auto look_at_each = [&](auto&& some) {
    for (const auto& follower : some) {
      const Busy busy = look_at(*follower, may_run(follower));
      if (busy == Busy::waiting_in_real_time) real_wait_ = follower->real_wait;
      if (busy != Busy::no) return busy;
    }
    return Busy::no;
  };
  const pid_t newest = new_threads_.newest();
  adopt_new_threads(/*have_been_idle=*/false);
  const std::chrono::nanoseconds before = cpu_time_of_the_service();
  if (const Busy busy = look_at_each(all); busy != Busy::no) return busy;
  if (adopt_new_threads(/*have_been_idle=*/true)) return Busy::running;
  if (ignores_running || new_threads_.newest() == newest_when_last_idle_) return Busy::no;

  // A short process that was never listed may have woken a known thread before it ended. Linux
  // counts that thread's CPU time only when it waits again, so its state is read once more too.
  if (const Busy busy = look_at_each(all | std::views::filter(is_the_service)); busy != Busy::no)
    return busy;
  if (new_threads_.newest() != newest && cpu_time_of_the_service() != before) return Busy::running;
  newest_when_last_idle_ = newest;
  return Busy::no;
}

std::chrono::nanoseconds MovedClock::cpu_time_of_the_service() {
  std::chrono::nanoseconds total{};
  for (const auto& follower : followers()) {
    if (follower->kind == ClockFollower::Kind::service) total += follower->cpu_time();
  }
  return total;
}

}  // namespace idemsim::live
