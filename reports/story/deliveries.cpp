#include "reports/story/deliveries.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/story/exceptions.hpp"

namespace idemsim::reports {

class Deliveries::Reader {
 public:
  explicit Reader(Deliveries& deliveries) : d_(deliveries) {}

  template <class Kind>
  void operator()(const Kind& /*event*/) const {}

  void operator()(const event::AttemptFailed& e) const {
    if (e.payment != d_.order_) return;
    d_.last_error_ = exception_for(e.error);
    retry(e.host, "the error handler retries after " + d_.last_error_);
  }
  void operator()(const event::Handled& e) const {
    using As = event::Handled::As;
    if (e.payment != d_.order_) return;
    if (e.as == As::retry_later) return retry(e.host, "the handler asked to retry later");
    if (e.as == As::parked) return conclude(e.host, "parked it");
    conclude(e.host, d_.scenario_.strategy.has_relay()
                         ? "left it to the outbox, and the relay never charged it"
                         : "acknowledged it without a charge");
  }
  void operator()(const event::Exhausted& e) const {
    if (e.payment != d_.order_) return;
    conclude(e.host,
             fmt::format("used up its attempts on {}, and it was given up", d_.last_error_));
  }
  void operator()(const event::CallFailed& e) const {
    const bool unknown = e.error == ErrorKind::timeout || e.error == ErrorKind::connection_lost;
    if (e.payment != d_.order_ || e.operation != Operation::charge || !unknown ||
        !d_.doubt_.empty())
      return;
    d_.doubt_ = fmt::format(" {}, the charge ended in {}, which cancels nothing.", during(e.host),
                            exception_for({service_of(e.operation, d_.scenario_.charge), e.error}));
  }
  void operator()(const event::Charged& e) const {
    if (e.payment != d_.order_ || d_.charges_.size() == 4) return;
    d_.charges_.push_back(d_.charges_.size() == 3
                              ? "later"
                              : fmt::format("at {1} by {0}", d_.name(e.host),
                                            clock_time(d_.now_.time_since_epoch())));
  }
  void operator()(const event::ChargeForgotten& e) const {
    if (e.payment == d_.order_) d_.last_word_ = "The database lost the row that was its charge.";
  }

  void operator()(const event::ProcessChanged& e) const {
    using To = event::ProcessChanged::To;
    if (e.to == To::killed) hand_over(e.host, " died before it had committed the offset");
    if (e.to == To::stopped) hand_over(e.host, " shut down without committing the offset");
  }
  void operator()(const event::PollTimedOut& e) const {
    hand_over(e.host, " overran max.poll.interval.ms, and left the group before it had committed");
  }
  void operator()(const event::MemberRemoved& e) const {
    using Why = event::MemberRemoved::Why;
    if (e.why == Why::session_expired)
      hand_over(e.host, "'s session timed out before it had committed");
    if (e.why == Why::missed_rebalance)
      hand_over(e.host, " missed the rebalance before it had committed");
  }
  void operator()(const event::CommitFailed& e) const {
    hand_over(e.host, fmt::format("'s commit failed with {}", exception_for(e.error)));
  }
  void operator()(const event::OffsetReset& e) const {
    for (auto& [place, copy] : d_.copies_) {
      if (place.first == e.partition) copy.handover = "the group's offsets were reset";
    }
  }
  void operator()(const event::OffsetsExpired& /*e*/) const {
    for (auto& [place, copy] : d_.copies_) copy.handover = "the group's offsets expired";
  }
  void operator()(const event::OffsetCommitted& e) const {
    for (auto& [place, copy] : d_.copies_) {
      if (place.first != e.partition) continue;
      // What went before a commit that covers the record is no reason for it to come back.
      if (e.to > place.second) {
        copy.handover.clear();
      } else if (e.from > place.second) {
        copy.handover = fmt::format("a late commit by {} moved the offset back", d_.name(e.host));
      }
    }
  }
  void operator()(const event::Positioned& e) const {
    for (auto& [place, copy] : d_.copies_)
      copy.repositioned = copy.repositioned || place.first == e.partition;
  }

 private:
  std::string during(sim::HostId host) const {
    const auto latest = d_.latest_.find(host);
    if (latest == d_.latest_.end()) return "In " + d_.name(host);
    return fmt::format("In delivery {} to {}", fmt::group_digits(latest->second), d_.name(host));
  }
  void conclude(sim::HostId host, std::string_view deed) const {
    d_.last_word_ = fmt::format("{}, the handler {}.", during(host), deed);
  }
  void retry(sim::HostId host, const std::string& cause) const {
    for (auto& [place, copy] : d_.copies_) {
      if (copy.holder == host) copy.retry = cause;
    }
  }
  // The first thing to befall the holder is the cause, and the rest follows from it.
  void hand_over(sim::HostId host, std::string_view cause) const {
    for (auto& [place, copy] : d_.copies_) {
      if (copy.holder == host && copy.handover.empty())
        copy.handover = fmt::format("{}{}", d_.name(host), cause);
    }
  }

  Deliveries& d_;
};

const std::string& Deliveries::name(sim::HostId host) const {
  return scenario_.consumers[index(*harness::consumer_on(host))];
}

std::string Deliveries::reason_for(const event::Delivered& delivery) const {
  if (copies_.empty()) return "the first";
  const auto found = copies_.find({delivery.partition, delivery.offset});
  if (found == copies_.end()) return "the topic holds another record of it";
  const Copy& copy = found->second;
  if (delivery.host == copy.holder && !copy.repositioned) {
    return copy.retry.empty() ? "the consumer sought back" : copy.retry;
  }
  if (!copy.handover.empty()) return copy.handover;
  if (!copy.repositioned)
    return fmt::format("{} had fetched it before it lost the partition", name(delivery.host));
  return fmt::format("the group rebalanced before {} had committed the offset", name(copy.holder));
}

std::optional<std::string> Deliveries::add(const Trace::Entry& entry) {
  now_ = entry.at;
  const auto* delivery = std::get_if<event::Delivered>(&entry.event);
  if (delivery == nullptr || delivery->payment != order_) {
    std::visit(Reader(*this), entry.event);
    return std::nullopt;
  }
  std::string reason = reason_for(*delivery);
  latest_[delivery->host] = ++count_;
  // A script that resends without end would otherwise make every event slower than the last.
  if (copies_.size() > 100) copies_.erase(copies_.begin());
  copies_[{delivery->partition, delivery->offset}] = {delivery->host};
  return reason;
}

std::string Deliveries::account_of(Violation violation) const {
  if (violation == Violation::double_charge) {
    return fmt::format("It was charged {}.{}", fmt::join(charges_, ", and "), doubt_);
  }
  if (violation == Violation::stall) {
    if (count_ == 0) return "It was never delivered, and the group made no progress.";
    return fmt::format("It was still not done after {}{}.",
                       counted(count_, "delivery", "deliveries"),
                       last_error_.empty() ? "" : "; the last error was " + last_error_);
  }
  if (!last_word_.empty()) return last_word_;
  return count_ == 0 ? "The group's offset moved past it before it was ever delivered."
                     : "Its offset was committed before the handler had finished with it.";
}

}  // namespace idemsim::reports
