// Hash functions for random keys and for the trace. They use XXH3, whose results are the same on
// every platform and in every release since xxHash 0.8.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace idemsim::sim {

std::uint64_t hash_text(std::string_view text);
std::uint64_t hash_words(std::span<const std::uint64_t> words);

/// Hashes integers and enums into one key.
template <class... Parts>
std::uint64_t key_of(Parts... parts) {
  const std::array words{static_cast<std::uint64_t>(parts)...};
  return hash_words(words);
}

}  // namespace idemsim::sim
