#include "live/traffic/call_log.hpp"

#include <algorithm>

#include "sim/hash.hpp"

namespace idemsim::live {

CallKey CallLog::add(Service server, const std::string& shape, const std::string& after) {
  // A key or a URL with a random word in it is a new call each time.
  constexpr std::size_t most_calls = 2'000;
  constexpr CallKey all_further_calls = 1;
  CallKey key = sim::key_of(server, sim::hash_text(shape), sim::hash_text(after));
  LoggedCall call{server, shape, after};
  if (calls_.size() >= most_calls && !calls_.contains(key)) {
    key = all_further_calls;
    call = {.server = server, .shape = "(further calls, too many to list)", .needs_a_fault = true};
  }
  const auto [entry, is_new] = calls_.try_emplace(key, std::move(call));
  if (is_new) keys_.push_back(key);
  ++entry->second.seen;
  return key;
}

void CallLog::merge(const std::map<CallKey, LoggedCall>& earlier) {
  for (const auto& [key, call] : earlier) {
    const auto [entry, is_new] = calls_.try_emplace(key, call);
    if (is_new) keys_.push_back(key);
    LoggedCall& known = entry->second;
    known.seen = std::max(known.seen, call.seen);
    known.needs_a_fault = known.needs_a_fault || call.needs_a_fault;
    known.exemptions.insert(call.exemptions.begin(), call.exemptions.end());
  }
}

}  // namespace idemsim::live
