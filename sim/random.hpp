// Reproducible random numbers. Each draw is a pure function of the seed and of a key that says
// where and for which occurrence it is made. Adding or removing one draw therefore changes no other
// draw.
#pragma once

#include <cstdint>
#include <string>

#include "idemsim/time.hpp"
#include "sim/hash.hpp"

namespace idemsim::sim {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits(std::uint64_t key) const { return key_of(seed_, key); }

  /// Draws uniformly between `low` and `high`, both included.
  Duration between(Duration low, Duration high, std::uint64_t key) const {
    const auto span = static_cast<std::uint64_t>((high - low).count()) + 1;
    return low + Duration(static_cast<Duration::rep>(bits(key) % span));
  }

 private:
  std::uint64_t seed_;
};

/// Draws one number after another. C++ leaves the order of a call's arguments and of most operands
/// open, so make at most one draw in each expression.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed) {}

  std::uint64_t bits() { return random_.bits(draws_++); }
  std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }
  /// `choices` must not be empty.
  template <class Choices>
  const typename Choices::value_type& one_of(const Choices& choices) {
    return choices[static_cast<std::size_t>(below(choices.size()))];
  }

 private:
  Random random_;
  std::uint64_t draws_ = 0;
};

/// Formats 64 random bits as a version 4 UUID.
std::string uuid_from(std::uint64_t bits);

/// The distribution of a call's round-trip time.
class Latency {
 public:
  static Latency fixed(Duration value) { return uniform(value, value); }
  static Latency uniform(Duration low, Duration high) { return {Shape::uniform, low, high}; }
  /// A uniform distribution within 20% of `typical`.
  static Latency around(Duration typical) { return uniform(typical * 4 / 5, typical * 6 / 5); }
  /// A distribution that is close to log-normal. The median must be above zero.
  static Latency long_tail(Duration median, Duration p99) {
    return {Shape::long_tail, median, p99};
  }

  Duration typical() const { return shape_ == Shape::uniform ? (low_ + high_) / 2 : low_; }
  Duration draw(const Random& random, std::uint64_t key) const;

  bool has_long_tail() const { return shape_ == Shape::long_tail; }
  /// The minimum and the maximum. For a long tail, they are the median and the 99th percentile.
  Duration low() const { return low_; }
  Duration high() const { return high_; }

 private:
  enum class Shape : std::uint8_t { uniform, long_tail };

  Latency(Shape shape, Duration low, Duration high) : shape_(shape), low_(low), high_(high) {}

  Shape shape_;
  Duration low_;
  Duration high_;
};

}  // namespace idemsim::sim
