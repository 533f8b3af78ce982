#include "sim/random.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace idemsim::sim {
namespace {

// Approximates a normal distribution by the sum of twelve uniform draws. The result is scaled so
// that its median is 0 and its 99th percentile is 1.
double approximate_normal(const Random& random, std::uint64_t key) {
  constexpr double steps = 1024;
  constexpr double percentile_99 = 2.304;
  std::uint64_t sum = 0;
  for (int word = 0; word < 2; ++word) {
    std::uint64_t bits = random.bits(key_of(key, word));
    for (int draw = 0; draw < 6; ++draw, bits >>= 10U) sum += bits & 1023U;
  }
  return ((static_cast<double>(sum) + 6) / steps - 6) / percentile_99;
}

// Replaces std::pow, whose results differ between C libraries. This uses only products and square
// roots, whose results IEEE 754 defines exactly.
double power(double base, double exponent) {
  double result = 1;
  double left = std::abs(exponent);
  double weight = 1;
  for (int halving = 0; halving < 12; ++halving) {
    while (left >= weight) {
      result *= base;
      left -= weight;
    }
    base = std::sqrt(base);
    weight /= 2;
  }
  return exponent < 0 ? 1 / result : result;
}

}  // namespace

Duration Latency::draw(const Random& random, std::uint64_t key) const {
  if (shape_ == Shape::uniform) return random.between(low_, high_, key);
  const auto median = static_cast<double>(low_.count());
  const auto p99 = static_cast<double>(high_.count());
  const double value = median * power(p99 / median, approximate_normal(random, key));
  return Duration(static_cast<Duration::rep>(std::min(value, 100 * p99)));
}

std::string uuid_from(std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx";
  std::uint64_t word = bits;
  int used = 0;
  for (char& letter : text) {
    if (letter != 'x') continue;
    if (used++ == 16) word = key_of(bits);
    letter = digits[word >> 60U];
    word <<= 4U;
  }
  return text;
}

}  // namespace idemsim::sim
