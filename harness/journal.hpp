// Where a long campaign keeps its finished pieces, so that it can be shared out and taken up again.
#pragma once

#include <cstdint>
#include <string>

namespace idemsim::harness {

/// `is_mine` and `recall` are called on every thread, and `record` on one at a time.
class Journal {
 public:
  /// False for a piece that another shard plays.
  virtual bool is_mine(std::uint64_t piece) const = 0;
  /// What an earlier process recorded, or null.
  virtual const std::string* recall(const std::string& key) const = 0;
  virtual void record(const std::string& key, std::string json) = 0;

 protected:
  ~Journal() = default;
};

}  // namespace idemsim::harness
