// Long work, such as a search or a comparison, is cut into numbered units. Each unit is played,
// recalled from an earlier process's journal, or left to another shard. Every command that can be
// resumed or sharded goes through `run_work_units`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/ordered_pool.hpp"

namespace idemsim {

/// Keeps the results of finished units. `is_mine` and `recall` are called on every thread, and
/// `record` on one thread at a time.
template <class Unit>
class Journal {
 public:
  /// False for a unit that another shard plays.
  virtual bool is_mine(std::uint64_t number) const = 0;
  /// What an earlier process recorded under this key, if anything.
  virtual std::optional<Unit> recall(const std::string& key) const = 0;
  virtual void record(const std::string& key, const Unit& unit) = 0;

 protected:
  ~Journal() = default;
};

template <class Unit>
struct WorkUnits {
  std::uint64_t count = 0;
  unsigned jobs = 1;
  /// If null, every unit is played and none is recorded.
  Journal<Unit>* journal = nullptr;
  /// A unit's key in the journal is this, followed by its number.
  std::string key_prefix;
  /// If set, a unit for which this is false, such as an interrupted one, is not recorded.
  std::function<bool(const Unit&)> is_finished;
};

/// Gets each unit's result from the journal or from `play(state, number)`, and calls
/// `take(number, unit)` with them in order, until that returns false. Each thread has a `state` of
/// its own, which `make_state()` returns. Returns false if any unit was left to another shard.
template <class Unit, class MakeState, class Play, class Take>
bool run_work_units(const WorkUnits<Unit>& work, MakeState make_state, Play play, Take take) {
  struct Obtained {
    /// Empty if the unit is another shard's.
    std::optional<Unit> unit;
    bool played = false;
  };
  const auto key_for = [&work](std::uint64_t number) {
    return work.key_prefix + std::to_string(number);
  };
  std::uint64_t next = 0;
  bool has_every_unit = true;
  run_in_order(
      work.count, work.jobs, std::move(make_state),
      [&](auto& state, std::uint64_t number) -> Obtained {
        if (work.journal != nullptr) {
          if (auto recalled = work.journal->recall(key_for(number))) return {std::move(recalled)};
          if (!work.journal->is_mine(number)) return {};
        }
        return {play(state, number), true};
      },
      [&](Obtained obtained) {
        const std::uint64_t number = next++;
        if (!obtained.unit) {
          has_every_unit = false;
          return true;
        }
        if (work.journal != nullptr && obtained.played &&
            (!work.is_finished || work.is_finished(*obtained.unit))) {
          work.journal->record(key_for(number), *obtained.unit);
        }
        return static_cast<bool>(take(number, std::move(*obtained.unit)));
      });
  return has_every_unit;
}

}  // namespace idemsim
