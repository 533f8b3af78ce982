// One line of the account that a search gives of a real service's calls.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/spec/names.hpp"

namespace idemsim::studies {

struct AccountedCall {
  enum class Status : std::uint8_t { struck, left_out, not_covered };

  Service server{};
  /// The statement, command or request, without its values.
  std::string call;
  /// For a COMMIT, the last write of its transaction.
  std::string after;
  std::uint64_t seen = 0;
  Status status{};
  /// How many faults struck it.
  std::uint64_t faults = 0;
  /// If it was left out, the rules by which it was, each as a clause.
  std::vector<std::string> rules;
  /// What was seen in the cases with a fault at this call, whether it was confirmed or not.
  std::vector<Violation> violations;

  std::string text() const { return after.empty() ? call : call + " after " + after; }
};

}  // namespace idemsim::studies

template <>
inline constexpr auto idemsim::harness::names<idemsim::studies::AccountedCall::Status> =
    idemsim::harness::spellings("struck", "left-out", "not-covered");
