// Hashes the state of a run, so that a search can tell when two runs have reached the same one.
//
// Each model adds the fields that can affect what happens next, in a function called `add_to`.
// Times are added as the wait that is left, so that runs which took different times to get there
// still match. The local variables of a coroutine and the contents of a message cannot be read, so
// a model that has any that matter calls `refuse`. Every other field is given to `leave_out`, under
// a comment that says why. The lint's scripts/check-state fails on a field that `add_to` does not
// name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "idemsim/time.hpp"
#include "sim/hash.hpp"

namespace idemsim::sim {

class StateDigest {
 public:
  /// No run that continues from here lasts beyond `horizon`.
  StateDigest(Time now, Time horizon) : now_(now), horizon_(horizon) {}

  /// Adds integers, enums and strings, and optionals and vectors of those.
  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }
  /// For the members of a collection whose order means nothing.
  void add_in_any_order(std::uint64_t key) { unordered_ += key; }
  /// For a random id, which matters only in that it equals or differs from the other ids.
  void add_id(std::uint64_t id);

  /// The wait until `due`, to the nearest second, or to the nearest 100 ms if it is shorter than a
  /// second. All times in the past give one value, and so do all times beyond the horizon.
  std::int64_t wait_until(Time due) const;
  void add_wait(Time due) { add(wait_until(due)); }
  /// The wait to the nearest second, for periodic traffic such as heartbeats.
  void add_periodic_wait(Time due);

  /// For the fields that cannot affect the rest of the run, or only through what is added
  /// elsewhere.
  template <class... Fields>
  void leave_out(const Fields&... /*fields*/) const {}

  void refuse() { refused_ = true; }
  bool refused() const { return refused_; }

  /// The hash of what was added since this was last called.
  std::uint64_t take_hash();

 private:
  template <class Value>
    requires std::is_integral_v<Value> || std::is_enum_v<Value>
  void add_one(Value value) {
    words_.push_back(static_cast<std::uint64_t>(value));
  }
  void add_one(const std::string& text) { words_.push_back(hash_text(text)); }
  template <class Value>
  void add_one(const std::optional<Value>& value) {
    add_one(value.has_value());
    if (value) add_one(*value);
  }
  template <class Value>
  void add_one(const std::vector<Value>& values) {
    add_one(values.size());
    for (const Value& value : values) add_one(value);
  }

  Time now_;
  Time horizon_;
  std::vector<std::uint64_t> words_;
  std::uint64_t unordered_ = 0;
  std::vector<std::uint64_t> ids_;
  bool refused_ = false;
};

}  // namespace idemsim::sim
