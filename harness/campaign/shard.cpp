#include "harness/campaign/shard.hpp"

#include <array>
#include <cstdlib>
#include <map>
#include <set>

#include <fmt/format.h>

#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

std::uint32_t number_in(const std::string& text, const std::string& source, std::int64_t least,
                        std::int64_t most) {
  return static_cast<std::uint32_t>(read_integer(flag_value(text, source), least, most));
}

// The order matters: mpirun may itself run inside a Slurm job, and every task of a Slurm array has
// SLURM_PROCID 0.
Shard shard_from_environment(const Value& flag) {
  const auto variable = [](const char* name) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started.
    return name == nullptr ? nullptr : std::getenv(name);  // determinism: picks the shard
  };
  for (const auto& [rank, size, first] :
       {std::array<const char*, 3>{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MIN"},
        {"SLURM_PROCID", "SLURM_NTASKS"}}) {
    if (variable(rank) == nullptr || variable(size) == nullptr) continue;
    const std::uint32_t count = number_in(variable(size), size, 1, limits::shards);
    const std::uint32_t least =
        variable(first) == nullptr ? 0 : number_in(variable(first), first, 0, INT32_MAX);
    return {number_in(variable(rank), rank, least, least + count - 1) - least + 1, count};
  }
  flag.refuse(
      "neither Open MPI nor Slurm has set a rank; start this under mpirun or srun, or give I/N");
}

}  // namespace

// Each round of `count` units starts one shard further on. Otherwise one shard could get a whole
// column of a comparison, and with it every run of the slowest strategy.
bool Shard::owns(std::uint64_t unit) const { return (unit + unit / count) % count == number - 1; }

Shard read_shard(const Value& flag) {
  if (flag.text == "auto") return shard_from_environment(flag);
  const std::size_t slash = flag.text.find('/');
  if (slash == std::string::npos) flag.refuse("expected I/N, such as 1/4, or auto");
  const std::uint32_t count = number_in(flag.text.substr(slash + 1), "--shard", 1, limits::shards);
  return {number_in(flag.text.substr(0, slash), "--shard", 1, count), count};
}

std::vector<std::string> missing_among(const std::vector<Shard>& shards) {
  std::map<std::uint32_t, std::set<std::uint32_t>> finished;
  for (const Shard& shard : shards) {
    auto& numbers = finished[shard.count];
    if (shard.finished) numbers.insert(shard.number);
  }
  std::vector<std::string> missing{"all"};
  for (const auto& [count, numbers] : finished) {
    missing.clear();
    for (std::uint32_t number = 1; number <= count; ++number) {
      if (!numbers.contains(number)) missing.push_back(fmt::format("{}/{}", number, count));
    }
    if (missing.empty()) break;
  }
  return missing;
}

}  // namespace idemsim::harness
