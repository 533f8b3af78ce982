#include "studies/service/mistake.hpp"

#include <algorithm>
#include <ranges>

#include "live/wire/sql_text.hpp"

namespace idemsim::studies {
namespace {

using live::Effect;
using live::SeenPoint;

Operation operation_at(const SeenPoint* point) { return point->trigger.operation; }

// A call that the service's own code makes, and not its Kafka consumer.
bool is_the_services_own(Operation operation) {
  return (is_handler_operation(operation) && operation != Operation::db_rollback) ||
         operation == Operation::publish;
}

std::string table_counted_by(const Effect& effect) {
  if (const harness::Value* collection = effect.source.find("collection")) return collection->text;
  const std::vector<live::SqlStatement> statements = live::statements_in(effect.source.text);
  return statements.empty() ? "" : statements.front().table();
}

// The calls and the events of one order.
class OrderTraffic {
 public:
  OrderTraffic(const live::PlayedCase& played, PaymentId order)
      : played_(played), scenario_(played.played.scenario), order_(order) {
    // A job's statement has a point only after the server has handled it.
    std::set<std::uint64_t> seen_before;
    for (const SeenPoint& point : played.points) {
      if (!is_about_the_order(*point.trigger.order)) continue;
      const bool is_before = point.trigger.phase == sim::Phase::before;
      if (is_before) seen_before.insert(point.place);
      if (!is_before) handled_.push_back(&point);
      if ((is_before || !seen_before.contains(point.place)) &&
          is_the_services_own(point.trigger.operation))
        calls_.push_back(&point);
    }
  }

  std::optional<Mistake> repeat_of(const Effect& effect) const {
    const std::optional<Time> second_time = time_of_the_second(effect);
    if (!second_time) return std::nullopt;
    std::vector<const SeenPoint*> calls = calls_for(effect);
    std::erase_if(calls, [&](const SeenPoint* call) { return call->at > *second_time; });
    Mistake mistake{Kind::repeated_message, calls.empty() ? nullptr : calls.back(), &effect};
    if (is_in_the_database(effect)) mistake.kind = Kind::repeated_write;
    if (is_in_the_database(effect) || effect.kind != Effect::Kind::http) return mistake;
    if (calls.empty()) return std::nullopt;
    std::set<std::string> keys;
    for (const SeenPoint* call : calls) keys.insert(call->details.idempotency_key);
    mistake.kind = keys.size() > 1 ? Kind::changing_idempotency_key : Kind::expired_idempotency_key;
    if (keys.contains("")) mistake.kind = Kind::no_idempotency_key;
    return mistake;
  }

  std::optional<Mistake> lack_of(const Effect& effect) const {
    for (const SeenPoint* call : calls_for(effect)) {
      if (call->details.acks == 0) return Mistake{Kind::unacknowledged_send, call, &effect};
    }
    if (const SeenPoint* marker = marker_that_ends_the_retry())
      return Mistake{Kind::marker_before_the_work, marker, &effect};

    const SeenPoint* failed = call_that_failed();
    const bool was_retried = has_a_record_that_came_twice();
    if (failed != nullptr && operation_at(failed) == Operation::publish && !was_retried)
      return Mistake{Kind::unawaited_send, failed, &effect};
    if (was_committed_before_the_fault() && (failed == nullptr || !failed->is_a_jobs))
      return Mistake{Kind::commit_before_the_work, failed != nullptr ? failed : struck_call(),
                     &effect};
    if (failed == nullptr && outage() == nullptr) return std::nullopt;
    const bool gave_up = was_retried || (failed != nullptr && failures_at(failed->place) > 1);
    return Mistake{gave_up ? Kind::skipping_error_handler : Kind::swallowed_failure, failed,
                   &effect, std::ranges::any_of(played_.points, [](const SeenPoint& point) {
                     return point.trigger.operation == Operation::txn_commit;
                   })};
  }

  std::optional<Mistake> stall() const {
    if (played_.has_left_a_call_hanging) {
      const auto drop =
          std::ranges::find(scenario_.script, harness::Action::drop, &harness::Step::action);
      const SeenPoint* call = drop == scenario_.script.end() ? nullptr : call_struck_by(*drop);
      if (call != nullptr) return Mistake{Kind::no_timeout, call};
    }
    constexpr std::size_t attempts_of_a_loop = 5;
    for (const SeenPoint* call : calls_) {
      if (failures_at(call->place) >= attempts_of_a_loop) return Mistake{Kind::endless_retry, call};
    }
    if (std::ranges::any_of(scenario_.workload.listed, &Payment::malformed) &&
        scenario_.script.empty())
      return Mistake{Kind::unreadable_record};
    return std::nullopt;
  }

 private:
  using Kind = Mistake::Kind;

  bool is_about_the_order(PaymentId record) const {
    return scenario_.workload.payment_of(record) == scenario_.workload.payment_of(order_);
  }
  Service server_at(const SeenPoint* call) const {
    return service_of(operation_at(call), scenario_.charge);
  }
  bool is_in_the_database(const Effect& effect) const {
    return effect.kind == Effect::Kind::query ||
           (effect.from_contract && scenario_.charge == ChargeKind::database);
  }

  // Null unless the entry is an event of that type, and about the order.
  template <class Type>
  const Type* own_event(const Trace::Entry& entry) const {
    const Type* event = get_if<Type>(&entry.event);
    return event != nullptr && is_about_the_order(event->payment) ? event : nullptr;
  }
  bool has_a_record_that_came_twice() const {
    std::set<std::pair<Partition, Offset>> delivered;
    return std::ranges::any_of(played_.trace, [&](const Trace::Entry& entry) {
      const auto* delivery = own_event<event::Delivered>(entry);
      return delivery != nullptr &&
             !delivered.emplace(delivery->partition, delivery->offset).second;
    });
  }
  std::size_t failures_at(std::uint64_t place) const {
    return std::ranges::count_if(played_.trace, [&](const Trace::Entry& entry) {
      const auto* ended = own_event<event::RealCallEnded>(entry);
      return ended != nullptr && ended->failed && ended->place == place;
    });
  }

  // The calls that may have brought the effect about. A query may count what a trigger or a view
  // makes of another table, and then any write may have.
  std::vector<const SeenPoint*> calls_for(const Effect& effect) const {
    const std::string table = effect.kind == Effect::Kind::query ? table_counted_by(effect) : "";
    std::vector<const SeenPoint*> aimed_at_it;
    std::vector<const SeenPoint*> writes;
    for (const SeenPoint* call : calls_) {
      const std::string& target = call->details.target;
      const bool is_a_write =
          server_at(call) == Service::database && live::is_a_write(operation_at(call));
      if (is_a_write) writes.push_back(call);
      if ((effect.is_the_charge() && operation_at(call) == Operation::charge) ||
          (is_a_write && !table.empty() && target == table) ||
          (server_at(call) == Service::kafka && std::ranges::count(effect.topics, target) > 0) ||
          (server_at(call) == Service::gateway && target == effect.name))
        aimed_at_it.push_back(call);
    }
    return aimed_at_it.empty() && is_in_the_database(effect) ? writes : aimed_at_it;
  }

  std::optional<Time> time_of_the_second(const Effect& effect) const {
    for (const Trace::Entry& entry : played_.trace) {
      const auto* charged = own_event<event::Charged>(entry);
      const auto* happened = own_event<event::EffectHappened>(entry);
      if ((charged != nullptr && effect.is_the_charge() && charged->nth == 2) ||
          (happened != nullptr && entry.detail == effect.name && happened->nth == 2))
        return entry.at;
    }
    return std::nullopt;
  }

  // The service is given the order again, looks something up, and does no more. This returns the
  // earlier write that it has found.
  const SeenPoint* marker_that_ends_the_retry() const {
    const auto latest_first = std::views::reverse(calls_);
    const auto last = std::ranges::find_if(latest_first, [](const SeenPoint* call) {
      return operation_at(call) != Operation::db_commit;
    });
    if (last == latest_first.end() || !is_a_successful_check(*last)) return nullptr;
    const SeenPoint* check = *last;
    const bool is_made_again = std::ranges::any_of(calls_, [check](const SeenPoint* call) {
      return call->place == check->place && call->at < check->at;
    });
    if (!is_made_again) return nullptr;
    const auto write = std::ranges::find_if(handled_, [&](const SeenPoint* each) {
      return each->at < check->at && live::is_a_write(operation_at(each)) &&
             server_at(each) == server_at(check) && each->details.target == check->details.target &&
             has_lasted(each);
    });
    return write == handled_.end() ? nullptr : beginning_of(*write);
  }

  // An INSERT is a check only if it has found the row, which it tells by an error or by its count.
  bool is_a_successful_check(const SeenPoint* call) const {
    const Operation operation = operation_at(call);
    const bool was_handled = std::ranges::any_of(handled_, [call](const SeenPoint* each) {
      return each->place == call->place && each->at >= call->at;
    });
    if (!call->follows_a_fault || !was_handled) return false;
    if (operation != Operation::db_insert) {
      return operation == Operation::db_select || operation == Operation::redis_get ||
             operation == Operation::redis_set_nx || operation == Operation::redis_eval;
    }
    return std::ranges::any_of(played_.trace, [&](const Trace::Entry& entry) {
      const auto* ended = own_event<event::RealCallEnded>(entry);
      return ended != nullptr && ended->place == call->place && entry.at >= call->at &&
             (ended->failed || entry.detail.ends_with(": 0 rows"));
    });
  }

  // A write in a transaction lasts if that transaction's next end is a COMMIT. If the same
  // statement comes first, the connection was lost and this is another attempt.
  bool has_lasted(const SeenPoint* write) const {
    if (!write->is_uncommitted) return true;
    const auto end = std::ranges::find_if(handled_, [write](const SeenPoint* each) {
      return each > write &&
             (operation_at(each) == Operation::db_commit ||
              operation_at(each) == Operation::db_rollback || each->place == write->place);
    });
    return end != handled_.end() && operation_at(*end) == Operation::db_commit;
  }

  // The one of `calls_` for either point of a call.
  const SeenPoint* beginning_of(const SeenPoint* point) const {
    const SeenPoint* found = nullptr;
    for (const SeenPoint* call : calls_) {
      if (call <= point && call->place == point->place) found = call;
    }
    return found;
  }

  const SeenPoint* call_struck_by(const harness::Step& step) const {
    if (!step.when) return nullptr;
    const auto point = std::ranges::find_if(played_.points, [&](const SeenPoint& each) {
      return each.trigger.phase == step.when->phase &&
             each.trigger.operation == step.when->operation && each.trigger.nth == step.when->nth &&
             step.when->order.value_or(*each.trigger.order) == each.trigger.order;
    });
    return point == played_.points.end() ? nullptr : beginning_of(&*point);
  }
  const SeenPoint* struck_call() const {
    return scenario_.script.empty() ? nullptr : call_struck_by(scenario_.script.front());
  }
  const harness::Step* outage() const {
    const auto step =
        std::ranges::find(scenario_.script, harness::Action::outage, &harness::Step::action);
    return step == scenario_.script.end() ? nullptr : &*step;
  }

  // A server that refuses connections gets no calls, so then only the struck one may be known.
  const SeenPoint* call_that_failed() const {
    const harness::Step* down = outage();
    const auto may_have_failed = [&](const SeenPoint* call) {
      return call != nullptr && (down == nullptr || server_at(call) == down->service);
    };
    for (const harness::Step& step : std::views::reverse(scenario_.script)) {
      const bool keeps_the_call_from_the_server =
          &step == down && step.when && step.when->phase == sim::Phase::before;
      if (!harness::is_about_the_call(step.action) && !keeps_the_call_from_the_server) continue;
      if (const SeenPoint* call = call_struck_by(step); may_have_failed(call)) return call;
    }
    const auto first = std::ranges::find_if(calls_, [&](const SeenPoint* call) {
      return call->follows_a_fault && may_have_failed(call) && failures_at(call->place) > 0;
    });
    return first == calls_.end() ? nullptr : *first;
  }

  // An order may have several records, such as its cancellation. This is about the latest.
  bool was_committed_before_the_fault() const {
    std::optional<kafka::Position> record;
    bool is_committed = false;
    for (const Trace::Entry& entry : played_.trace) {
      if (const auto* stored = own_event<event::Appended>(entry)) {
        record = {stored->partition, stored->offset};
        is_committed = false;
      }
      const auto* commit = get_if<event::OffsetCommitted>(&entry.event);
      if (commit != nullptr && record && commit->partition == record->partition)
        is_committed = commit->to > record->offset;
      if (holds_alternative<event::StepFired>(entry.event)) return is_committed;
    }
    return false;
  }

  const live::PlayedCase& played_;
  const harness::Scenario& scenario_;
  PaymentId order_;
  /// The first point of each call, and the points at which a server had handled one.
  std::vector<const SeenPoint*> calls_;
  std::vector<const SeenPoint*> handled_;
};

}  // namespace

std::optional<Mistake> mistake_in(const live::PlayedCase& played, const live::Harm& harm,
                                  PaymentId order, const live::ServiceFile& service) {
  const OrderTraffic traffic(played, order);
  if (harm.violation == Violation::stall) return traffic.stall();
  if (harm.violation == Violation::double_charge) return traffic.repeat_of(service.charge());
  if (harm.violation == Violation::lost_order) return traffic.lack_of(service.charge());
  const auto effect = std::ranges::find(service.effects, harm.effect, &Effect::name);
  if (effect == service.effects.end()) return std::nullopt;
  if (harm.violation == Violation::repeated_effect) return traffic.repeat_of(*effect);
  if (harm.violation == Violation::missing_effect) return traffic.lack_of(*effect);
  return std::nullopt;
}

}  // namespace idemsim::studies
