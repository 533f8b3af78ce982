// Everything in a search that depends on real time: the time limit, Ctrl-C and the progress bar.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <utility>

#include "harness/search/search.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::cli {

/// One line, such as "2 faults [####    ] 41% 12,000 runs/s, 14s left".
std::string progress_line(const harness::Progress& progress, std::chrono::duration<double> spent);

/// One line, such as "Searching [######          ] 41%".
std::string progress_line(const studies::VerifyProgress& progress);

class Monitor {
 public:
  /// While a monitor exists, the first Ctrl-C interrupts the search and a second ends the program.
  Monitor(std::ostream& err, std::optional<Duration> time_limit);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  harness::SearchControl control(unsigned jobs);
  studies::VerifyControl verify_control(unsigned jobs);

 private:
  using Clock = std::chrono::steady_clock;

  bool is_interrupted(Clock::duration for_at_least = {}) const;
  bool has_terminal() const;
  void show(const harness::Progress& progress);
  /// Writes a line above the bar, once for each violation and line.
  void announce(Violation violation, int line);
  /// Replaces the bar, unless it was drawn only a moment ago.
  void draw(const std::string& line);

  std::ostream& err_;
  std::optional<Clock::time_point> deadline_;
  Clock::time_point level_began_ = Clock::now();
  Clock::time_point last_heard_ = level_began_;
  Clock::time_point last_shown_ = level_began_;
  harness::Progress last_;
  bool shown_ = false;
  std::set<std::pair<Violation, int>> announced_;
  struct sigaction previous_{};
};

}  // namespace idemsim::cli
