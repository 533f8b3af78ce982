#include "harness/engine/judge/diagnoser.hpp"

#include <algorithm>

#include "base/require.hpp"

namespace idemsim::harness {

class Diagnoser::Reader {
 public:
  using Kind = Diagnosis::Kind;

  Reader(Diagnoser& diagnoser, const Trace::Entry& entry)
      : diagnoser_(diagnoser), orders_(diagnoser.orders_), entry_(entry), line_(entry.line) {}

  void operator()(const event::Delivered& delivered) { begin(delivered.payment, delivered.host); }
  void operator()(const event::Relayed& relayed) { begin(relayed.payment, relayed.host); }

  void operator()(const event::CallEnded& call) {
    note_call(call.payment, call.host,
              {.operation = call.operation, .line = line_, .failed = false, .found = call.found});
  }
  void operator()(const event::CallFailed& call) {
    note_call(call.payment, call.host,
              {.operation = call.operation, .line = line_, .failed = true});
  }

  // A charge whose caller died before the reply has no CallEnded.
  void operator()(const event::Charged& charged) {
    Diagnosis& diagnosis = orders_[charged.payment].charged;
    if (diagnosis.line == 0) diagnosis = here(diagnosis.kind, diagnosis.after);
    orders_[charged.payment].charges = charged.nth;
  }

  void operator()(const event::EffectHappened& effect) {
    History& order = orders_[effect.payment];
    std::optional<Diagnosis::Call> before = order.by_host[effect.host].last_call;
    // A transaction's record counts only at the commit, long after the call that sent it.
    if (effect.operation == Operation::publish) before.reset();
    order.effects[entry_.detail] = {here(Kind::effect_repeated, before), effect.nth};
  }
  void operator()(const event::Refunded& refund) {
    if (refund.surplus) orders_[refund.payment].surplus_refund = here(Kind::refunded_wrongly);
  }
  void operator()(const event::InvariantBroken& /*broken*/) {
    diagnoser_.of_the_whole_run_[entry_.detail] = here(Kind::invariant_broken);
  }
  void operator()(const event::LuaError& /*error*/) {
    diagnoser_.of_the_whole_run_[entry_.detail] = here(Kind::lua_error);
  }
  // These two undo whatever the handlers have done with the record before.
  void operator()(const event::ProducerFenced& fenced) {
    orders_[fenced.payment].lost = {
        {.kind = Kind::dropped_after_a_fence, .application = entry_.source}};
    orders_[fenced.payment].stuck = {Kind::group_stuck};
  }
  void operator()(const event::RecordTruncated& truncated) {
    orders_[truncated.payment].lost = {{.kind = Kind::cut_off_by_an_election}};
  }

  void operator()(const event::Appended& appended) {
    orders_[appended.payment].stored_at = {appended.partition, appended.offset};
  }
  void operator()(const event::Positioned& positioned) {
    if (positioned.committed || entry_.scope != 0) return;
    for (auto& [payment, order] : orders_) {
      if (order.deliveries == 0 && order.stored_at &&
          order.stored_at->partition == positioned.partition &&
          order.stored_at->offset < positioned.offset)
        order.lost = {{Kind::skipped_by_an_offset_reset}};
    }
  }

  void operator()(const event::Handled& handled) {
    History& order = orders_[handled.payment];
    const auto& last_call = order.by_host[handled.host].last_call;
    switch (handled.as) {
      case event::Handled::As::acknowledged:
      case event::Handled::As::unacknowledged:
        note_loss(order, here(Kind::acknowledged_uncharged, last_call));
        order.stuck = {Kind::group_stuck};
        break;
      case event::Handled::As::retry_later:
        order.stuck = here(Kind::keeps_retrying_later, last_call);
        break;
      case event::Handled::As::parked:
        order.rejected = here(Kind::parked, last_call);
        order.stuck = {Kind::group_stuck};
        break;
    }
  }

  void operator()(const event::AttemptFailed& failed) {
    History& order = orders_[failed.payment];
    order.last_failure = {.kind = Kind::keeps_failing,
                          .line = line_,
                          .error = failed.error,
                          .application = entry_.source};
    order.stuck = order.last_failure;
  }

  void operator()(const event::Exhausted& exhausted) {
    History& order = orders_[exhausted.payment];
    Diagnosis diagnosis = order.last_failure;
    if (exhausted.action == kafka::OnExhausted::skip) order.stuck = {Kind::group_stuck};
    if (exhausted.action == kafka::OnExhausted::dead_letter) {
      diagnosis.kind = Kind::dead_lettered;
      order.rejected = diagnosis;
    } else if (exhausted.action != kafka::OnExhausted::stop) {
      diagnosis.kind = Kind::skipped_by_error_handler;
      note_loss(order, diagnosis);
    }
  }

  void operator()(const event::PollFailed& failed) {
    orders_[failed.payment].stuck = {.kind = Kind::keeps_failing,
                                     .error = Error{Service::kafka, ErrorKind::malformed_record}};
    ++orders_[failed.payment].deliveries;
  }

  void operator()(const event::DeadLettered& letter) {
    orders_[letter.payment].stuck = {Kind::group_stuck};
  }

  void operator()(const event::ChargeForgotten& forgotten) {
    orders_[forgotten.payment].lost = {{.kind = Kind::lost_by_database}};
  }

  void operator()(const auto& /*other*/) {}

 private:
  void begin(PaymentId payment, sim::HostId host) {
    History& order = orders_[payment];
    order.by_host[host] = {++order.deliveries};
    // A run can reach its deadline in the middle of a retry, which changes nothing about the loop.
    if (order.stuck.kind == Kind::group_stuck) order.stuck = {Kind::never_returns};
  }

  void note_call(PaymentId payment, sim::HostId host, Diagnosis::Call call) {
    // These two only carry out what the handler has already decided.
    if (call.operation == Operation::db_rollback || call.operation == Operation::park) return;
    History& order = orders_[payment];
    Delivery& delivery = order.by_host[host];
    // Of two consumers that both charge, the one that got the record later ought to have held back.
    if (call.operation == Operation::charge && delivery.number >= order.delivery_of_last_charge) {
      order.delivery_of_last_charge = delivery.number;
      order.charged = here(Kind::charged_again, delivery.last_call);
    }
    delivery.last_call = call;
  }

  Diagnosis here(Kind kind, std::optional<Diagnosis::Call> after = {}) const {
    return {.kind = kind, .line = line_, .after = after, .application = entry_.source};
  }

  // The first acknowledgement loses the order. Later ones only find it marked as done.
  static void note_loss(History& order, const Diagnosis& diagnosis) {
    if (std::ranges::count(order.lost, diagnosis.application, &Diagnosis::application) == 0)
      order.lost.push_back(diagnosis);
  }

  Diagnoser& diagnoser_;
  std::map<PaymentId, History>& orders_;
  const Trace::Entry& entry_;
  int line_;
};

void Diagnoser::add(const Trace::Entry& entry) { visit(Reader(*this, entry), entry.event); }

std::optional<PaymentId> Diagnoser::blocking_order() const {
  std::optional<PaymentId> blocking;
  std::uint32_t most_deliveries = 0;
  for (const auto& [order, history] : orders_) {
    if (history.stuck.kind == Diagnosis::Kind::group_stuck || history.deliveries <= most_deliveries)
      continue;
    blocking = order;
    most_deliveries = history.deliveries;
  }
  return blocking;
}

std::uint32_t Diagnoser::count_of(const std::string& effect, PaymentId order) const {
  const auto found = orders_.find(order);
  return found != orders_.end() && found->second.effects.contains(effect)
             ? found->second.effects.at(effect).second
             : 0;
}

Diagnosis Diagnoser::diagnose(Violation violation, std::optional<PaymentId> order,
                              const std::string& subject, std::uint32_t responsible) const {
  const auto found = order ? orders_.find(*order) : orders_.end();
  History history = found != orders_.end() ? found->second : History();
  const auto about_the_subject = [&subject](Diagnosis diagnosis) {
    diagnosis.subject = subject;
    return diagnosis;
  };
  switch (violation) {
    case Violation::double_charge:
      if (history.charges > 1) return history.charged;
      history.charged.kind = Diagnosis::Kind::charged_after_cancellation;
      return history.surplus_refund.value_or(history.charged);
    case Violation::repeated_effect:
      return about_the_subject(history.effects[subject].first);
    case Violation::lost_order:
    case Violation::missing_effect: {
      // If the order never reached that application, the last one that had it did not pass it on.
      if (history.lost.empty()) history.lost.push_back({Diagnosis::Kind::committed_unfinished});
      const auto own = std::ranges::find(history.lost, responsible, &Diagnosis::application);
      return about_the_subject(own != history.lost.end() ? *own : history.lost.back());
    }
    case Violation::stall:
      return history.stuck;
    case Violation::rejected_order:
      return history.rejected;
    case Violation::broken_invariant:
    case Violation::lua_error:
      return about_the_subject(of_the_whole_run_.at(subject));
  }
  unknown_enumerator();
}

}  // namespace idemsim::harness
