// What the servers hold of one order at one moment of a run.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "idemsim/row.hpp"

namespace idemsim::harness {

struct OrderSnapshot {
  struct Key {
    std::string name;
    std::string value;
    std::optional<Time> expires;
  };
  struct TableRow {
    std::string table;
    std::string key;
    Row fields;
    /// The consumer that has written the row and not yet committed, if any.
    std::optional<ConsumerId> writer;
  };

  GroupSnapshot group;
  std::vector<Key> keys;
  std::vector<TableRow> rows;
  std::uint32_t charges = 0;
  std::uint32_t dead_letters = 0;
  bool parked = false;
};

/// `keys` are those that the order's handler uses, in Redis or in any table.
using OrderInspector =
    std::function<OrderSnapshot(PaymentId order, const std::set<std::string>& keys)>;

}  // namespace idemsim::harness
