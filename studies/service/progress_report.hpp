// Tells the user how far the search of a service has come, and how long it will take.
#pragma once

#include <chrono>
#include <deque>
#include <string>

#include <fmt/format.h>

#include "base/text.hpp"
#include "live/executor/plan.hpp"
#include "studies/service/time_left.hpp"

namespace idemsim::studies {

/// A `queue` has the cases that are still to be played.
class ProgressReport {
 public:
  using Clock = live::Clock;
  using Queue = std::deque<live::PlannedCase>;

  explicit ProgressReport(const live::Plan& plan) : plan_(plan) {}

  void begin(const Queue& queue) {
    began_ = last_report_ = Clock::now();
    plan_.say(fmt::format("Playing {}, which will take about {}", counted(queue.size(), "case"),
                          time_for(queue)));
  }

  void on_played(const live::PlannedCase& planned) { time_left_.on_played(planned); }
  /// How long a confirmation takes says nothing about the cases that are left.
  void before_a_confirmation() { confirmation_began_ = Clock::now(); }
  void after_a_confirmation() { began_ += Clock::now() - confirmation_began_; }

  /// It says nothing until half a minute has passed since the last report.
  void report(std::size_t finished, std::size_t open, const Queue& queue) {
    if (Clock::now() - last_report_ < std::chrono::seconds(30) || queue.empty()) return;
    last_report_ = Clock::now();
    plan_.say(fmt::format("{} of {} played, with about {} left", finished,
                          counted(finished + open + queue.size(), "case"), time_for(queue)));
  }

 private:
  std::string time_for(const Queue& queue) const {
    Duration usual = std::chrono::seconds(1);
    for (const auto& planned : queue) usual += TimeLeft::usual_length_of(planned);
    const Duration left =
        time_left_.estimate(std::chrono::ceil<Duration>(Clock::now() - began_), usual);
    return counted(std::chrono::ceil<std::chrono::minutes>(left).count(), "minute");
  }

  const live::Plan& plan_;
  TimeLeft time_left_;
  Clock::time_point began_;
  Clock::time_point last_report_;
  Clock::time_point confirmation_began_;
};

}  // namespace idemsim::studies
