// Every call that a proxy has seen, grouped by its text without values, and whether it needs a
// fault.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "idemsim/result.hpp"

namespace idemsim::live {

/// A rule by which a call gets no fault. docs/internals/real-servers.md gives the reason for each.
enum class Exemption : std::uint8_t {
  connection_set_up,
  transaction_set_up,
  health_check,
  start_up,
  empty_poll,
  empty_transaction,
  kafka_client,
  // Only the search knows of these.
  no_fault_asked_for,
  outside_the_faults,
  beyond_the_bound,
};

/// The same for the same call in every search.
using CallKey = std::uint64_t;

struct LoggedCall {
  Service server{};
  /// The statement, command or request, without its values.
  std::string shape;
  /// For a COMMIT, the last write of its transaction, which tells it from the other COMMITs.
  std::string after;
  std::uint64_t seen = 0;
  /// No exemption applied to it, at least once.
  bool needs_a_fault = false;
  std::set<Exemption> exemptions;
};

class CallLog {
 public:
  /// Counts a call. Each call must then be given to `require_a_fault` or to `exempt`.
  CallKey add(Service server, const std::string& shape, const std::string& after = "");
  void require_a_fault(CallKey key) { calls_.at(key).needs_a_fault = true; }
  void exempt(CallKey key, Exemption exemption) { calls_.at(key).exemptions.insert(exemption); }
  /// Takes in what an earlier run of the same search has seen.
  void merge(const std::map<CallKey, LoggedCall>& earlier);

  const std::map<CallKey, LoggedCall>& all() const { return calls_; }
  /// In the order in which they were first seen.
  const std::vector<CallKey>& keys() const { return keys_; }

 private:
  std::map<CallKey, LoggedCall> calls_;
  std::vector<CallKey> keys_;
};

}  // namespace idemsim::live
