// A simulated run takes microseconds, so a simulated search or comparison gives the driver numbered
// units of many runs as its cases, and plays them on threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/driver.hpp"
#include "base/ordered_pool.hpp"

namespace idemsim {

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
  /// If set, a unit for which this is true is played again as `Attempt::confirmation`.
  std::function<bool(const Unit&)> has_a_new_failure;
};

/// Plans each number in turn.
template <class Unit>
class UnitPlanner final : public Planner<std::uint64_t, Unit> {
 public:
  UnitPlanner(const WorkUnits<Unit>& work, std::function<bool(std::uint64_t, Unit)> take)
      : work_(work), take_(std::move(take)) {}

  std::optional<std::uint64_t> next() override {
    return planned_ < work_.count ? std::optional(planned_++) : std::nullopt;
  }
  std::string key_of(const std::uint64_t& number) const override {
    return work_.key_prefix + std::to_string(number);
  }
  bool is_finished(const std::uint64_t& /*number*/, const Unit& unit) const override {
    return !work_.is_finished || work_.is_finished(unit);
  }
  bool wants_confirmation(const std::uint64_t& number, const Unit& unit) override {
    return confirmed_ != number && work_.has_a_new_failure && work_.has_a_new_failure(unit);
  }
  void on_confirmation(const std::uint64_t& number, Unit& unit, Unit confirmation) override {
    confirmed_ = number;
    unit = std::move(confirmation);
  }
  bool on_outcome(const std::uint64_t& number, Unit unit) override {
    return take_(number, std::move(unit));
  }

 private:
  const WorkUnits<Unit>& work_;
  std::function<bool(std::uint64_t, Unit)> take_;
  std::uint64_t planned_ = 0;
  std::optional<std::uint64_t> confirmed_;
};

template <class Unit>
class ThreadExecutor final : public CaseExecutor<std::uint64_t, Unit> {
 public:
  /// Each thread has a player of its own, which may keep a simulator between units.
  using Player = std::function<Unit(std::uint64_t, Attempt)>;

  ThreadExecutor(unsigned jobs, std::function<Player()> make_player)
      : make_player_(std::move(make_player)), players_(jobs), pool_(jobs) {}

  bool begin(const std::uint64_t& number) override {
    if (!pool_.wants_a_task()) return false;
    pool_.add([this, number, &unit = units_.emplace_back()](unsigned thread) {
      if (!players_[thread]) players_[thread] = make_player_();
      unit = std::make_unique<Unit>(players_[thread](number, Attempt::quick));
    });
    return true;
  }
  Unit finish() override {
    pool_.wait_for_the_oldest();
    const std::unique_ptr<Unit> unit = std::move(units_.front());
    units_.pop_front();
    return std::move(*unit);
  }
  Unit play_again(const std::uint64_t& number, Attempt attempt) override {
    return make_player_()(number, attempt);
  }

 private:
  std::function<Player()> make_player_;
  std::vector<Player> players_;
  std::deque<std::unique_ptr<Unit>> units_;
  /// It comes last, so that its threads end before what they use is destroyed.
  OrderedPool pool_;
};

/// Gets each unit from the journal or from `play(state, number, attempt)`, and calls
/// `take(number, unit)` with them in order, until that returns false. Each thread has a `state` of
/// its own, which `make_state()` returns. If `play` throws, the exception is rethrown when that
/// unit's turn comes. Returns false if any unit was left to another shard.
template <class Unit, class MakeState, class Play, class Take>
bool run_work_units(const WorkUnits<Unit>& work, MakeState make_state, Play play, Take take) {
  // A state need not be movable.
  struct Own {
    explicit Own(const MakeState& make) : state(make()) {}
    std::invoke_result_t<MakeState> state;
  };
  const auto jobs = static_cast<unsigned>(
      std::max<std::uint64_t>(std::min<std::uint64_t>(work.jobs, work.count), 1));
  ThreadExecutor<Unit> executor(jobs, [&] {
    return [&play, own = std::make_shared<Own>(make_state)](std::uint64_t number, Attempt attempt) {
      return play(own->state, number, attempt);
    };
  });
  UnitPlanner<Unit> planner(work, std::move(take));
  Driver<std::uint64_t, Unit> driver(planner, executor, work.journal);
  driver.run();
  return !driver.has_left_a_case_to_another_shard();
}

/// The same for work that is never stored. It calls `work(state, number)` and `take(result)`.
template <class MakeState, class Work, class Take>
void run_in_order(std::uint64_t count, unsigned jobs, MakeState make_state, Work work, Take take) {
  using State = std::invoke_result_t<MakeState>;
  using Result = std::invoke_result_t<Work, State&, std::uint64_t>;
  run_work_units(
      WorkUnits<Result>{.count = count, .jobs = jobs}, std::move(make_state),
      [&work](State& state, std::uint64_t number, Attempt /*attempt*/) {
        return work(state, number);
      },
      [&take](std::uint64_t /*number*/, Result result) { return take(std::move(result)); });
}

/// The same, with a default-constructed `State` for each thread.
template <class State, class Work, class Take>
void run_in_order(std::uint64_t count, unsigned jobs, Work work, Take take) {
  run_in_order(count, jobs, [] { return State(); }, std::move(work), std::move(take));
}

}  // namespace idemsim
