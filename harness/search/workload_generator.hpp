// Makes up workloads: how many orders there are and how close together, their ids, keys, amounts
// and payloads, their cancellations, the partitions, the consumers, the time of day and a slow
// server. Each workload turns most of these off, as in swarm testing, because a bug that needs two
// of them is seldom reached when all are on at once.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/search/search.hpp"
#include "idemsim/handler_set.hpp"
#include "sim/random.hpp"

namespace idemsim::harness {

class WorkloadGenerator {
 public:
  /// Each workload takes the place of the one in `world`, which has no script.
  WorkloadGenerator(const Scenario& world, const SearchPlan& plan, sim::Draws& draws);

  /// `usage` has the time limits that the orders are to fall on either side of.
  Scenario generate(const Usage& usage);
  /// The same world with a small change, such as one more record or one that comes at another time.
  Scenario mutate(Scenario world, const Usage& usage);

 private:
  enum class Gap : std::uint8_t {
    none,
    within_a_call,
    within_a_delivery,
    seconds,
    hours,
    at_a_limit
  };
  enum class Ids : std::uint8_t { rising, falling, scattered, uuids, long_prefix, evenly_spaced };

  /// What one workload has turned on.
  struct Style {
    std::vector<Gap> gaps;
    std::vector<Duration> limits;
    Ids ids{};
    std::uint64_t id_step = 1;
    /// Each order has one of these amounts, and one of these values.
    std::vector<Cents> amounts;
    std::vector<Row> values;
    /// If this is not zero, the orders share this many keys, as when the key is the customer.
    std::uint64_t shared_keys = 0;
    bool chooses_partitions = false;
    bool has_declined_cards = false;
    bool has_malformed_records = false;
    bool has_second_payments = false;
    bool has_cancellations = false;
  };

  Style choose_style(const Usage& usage);
  Cents choose_amount();
  Row choose_value();
  std::uint64_t choose_count();
  Time choose_start();
  Duration choose_gap(const Style& style);
  Duration short_time();
  std::string unused_id(const Style& style, const Workload& workload);
  void choose_members(Scenario& world);
  void add_payment(const Style& style, Time at, Scenario& world);
  void add_cancellation(const Style& style, Payment payment, Scenario& world);
  void add_a_duplicate(const Style& style, Scenario& world);
  void add_a_slow_server(const Usage& usage, Scenario& world);
  /// `at`, unless that would make the workload too long to play.
  Time within_the_span(Time at, const Workload& workload) const;
  Duration longest_short_fault() const;
  bool allows(Action action, std::optional<Service> service = {}) const;

  const Scenario& world_;
  const SearchPlan& plan_;
  sim::Draws& draws_;
  /// The whole numbers in the handlers, and those of them that may be a count of orders.
  std::vector<std::int64_t> numbers_;
  std::vector<std::int64_t> counts_;
  std::vector<Duration> periods_;
  std::vector<HandlerSet::PayloadField> payload_;
  Duration latest_start_;
  Duration longest_span_;
};

}  // namespace idemsim::harness
