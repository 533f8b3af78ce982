#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace idemsim {

/// Keeps the outcomes of finished cases, so that a search can be resumed or shared among shards.
template <class Outcome>
class Journal {
 public:
  /// False for a case that another shard plays. Cases are numbered as they are planned.
  virtual bool is_mine(std::uint64_t number) const = 0;
  /// What an earlier process recorded under this key, if anything.
  virtual std::optional<Outcome> recall(const std::string& key) const = 0;
  virtual void record(const std::string& key, const Outcome& outcome) = 0;

 protected:
  ~Journal() = default;
};

}  // namespace idemsim
