// Works out from a run's trace how an order came to show a violation, and where in the handler. Two
// failures with the same diagnosis are taken to be the same bug.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/result.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::reports {

struct Diagnosis {
  enum class Kind : std::uint8_t {
    /// double-charge
    charged_again,
    /// lost-order
    acknowledged_uncharged,
    skipped_by_error_handler,
    committed_unfinished,
    lost_by_database,
    /// stall
    keeps_failing,
    keeps_retrying_later,
    never_returns,
    group_stuck,
    /// rejected-order
    parked,
    dead_lettered,
    /// double-charge
    refunded_wrongly,
    charged_after_cancellation,
    /// lost-order or missing-effect
    dropped_after_a_fence,
    cut_off_by_an_election,
    /// repeated-effect
    effect_repeated,
    /// broken-invariant
    invariant_broken,
    /// lua-error
    lua_error,
  };

  /// A call of the handler, and how it ended.
  struct Call {
    Operation operation{};
    int line = 0;
    bool failed = false;
    event::CallEnded::Found found{};

    friend bool operator==(const Call&, const Call&) = default;
  };

  Kind kind{};
  /// The line of the charge, the return or the error. Zero unless the handler is in Lua.
  int line = 0;
  /// The last call before that line, in the same delivery. It tells apart the paths to one line.
  std::optional<Call> after;
  /// The error that the handler raised, for the kinds that have one.
  std::optional<Error> error;
  /// The application whose handler the lines are in.
  std::uint32_t application = 0;
  /// The name of the effect or the invariant, if the violation is about one.
  std::string subject;

  friend bool operator==(const Diagnosis&, const Diagnosis&) = default;
};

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

/// One sentence: what goes wrong and where, after which faults, and how long they must last.
/// `is_shortest` says that `scenario` has been shrunk, so that its faults are as short as they can
/// be.
std::string diagnosis_sentence(const harness::Scenario& scenario, const Diagnosis& diagnosis,
                               std::optional<PaymentId> order, bool is_shortest = true);

/// One sentence for any run: what goes wrong and where. `redelivery` is why the order had been
/// delivered again by then, or empty.
std::string cause_sentence(const harness::Scenario& scenario, const Diagnosis& diagnosis,
                           PaymentId order, const std::string& redelivery);

/// Such as "a fault crashes the consumer after charge".
std::string faults_clause(const harness::Scenario& scenario);

}  // namespace idemsim::reports
