#include "reports/story/deliveries.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/exceptions.hpp"

namespace idemsim::reports {

// A visitor that notes each event which could explain a later delivery or the order's fate.
class Deliveries::Reader {
 public:
  Reader(Deliveries& deliveries, const Trace::Entry& entry)
      : deliveries_(deliveries), scope_(entry.scope), detail_(entry.detail) {}

  template <class Kind>
  void operator()(const Kind& /*event*/) const {}

  void operator()(const event::AttemptFailed& e) const {
    if (e.payment != deliveries_.order_) return;
    deliveries_.last_error_ = exception_for(e.error);
    note_retry(e.host, "the error handler retries after " + deliveries_.last_error_);
  }
  void operator()(const event::Handled& e) const {
    using As = event::Handled::As;
    if (e.payment != deliveries_.order_) return;
    if (e.as == As::retry_later) return note_retry(e.host, "the handler asked to retry later");
    if (e.as == As::unacknowledged)
      return note_outcome(e.host, "returned without acknowledging the order");
    if (e.as == As::parked) return note_outcome(e.host, "parked the order");
    if (deliveries_.scenario_.workload.is_a_cancellation(e.payment))
      return note_outcome(e.host, "acknowledged the cancellation without refunding the order");
    note_outcome(e.host, deliveries_.scenario_.strategy.has_relay()
                             ? "left the order to the outbox, but the relay never charged it"
                             : "acknowledged the order without charging it");
  }
  void operator()(const event::Exhausted& e) const {
    if (e.payment != deliveries_.order_) return;
    note_outcome(
        e.host,
        fmt::format("failed its last attempt with {}, and the consumer gave up on the order",
                    deliveries_.last_error_));
  }
  void operator()(const event::CallFailed& e) const {
    const bool unknown = e.error == ErrorKind::timeout || e.error == ErrorKind::connection_lost;
    if (e.payment != deliveries_.order_ || e.operation != Operation::charge || !unknown ||
        !deliveries_.uncertain_charge_.empty())
      return;
    deliveries_.uncertain_charge_ = fmt::format(
        " {}, the charge call failed with {}, which does not cancel the charge.", during(e.host),
        exception_for({service_of(e.operation, deliveries_.scenario_.charge), e.error}));
  }
  void operator()(const event::Charged& e) const {
    if (e.payment != deliveries_.order_ || deliveries_.charges_.size() == 4) return;
    deliveries_.charges_.push_back(
        deliveries_.charges_.size() == 3
            ? "later"
            : fmt::format("at {1} by {0}", deliveries_.name(e.host),
                          clock_time(deliveries_.now_.time_since_epoch())));
  }
  void operator()(const event::EffectHappened& e) const {
    if (e.payment == deliveries_.order_ && e.nth == 2)
      deliveries_.repeated_effect_ =
          fmt::format("{}, the effect \"{}\" happened again.", during(e.host), detail_);
  }
  void operator()(const event::Refunded& e) const {
    if (e.payment == deliveries_.order_ && e.surplus)
      deliveries_.cancellation_ = fmt::format(
          "{} refunded the order when it had no charge left to refund.", deliveries_.name(e.host));
  }
  void operator()(const event::OrderCancelled& e) const {
    if (e.payment == deliveries_.order_ && deliveries_.cancellation_.empty())
      deliveries_.cancellation_ = "The order was charged after its cancellation had been handled.";
  }
  void operator()(const event::ProducerFenced& e) const {
    if (e.payment == deliveries_.order_)
      deliveries_.last_outcome_ =
          "The producer was fenced, and the container dropped the record without seeking back.";
  }
  void operator()(const event::RecordTruncated& e) const {
    if (e.payment == deliveries_.order_)
      deliveries_.last_outcome_ =
          "The leader acknowledged the record, and crashed before a follower had it.";
  }
  void operator()(const event::ChargeForgotten& e) const {
    if (e.payment == deliveries_.order_)
      deliveries_.last_outcome_ = "The database lost the row that recorded the charge.";
  }

  void operator()(const event::ProcessChanged& e) const {
    using To = event::ProcessChanged::To;
    if (e.to == To::killed) note_uncommitted(e.host, " died before it had committed the offset");
    if (e.to == To::stopped) note_uncommitted(e.host, " shut down without committing the offset");
  }
  void operator()(const event::PollTimedOut& e) const {
    note_uncommitted(
        e.host,
        " exceeded max.poll.interval.ms, and left the group before it had committed the offset");
  }
  void operator()(const event::MemberRemoved& e) const {
    using Why = event::MemberRemoved::Why;
    if (e.why == Why::session_expired)
      note_uncommitted(e.host, "'s session timed out before it had committed the offset");
    if (e.why == Why::missed_rebalance)
      note_uncommitted(e.host, " missed the rebalance before it had committed the offset");
  }
  void operator()(const event::CommitFailed& e) const {
    note_uncommitted(e.host, fmt::format("'s commit failed with {}", exception_for(e.error)));
  }
  void operator()(const event::OffsetReset& e) const {
    for (auto& [position, record] : deliveries_.records_) {
      if (position.first == std::pair(scope_, e.partition))
        record.redelivery_reason = "the group's offsets were reset";
    }
  }
  void operator()(const event::OffsetsExpired& /*e*/) const {
    for (auto& [position, record] : deliveries_.records_)
      record.redelivery_reason = "the group's offsets expired";
  }
  void operator()(const event::OffsetCommitted& e) const {
    for (auto& [position, record] : deliveries_.records_) {
      if (position.first != std::pair(scope_, e.partition)) continue;
      // Once a commit covers the record, earlier failures no longer explain a redelivery.
      if (e.to > position.second) {
        record.redelivery_reason.clear();
      } else if (e.from > position.second) {
        record.redelivery_reason =
            fmt::format("a late commit by {} moved the offset back", deliveries_.name(e.host));
      }
    }
  }
  void operator()(const event::Positioned& e) const {
    for (auto& [position, record] : deliveries_.records_)
      record.repositioned = record.repositioned || position.first == std::pair(scope_, e.partition);
  }

 private:
  std::string during(sim::HostId host) const {
    const auto latest = deliveries_.latest_delivery_.find(host);
    if (latest == deliveries_.latest_delivery_.end()) return "In " + deliveries_.name(host);
    return fmt::format("In delivery {} to {}", fmt::group_digits(latest->second),
                       deliveries_.name(host));
  }
  void note_outcome(sim::HostId host, std::string_view outcome) const {
    deliveries_.last_outcome_ = fmt::format("{}, the handler {}.", during(host), outcome);
  }
  void note_retry(sim::HostId host, const std::string& cause) const {
    for (auto& [position, record] : deliveries_.records_) {
      if (record.consumer == host) record.retry_reason = cause;
    }
  }
  // Only the first failure is kept, because later ones follow from it: a consumer that has died
  // also loses its session.
  void note_uncommitted(sim::HostId host, std::string_view cause) const {
    for (auto& [position, record] : deliveries_.records_) {
      if (record.consumer == host && record.redelivery_reason.empty())
        record.redelivery_reason = fmt::format("{}{}", deliveries_.name(host), cause);
    }
  }

  Deliveries& deliveries_;
  std::uint32_t scope_;
  std::string_view detail_;
};

const std::string& Deliveries::name(sim::HostId host) const {
  return scenario_.consumers[index(*harness::consumer_on(host))];
}

bool Deliveries::has_reached(std::uint32_t scope) const {
  return std::ranges::any_of(
      records_, [scope](const auto& known) { return known.first.first.first == scope; });
}

std::string Deliveries::reason_for(const event::Delivered& delivery, std::uint32_t scope) const {
  if (records_.empty()) return "the order's first delivery";
  const auto found = records_.find({{scope, delivery.partition}, delivery.offset});
  if (!has_reached(scope))
    return "the order has reached the topic " +
           harness::pipeline_of(scenario_).listeners.at(scope).topic;
  if (found == records_.end()) return "the topic holds another record of the same order";
  const DeliveredRecord& record = found->second;
  if (delivery.host == record.consumer && !record.repositioned) {
    return record.retry_reason.empty() ? "the consumer called seek() to read the record again"
                                       : record.retry_reason;
  }
  if (!record.redelivery_reason.empty()) return record.redelivery_reason;
  if (!record.repositioned)
    return fmt::format("{} had fetched the record before it lost the partition",
                       name(delivery.host));
  return fmt::format("the group rebalanced before {} had committed the offset",
                     name(record.consumer));
}

std::optional<std::string> Deliveries::add(const Trace::Entry& entry) {
  now_ = entry.at;
  const auto* delivery = get_if<event::Delivered>(&entry.event);
  if (delivery == nullptr || delivery->payment != order_) {
    visit(Reader(*this, entry), entry.event);
    return std::nullopt;
  }
  std::string reason = reason_for(*delivery, entry.scope);
  if (has_reached(entry.scope)) latest_redelivery_ = reason;
  latest_delivery_[delivery->host] = ++count_;
  // A script that resends without end would otherwise make every event slower than the last.
  if (records_.size() > 100) records_.erase(records_.begin());
  records_[{{entry.scope, delivery->partition}, delivery->offset}] = {delivery->host};
  return reason;
}

std::string Deliveries::double_charge_account() const {
  return fmt::format("The order was charged {}.{}", fmt::join(charges_, ", and "),
                     uncertain_charge_);
}

std::string Deliveries::stall_account() const {
  if (count_ == 0) return "The order was never delivered, and the group made no progress.";
  return fmt::format("The order was still unfinished after {}{}.",
                     counted(count_, "delivery", "deliveries"),
                     last_error_.empty() ? "" : "; the last error was " + last_error_);
}

std::string Deliveries::uncharged_account() const {
  if (!last_outcome_.empty()) return last_outcome_;
  if (count_ == 0) return "The group's offset moved past the order before it was ever delivered.";
  return "The order's offset was committed before the handler had finished with it.";
}

std::string Deliveries::account_of(Violation violation) const {
  switch (violation) {
    case Violation::double_charge:
      return charges_.size() < 2 && !cancellation_.empty() ? cancellation_
                                                           : double_charge_account();
    case Violation::repeated_effect:
      return repeated_effect_;
    case Violation::missing_effect:
      return "No record of the order was left to deliver, and one of its effects had not happened.";
    case Violation::broken_invariant:
      return "The invariant did not hold for what the run had left in the stores.";
    case Violation::lua_error:
      return "The handler ran into a bug in its own code.";
    case Violation::stall:
      return stall_account();
    case Violation::lost_order:
    case Violation::rejected_order:
      return uncharged_account();
  }
  unknown_enumerator();
}

}  // namespace idemsim::reports
