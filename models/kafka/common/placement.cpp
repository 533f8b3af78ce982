#include "models/kafka/common/placement.hpp"

#include <algorithm>
#include <ranges>

namespace idemsim::kafka {
namespace {

std::uint32_t little_endian(std::string_view bytes) {
  std::uint32_t word = 0;
  for (const char byte : std::views::reverse(bytes)) {
    word = word << 8U | static_cast<unsigned char>(byte);
  }
  return word;
}

}  // namespace

// MurmurHash2 with the seed of Kafka's Utils.murmur2.
std::uint32_t murmur2(std::string_view bytes) {
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  std::uint32_t state = 0x9747b28cU ^ static_cast<std::uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const std::uint32_t word = little_endian(bytes.substr(0, 4)) * multiplier;
    state = (state * multiplier) ^ ((word ^ (word >> 24U)) * multiplier);
  }
  if (!bytes.empty()) state = (state ^ little_endian(bytes)) * multiplier;
  state = (state ^ (state >> 13U)) * multiplier;
  return state ^ (state >> 15U);
}

// BuiltInPartitioner masks the sign bit; it does not take the absolute value.
Partition partition_for(std::string_view key, int partitions) {
  return Partition{static_cast<std::int32_t>(murmur2(key) & 0x7fffffffU) % partitions};
}

int coordinator_for(std::string_view group, int brokers) {
  constexpr std::uint32_t offsets_partitions = 50;
  std::uint32_t hash_code = 0;
  for (const char letter : group) hash_code = 31 * hash_code + static_cast<unsigned char>(letter);
  const std::uint32_t magnitude = (hash_code >> 31U) != 0 ? 0 - hash_code : hash_code;
  return static_cast<int>((magnitude & 0x7fffffffU) % offsets_partitions) % brokers;
}

}  // namespace idemsim::kafka
