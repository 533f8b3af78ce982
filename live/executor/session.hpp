// Plays any number of cases on one set of real servers and consumers.
#pragma once

#include <list>

#include "live/executor/open_case.hpp"
#include "live/servers/isolation.hpp"

namespace idemsim::live {

class Session {
 public:
  /// Throws an InputError if the service's program does not exist, or cannot be isolated. Nothing
  /// starts yet.
  Session(const Plan& plan, const harness::Scenario& settings, std::uint32_t most_orders);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Keeps the logs after an exception, or if `keeps_logs` is set.
  ~Session();

  RealWorld& real() { return *real_; }

  /// With no case open, brings every member back into the group, and clears away the records of a
  /// case that stalled, and the data of one that may have broken an invariant. Returns false if it
  /// is interrupted.
  bool make_ready();
  /// The records that are stuck now are skipped by the next `make_ready`.
  void restart_the_consumers() {
    needs_a_restart_ = true;
    has_stalled_on_a_call_ = false;
  }

  void begin(Case to_play);
  bool has_open_cases() const { return !open_.empty(); }
  /// A partition whose consumer is idle, for a case that need not be alone.
  std::optional<Partition> free_partition() const;
  /// Waits until a case has ended or `is_enough()`, and returns the cases that have ended. An
  /// interrupt ends them all.
  std::vector<PlayedCase> wait(const std::function<bool()>& is_enough = nullptr);
  /// Plays one case, with no other open.
  PlayedCase play(Case to_play);

  bool keeps_logs = false;
  /// Called at each point of each call that belongs to an order.
  std::function<void(sim::Phase, const Call&)> on_call;

 private:
  bool release_the_hanging_calls();
  void note_unreachable(const std::string& address, const std::string& cause);
  void note_what_was_unreachable();
  void name_what_was_unreachable();

  const Plan& plan_;
  Workspace workspace_;
  MovedClock clock_;
  std::optional<Isolation> isolation_;
  std::optional<RealWorld> real_;
  std::list<OpenCase> open_;
  std::set<std::string> unreachable_;
  bool needs_a_restart_ = false;
  bool has_stalled_on_a_call_ = false;
  bool needs_a_new_database_ = false;
};

}  // namespace idemsim::live
