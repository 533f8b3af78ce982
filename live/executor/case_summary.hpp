// As much of a played case as the search needs to go on. With --db it is stored as JSON.
#pragma once

#include <memory>
#include <set>

#include "live/executor/planned_case.hpp"

namespace idemsim::live {

/// A violation, and the effect or the invariant that it is about. A stall may name its cause.
struct Harm {
  Violation violation{};
  std::string effect;

  friend bool operator==(const Harm&, const Harm&) = default;
  friend bool operator<(const Harm& left, const Harm& right) {
    return std::tie(left.violation, left.effect) < std::tie(right.violation, right.effect);
  }
};

struct CaseSummary {
  /// Why a fault did not strike the call that it was meant for, or did not have the effect that it
  /// was meant to. It is a clause, and is empty if each did.
  std::string miss;
  /// The calls at which its faults did fire.
  std::vector<CallKey> struck_calls;
  std::vector<Harm> harms;
  /// As `EndState::unjudged`.
  std::string unjudged;
  bool set_an_order_aside = false;
  /// As `PlayedCase::timeout`.
  Timeout timeout;
  /// The `Call::place` of the service's first call after a fault had ended, or 0.
  std::uint64_t resumed_at = 0;
  /// For each order, the first point of each call, before the fault and after it.
  std::vector<SeenPoint> points;

  // These are of the whole search so far, so that a resumed search knows of them.
  std::set<std::string> unmatched_requests;
  std::set<std::string> unclear_effects;
  std::map<CallKey, LoggedCall> calls;
  // These two are not stored.
  /// Ctrl-C or a time limit came before the case had ended, or had begun.
  bool interrupted = false;
  /// Null for a case that was recalled, or never began.
  std::shared_ptr<const PlayedCase> played;

  bool has_struck() const { return miss.empty(); }
  bool is_harmless() const { return harms.empty() && unjudged.empty(); }
};

std::vector<Harm> harms_in(const PlayedCase& played);
CaseSummary summary_of(const PlannedCase& planned, const PlayedCase& played,
                       Duration session_timeout);

}  // namespace idemsim::live
