// What the handlers have done in a run, with the ids and the times left out. A search uses it to
// tell a run that did something new from one that only repeats another with other numbers. Nothing
// in it affects the run.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>

#include "idemsim/record.hpp"
#include "idemsim/row.hpp"

namespace idemsim {

/// A hash of the text without its words that hold a digit, such as ids and times. A single digit is
/// kept, since it may count the attempts.
std::uint64_t shape_of(std::string_view text);
std::uint64_t shape_of(const Row& row);

class Behaviour {
 public:
  /// A history is a hash of one delivery so far: the line of each call, and whether the call found
  /// something, found nothing or failed.
  void note_history(std::uint64_t history) { features_.insert(history); }
  /// A row or a Redis key of this shape has been written for the order.
  void note_stored(PaymentId order, std::uint64_t shape);

  /// A hash of the shapes that have been written for the order, and of which one came last.
  std::uint64_t stored_for(PaymentId order) const;
  /// Each history and each shape, in order of value.
  std::vector<std::uint64_t> features() const { return {features_.begin(), features_.end()}; }

  /// The sum of the histories of the deliveries that are running now.
  std::uint64_t in_progress = 0;
  /// The history of the record whose delivery has ended last.
  std::uint64_t last_ended = 0;

 private:
  struct Stored {
    std::uint64_t sum = 0;
    std::uint64_t latest = 0;
  };

  boost::container::flat_set<std::uint64_t> features_;
  boost::container::flat_set<std::pair<PaymentId, std::uint64_t>> shapes_;
  boost::container::flat_map<PaymentId, Stored> stored_;
};

}  // namespace idemsim
