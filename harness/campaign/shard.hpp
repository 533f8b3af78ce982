// A shard is one process's share of a campaign. Shards need no coordination, because each one can
// tell from a work unit's number whether the unit is its own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/format/json/value.hpp"

namespace idemsim::harness {

struct Shard {
  /// Counted from 1.
  std::uint32_t number = 1;
  std::uint32_t count = 1;
  bool finished = false;

  bool owns(std::uint64_t unit) const;
};

/// Reads "I/N", or "auto" for the rank that Open MPI or Slurm has put in the environment.
Shard read_shard(const Value& flag);

/// The shards that have not finished, such as "2/4". The list may come from runs with different
/// shard counts, and nothing is missing if the shards of any one count have all finished.
std::vector<std::string> missing_among(const std::vector<Shard>& shards);

}  // namespace idemsim::harness
