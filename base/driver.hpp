// The one loop of every search and comparison, in the simulator and on real servers. A planner
// chooses cases, an executor plays them, and the driver passes between the two:
//
//   plan -> recall from the journal, or play with shortcuts -> try again if a fault has missed
//        -> record -> confirm a new failure in full -> give the outcome to the planner
//
// Several cases may be under way at once, but the planner gets their outcomes in the order in which
// it planned them. So a result does not depend on which thread or consumer was the quickest.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "base/journal.hpp"
#include "base/require.hpp"

namespace idemsim {

enum class Attempt : std::uint8_t {
  /// With every shortcut, and perhaps beside other cases. Each case is first played like this.
  quick,
  /// With the shortcuts, and with no other case under way.
  alone,
  /// Alone, and with no shortcut.
  full,
  /// As `full`, to see whether a failure is real.
  confirmation,
};

/// It holds whatever outlives a case: threads, or servers and the service's instances.
template <class Case, class Outcome>
class CaseExecutor {
 public:
  /// Begins the quick attempt. If the case has to wait for those that are under way, this returns
  /// false instead, and `finish` is due.
  virtual bool begin(const Case& planned) = 0;
  /// Waits for the oldest case that has been begun.
  virtual Outcome finish() = 0;
  /// The cases that have been begun keep their outcomes for `finish`.
  virtual Outcome play_again(const Case& planned, Attempt attempt) = 0;

 protected:
  ~CaseExecutor() = default;
};

template <class Case, class Outcome>
class Planner {
 public:
  /// Nothing if there is no case for now. The outcome of an earlier case may lead to more.
  virtual std::optional<Case> next() = 0;
  /// The same for the same case in every process.
  virtual std::string key_of(const Case& planned) const = 0;
  /// The next attempt, if the case has not done what it was planned for.
  virtual std::optional<Attempt> retry_after(const Case& /*planned*/, const Outcome& /*outcome*/,
                                             Attempt /*last*/) {
    return std::nullopt;
  }
  /// False for an outcome that a later process must not rely on, such as an interrupted one.
  virtual bool is_finished(const Case& planned, const Outcome& outcome) const = 0;
  /// Asked before each confirmation: whether the outcome has a new failure that is still in doubt.
  virtual bool wants_confirmation(const Case& planned, const Outcome& outcome) = 0;
  virtual void on_confirmation(const Case& planned, Outcome& outcome, Outcome confirmation) = 0;
  /// Returns false to end the search. The cases that are under way are then dropped.
  virtual bool on_outcome(const Case& planned, Outcome outcome) = 0;

 protected:
  ~Planner() = default;
};

template <class Case, class Outcome>
class Driver {
 public:
  /// With no `journal`, every case is played and none is recorded.
  Driver(Planner<Case, Outcome>& planner, CaseExecutor<Case, Outcome>& executor,
         Journal<Outcome>* journal)
      : planner_(planner), executor_(executor), journal_(journal) {}

  /// Goes on until the planner has no more cases, or ends the search.
  void run() {
    std::deque<Entry> under_way;
    for (std::optional<Entry> waiting;;) {
      if (!waiting) waiting = next_entry();
      const bool is_one_due = !under_way.empty() && under_way.front().recalled;
      if (waiting && !is_one_due && (waiting->recalled || executor_.begin(waiting->planned))) {
        under_way.push_back(std::move(*waiting));
        waiting.reset();
        continue;
      }
      if (under_way.empty())
        return require(!waiting, "an executor with nothing to do begins a case");
      Entry& oldest = under_way.front();
      Outcome outcome = oldest.recalled ? std::move(*oldest.recalled) : outcome_of(oldest);
      confirm(oldest.planned, outcome);
      if (!planner_.on_outcome(oldest.planned, std::move(outcome))) return;
      under_way.pop_front();
    }
  }

  /// `run` does this for each case. Call it for a failure that has shown only after its case.
  void confirm(const Case& planned, Outcome& outcome) {
    constexpr int most_tries = 2;
    for (int tries = 0; tries < most_tries && planner_.wants_confirmation(planned, outcome);
         ++tries)
      planner_.on_confirmation(planned, outcome,
                               executor_.play_again(planned, Attempt::confirmation));
  }

  bool has_left_a_case_to_another_shard() const { return has_left_a_case_; }

 private:
  struct Entry {
    Case planned;
    std::string key;
    std::optional<Outcome> recalled;
  };

  std::optional<Entry> next_entry() {
    while (std::optional<Case> planned = planner_.next()) {
      if (journal_ == nullptr) return Entry{std::move(*planned)};
      const std::uint64_t number = planned_++;
      std::string key = planner_.key_of(*planned);
      std::optional<Outcome> recalled = journal_->recall(key);
      if (recalled || journal_->is_mine(number))
        return Entry{std::move(*planned), std::move(key), std::move(recalled)};
      has_left_a_case_ = true;
    }
    return std::nullopt;
  }

  Outcome outcome_of(const Entry& entry) {
    Outcome outcome = executor_.finish();
    Attempt last = Attempt::quick;
    while (const std::optional<Attempt> next = planner_.retry_after(entry.planned, outcome, last)) {
      last = *next;
      outcome = executor_.play_again(entry.planned, last);
    }
    if (journal_ != nullptr && planner_.is_finished(entry.planned, outcome))
      journal_->record(entry.key, outcome);
    return outcome;
  }

  Planner<Case, Outcome>& planner_;
  CaseExecutor<Case, Outcome>& executor_;
  Journal<Outcome>* journal_;
  std::uint64_t planned_ = 0;
  bool has_left_a_case_ = false;
};

}  // namespace idemsim
