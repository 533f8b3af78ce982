// The keys, values and headers of a run's records, where they differ from what the workload says.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "idemsim/handler.hpp"

namespace idemsim {

/// Stands for the contents that a handler has given a record. `none` means the order's own.
enum class ContentsId : std::uint32_t { none };

class Payloads {
 public:
  /// A record whose value lacks one of these fields gets it.
  Row defaults;

  /// The contents of `base`, except for the parts that `changes` has.
  ContentsId add(ContentsId base, Contents changes);
  /// Turns the workload's record into the one that a handler receives.
  void fill_in(Record& record, ContentsId contents = ContentsId::none) const;
  /// Empty if the record has the order's own key.
  std::optional<std::string> key_of(ContentsId contents) const;
  /// Equal contents have the same hash in every run.
  std::uint64_t hash_of(ContentsId contents) const;

 private:
  std::vector<Contents> all_{Contents()};
  std::map<std::uint64_t, ContentsId> by_hash_;
};

}  // namespace idemsim
