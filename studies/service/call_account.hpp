// Says of each call that was seen that a fault struck it, or that a rule leaves it out, or that it
// is not covered.
#pragma once

#include "live/executor/case_summary.hpp"
#include "studies/service/accounted_call.hpp"

namespace idemsim::studies {

class CallAccount {
 public:
  explicit CallAccount(const live::CallLog& log) : log_(log) {}

  /// A fault is planned at the call, so no rule of the search can excuse it any more.
  void on_planned(live::CallKey key) { entries_[key].is_planned = true; }
  void leave_out(live::CallKey key, live::Exemption exemption) {
    entries_[key].exemptions.insert(exemption);
  }
  void forget_the_plan_for(live::CallKey key) {
    entries_[key].is_planned = false;
    entries_[key].exemptions.clear();
  }
  void on_played(const live::CaseSummary& summary);

  /// Whether some call needs a fault, and has neither a plan nor a rule.
  bool has_an_unplanned_call() const;
  std::vector<AccountedCall> calls() const;

 private:
  struct Entry {
    bool is_planned = false;
    std::uint64_t faults = 0;
    std::set<live::Exemption> exemptions;
    std::set<Violation> violations;
  };

  Entry entry_for(live::CallKey key) const {
    return entries_.contains(key) ? entries_.at(key) : Entry();
  }

  const live::CallLog& log_;
  std::map<live::CallKey, Entry> entries_;
};

}  // namespace idemsim::studies
