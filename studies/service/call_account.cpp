#include "studies/service/call_account.hpp"

#include "base/require.hpp"

namespace idemsim::studies {
namespace {

std::string rule_text(live::Exemption exemption) {
  switch (exemption) {
    case live::Exemption::connection_set_up:
      return "it only sets up the connection";
    case live::Exemption::transaction_set_up:
      return "the faults go to the other commands of its transaction";
    case live::Exemption::health_check:
      return "it is a health check";
    case live::Exemption::start_up:
      return "it ran at start-up, for no order";
    case live::Exemption::empty_poll:
      return "it is a poll that found nothing";
    case live::Exemption::empty_transaction:
      return "it ends a transaction that did nothing for an order";
    case live::Exemption::kafka_client:
      return "it is the Kafka client's own, and carries no order";
    case live::Exemption::no_fault_asked_for:
      return "--max-faults is 0";
    case live::Exemption::outside_the_faults:
      return "--faults chooses no fault that is tried there";
    case live::Exemption::beyond_the_bound:
      return "it takes all the faults that a case may have to reach it";
  }
  unknown_enumerator();
}

}  // namespace

void CallAccount::on_played(const live::CaseSummary& summary) {
  for (const live::CallKey key : summary.struck_calls) {
    Entry& entry = entries_[key];
    ++entry.faults;
    for (const live::Harm& harm : summary.harms) entry.violations.insert(harm.violation);
  }
}

bool CallAccount::has_an_unplanned_call() const {
  return std::ranges::any_of(log_.all(), [this](const auto& each) {
    const Entry entry = entry_for(each.first);
    return each.second.needs_a_fault && !entry.is_planned && entry.exemptions.empty();
  });
}

std::vector<AccountedCall> CallAccount::calls() const {
  using enum AccountedCall::Status;
  std::vector<AccountedCall> all;
  for (const live::CallKey key : log_.keys()) {
    const live::LoggedCall& logged = log_.all().at(key);
    const Entry entry = entry_for(key);
    std::set<live::Exemption> exemptions =
        logged.needs_a_fault ? entry.exemptions : logged.exemptions;
    if (entry.is_planned || entry.faults > 0) exemptions.clear();
    AccountedCall call{.server = logged.server,
                       .call = logged.shape,
                       .after = logged.after,
                       .seen = logged.seen,
                       .status = exemptions.empty() ? not_covered : left_out,
                       .faults = entry.faults,
                       .violations = {entry.violations.begin(), entry.violations.end()}};
    if (entry.faults > 0) call.status = struck;
    for (const live::Exemption exemption : exemptions) call.rules.push_back(rule_text(exemption));
    all.push_back(std::move(call));
  }
  return all;
}

}  // namespace idemsim::studies
