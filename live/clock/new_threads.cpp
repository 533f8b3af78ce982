#include "live/clock/new_threads.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "live/servers/process_tree.hpp"

namespace idemsim::live {
namespace {

pid_t id_after(std::size_t separator, std::string_view text) {
  pid_t id = 0;
  if (separator != text.npos)
    std::from_chars(text.data() + separator + 1, text.data() + text.size(), id);
  return id;
}

// The process is 0 if there is no such thread.
NewThreads::Owner owner_of(pid_t thread) {
  ProcFile file(fmt::format("/proc/{}/status", thread));
  const std::string_view status = file.beginning();
  const auto field = [status](std::string_view name) {
    return id_after(status.find('\t', status.find(name)), status);
  };
  return {field("\nTgid:"), field("\nPPid:")};
}

}  // namespace

pid_t NewThreads::newest() {
  const std::string_view load = load_.beginning();
  return id_after(load.rfind(' '), load);
}

// A parent that /proc did not show yet at the last call may have started a child since. The child
// can only be known as one of a command's if its parent is known first.
bool NewThreads::add_the_owner_of(pid_t thread, std::vector<Owner>& owners) {
  const Owner owner = owner_of(thread);
  if (owner.process == 0) return false;
  if (std::erase(not_found_, owner.parent) > 0) add_the_owner_of(owner.parent, owners);
  if (std::ranges::count(owners, owner) == 0) owners.push_back(owner);
  return true;
}

// The ids begin again at a low number when they run out, and after a long time they may have come
// round to where they were.
std::vector<NewThreads::Owner> NewThreads::take(bool have_been_idle) {
  constexpr pid_t most_ids = 1'000;
  const pid_t last = newest();
  const pid_t earlier = std::exchange(taken_up_to_, last);
  const Clock::time_point now = Clock::now();
  const bool has_lost_track = last < earlier ||
                              last - earlier + std::ssize(not_found_) > most_ids ||
                              now - last_take_ > std::chrono::seconds(10);
  last_take_ = now;

  std::vector<Owner> owners;
  const auto look_up = [&](pid_t thread) { return add_the_owner_of(thread, owners); };
  if (has_lost_track || (have_been_idle && must_read_all_again_)) {
    must_read_all_again_ = has_lost_track;
    not_found_.clear();
    std::ranges::for_each(ProcessTree().descendants_of(0), look_up);
  } else if (have_been_idle) {
    std::ranges::for_each(std::exchange(not_found_, {}), look_up);
  }
  for (pid_t thread = earlier + 1; !has_lost_track && thread <= last; ++thread) {
    if (!look_up(thread)) not_found_.push_back(thread);
  }
  return owners;
}

}  // namespace idemsim::live
