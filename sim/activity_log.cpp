#include "sim/activity_log.hpp"

#include <algorithm>
#include <utility>

#include "sim/hash.hpp"

namespace idemsim::sim {
namespace {

// A run with more distinct actions than this in one window is not taken for a loop.
constexpr std::size_t most_actions = 1000;

}  // namespace

ActivityLog::Entry& ActivityLog::entry_for(std::uint64_t key) {
  if (current_.size() >= most_actions) {
    note_change();
    current_.clear();
  }
  return current_[key];
}

void ActivityLog::note_action(std::uint64_t key, Time now) {
  if (!recording_) return;
  Entry& entry = entry_for(key);
  if (entry.count++ == 0) entry.first = now;
  entry.last = now;
}

void ActivityLog::note_background_action(std::uint64_t key) {
  if (recording_) entry_for(key);
}

// A deadline that moves belongs to the loop, but only if it moved in the previous window too. So
// the move is an action of its own.
void ActivityLog::note_deadline(std::uint64_t place, Time deadline) {
  if (!recording_) return;
  Entry& entry = entry_for(place);
  if (const auto earlier = previous_.find(place); !entry.deadline && earlier != previous_.end())
    entry.deadline = earlier->second.deadline;
  const bool moved = entry.deadline && entry.deadline != deadline;
  entry.deadline = deadline;
  entry.deadline_moved |= moved;
  if (moved) note_background_action(key_of(place));
}

void ActivityLog::note_fixed_deadline(Time deadline) {
  if (recording_) note_deadline(key_of(deadline.time_since_epoch().count()), deadline);
}

void ActivityLog::open_window() {
  recording_ = true;
  ++windows_opened_;
  previous_.swap(current_);
  current_.clear();
}

void ActivityLog::stop_recording() {
  recording_ = false;
  previous_.clear();
  current_.clear();
}

std::optional<ActivityLog::Repetition> ActivityLog::repetition() const {
  const auto same_key = [](const auto& one, const auto& other) { return one.first == other.first; };
  if (!std::ranges::equal(previous_, current_, same_key)) return std::nullopt;
  const Entry* rarest = nullptr;
  Time first_deadline = Time::max();
  for (const auto& [key, entry] : current_) {
    if (entry.deadline && !entry.deadline_moved)
      first_deadline = std::min(first_deadline, *entry.deadline);
    if (entry.count > 0 && (rarest == nullptr || entry.count < rarest->count)) rarest = &entry;
  }
  if (rarest == nullptr || rarest->last - rarest->first < Duration(rarest->count))
    return std::nullopt;
  return Repetition{(rarest->last - rarest->first) / (rarest->count - 1), first_deadline};
}

std::optional<Duration> ActivityLog::period_of_an_action_seen(std::uint64_t times) const {
  Duration longest{};
  for (const auto& [key, entry] : current_) {
    if (entry.count > 1 && std::cmp_equal(entry.count, times))
      longest = std::max(longest, (entry.last - entry.first) / (entry.count - 1));
  }
  return longest > Duration{} ? std::optional(longest) : std::nullopt;
}

}  // namespace idemsim::sim
