// Works out a failure's diagnosis from the trace of its run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/spec/diagnosis.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

class Diagnoser {
 public:
  /// To be given every entry of the run's trace.
  void add(const Trace::Entry& entry);

  /// For a stall: the unfinished order that was tried most often, which holds up the others. It may
  /// have been charged already.
  std::optional<PaymentId> blocking_order() const;
  /// `order` is empty for a stall that no order is to blame for.
  /// `subject` is one of the finding's subjects, and `responsible` the application that ought to
  /// have made the charge or brought that effect about.
  Diagnosis diagnose(Violation violation, std::optional<PaymentId> order,
                     const std::string& subject = "", std::uint32_t responsible = 0) const;
  std::uint32_t count_of(const std::string& effect, PaymentId order) const;

 private:
  struct Delivery {
    std::uint32_t number = 0;
    std::optional<Diagnosis::Call> last_call;
  };
  /// For each violation, the diagnosis that this order would get if it showed that violation.
  struct History {
    /// The order's latest record in the first topic.
    std::optional<kafka::Position> stored_at;
    std::uint32_t deliveries = 0;
    std::map<sim::HostId, Delivery> by_host;
    std::uint32_t delivery_of_last_charge = 0;
    Diagnosis charged{Diagnosis::Kind::charged_again};
    Diagnosis last_failure{Diagnosis::Kind::keeps_failing};
    /// By application, in the order in which they first let the order go.
    std::vector<Diagnosis> lost;
    /// Where each effect last happened, and how often it has.
    std::map<std::string, std::pair<Diagnosis, std::uint32_t>> effects;
    std::uint32_t charges = 0;
    std::optional<Diagnosis> surplus_refund;
    Diagnosis stuck{Diagnosis::Kind::group_stuck};
    Diagnosis rejected{Diagnosis::Kind::dead_lettered};
  };
  class Reader;

  std::map<PaymentId, History> orders_;
  /// By the name of the invariant, or the message of the Lua error.
  std::map<std::string, Diagnosis> of_the_whole_run_;
};

}  // namespace idemsim::harness
