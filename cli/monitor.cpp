#include "cli/monitor.hpp"

#include <algorithm>
#include <atomic>
#include <iostream>

#include <fmt/format.h>
#include <unistd.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::cli {
namespace {

using namespace std::chrono_literals;

// When Ctrl-C was first pressed.
// NOLINTNEXTLINE(*-non-const-global-variables,*-static-initialization): a signal handler sets it.
constinit std::atomic<std::chrono::steady_clock::time_point> interrupted_at;
constexpr std::chrono::steady_clock::time_point not_yet;

// `timeout` and some shells deliver one interrupt twice, so only a later one ends the program.
void on_interrupt(int signal) {
  const auto now = std::chrono::steady_clock::now();
  auto first = not_yet;
  if (interrupted_at.compare_exchange_strong(first, now) || now - first < 500ms) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

constexpr std::string_view clear_line = "\r\x1b[K";

std::string bar_of(std::uint64_t done, std::uint64_t total) {
  constexpr std::uint64_t width = 16;
  return fmt::format("[{:<{}}] {}%", std::string(width * done / total, '#'), width,
                     100 * done / total);
}

}  // namespace

std::string progress_line(const harness::Progress& progress, std::chrono::duration<double> spent) {
  const std::uint64_t total = std::max<std::uint64_t>(progress.total, 1);
  const double rate = static_cast<double>(progress.done) / std::max(spent.count(), 1e-3);
  std::string line = fmt::format(
      "{}{} {} runs/s", progress.faults > 0 ? counted(progress.faults, "fault") + " " : "",
      bar_of(progress.done, total), fmt::group_digits(static_cast<std::uint64_t>(rate)));
  if (progress.done > 0) {
    const std::chrono::duration<double> left(
        std::min(static_cast<double>(total - progress.done) / rate, 1e9));
    const Duration rounded = left > 2min ? std::chrono::ceil<std::chrono::minutes>(left)
                                         : std::chrono::ceil<std::chrono::seconds>(left);
    line += fmt::format(", {} left", format_duration(rounded));
  }
  for (std::size_t place = 0; place < progress.found.size(); ++place) {
    if (progress.found[place]) line += fmt::format(", {}", harness::names<Violation>.at(place));
  }
  return line.substr(0, page_width - 1);
}

std::string progress_line(const studies::VerifyProgress& progress) {
  const std::uint64_t total = std::max<std::uint64_t>(progress.total, 1);
  return fmt::format("{} {}", progress.stage, bar_of(progress.done, total));
}

Monitor::Monitor(std::ostream& err, std::optional<Duration> time_limit) : err_(err) {
  if (time_limit) deadline_ = Clock::now() + *time_limit;
  interrupted_at = not_yet;
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &previous_);
}

Monitor::~Monitor() {
  sigaction(SIGINT, &previous_, nullptr);
  if (shown_) err_ << clear_line << std::flush;
}

bool Monitor::is_interrupted(Clock::duration for_at_least) const {
  const Clock::time_point pressed = interrupted_at.load();
  if (pressed == not_yet && !deadline_) return false;
  const Clock::time_point then = Clock::now() - for_at_least;
  return (pressed != not_yet && then >= pressed) || (deadline_ && then >= *deadline_);
}

bool Monitor::has_terminal() const { return &err_ == &std::cerr && isatty(STDERR_FILENO) != 0; }

harness::SearchControl Monitor::control(unsigned jobs) {
  harness::SearchControl control{jobs, [this] { return is_interrupted(); }};
  if (has_terminal()) control.progress = std::bind_front(&Monitor::show, this);
  return control;
}

studies::VerifyControl Monitor::verify_control(unsigned jobs) {
  studies::VerifyControl control{.jobs = jobs,
                                 .interrupted = [this] { return is_interrupted(); },
                                 .out_of_time = [this] { return is_interrupted(1s); }};
  if (!has_terminal()) return control;
  control.progress = [this](const studies::VerifyProgress& now) { draw(progress_line(now)); };
  control.on_violation = std::bind_front(&Monitor::announce, this);
  return control;
}

void Monitor::announce(Violation violation, int line) {
  if (!announced_.emplace(violation, line).second) return;
  err_ << clear_line << "Found: " << harness::name_of(violation);
  if (line > 0) err_ << " at line " << line;
  if (announced_.size() == 1) err_ << ". The search goes on; Ctrl-C ends it and shows the stories";
  err_ << ".\n" << std::flush;
}

void Monitor::show(const harness::Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.faults != last_.faults || progress.done < last_.done) level_began_ = last_heard_;
  last_ = progress;
  last_heard_ = now;
  draw(progress_line(progress, now - level_began_));
}

void Monitor::draw(const std::string& line) {
  const Clock::time_point now = Clock::now();
  if (now - last_shown_ < 200ms) return;
  last_shown_ = now;
  shown_ = true;
  err_ << clear_line << line << std::flush;
}

}  // namespace idemsim::cli
