#include "reports/deliveries.hpp"

#include <fmt/format.h>

#include "reports/exceptions.hpp"
#include "reports/text.hpp"

namespace idemsim::reports {

using fmt::format;

class Deliveries::Reader {
 public:
  explicit Reader(Deliveries& deliveries) : d_(deliveries) {}

  template <class Kind>
  void operator()(const Kind& /*event*/) const {}

  void operator()(const event::AttemptFailed& e) const {
    if (e.payment != d_.order_) return;
    d_.last_error_ = exception_for(e.error);
    d_.retry_ = format("the error handler retries after {}", d_.last_error_);
  }
  void operator()(const event::Handled& e) const {
    if (e.payment != d_.order_) return;
    if (e.as == event::Handled::As::retry_later) d_.retry_ = "the handler asked to retry later";
    if (e.as == event::Handled::As::acknowledged)
      conclude(e.host, "acknowledged it without a charge");
    if (e.as == event::Handled::As::parked) conclude(e.host, "parked it");
  }
  void operator()(const event::Exhausted& e) const {
    if (e.payment != d_.order_) return;
    conclude(e.host, format("used up its attempts on {}, and the error handler gave it up",
                            d_.last_error_));
  }
  void operator()(const event::Charged& e) const {
    if (e.payment != d_.order_ || d_.charges_.size() == 4) return;
    d_.charges_.push_back(d_.charges_.size() == 3 ? "later" : who(e.host));
  }
  void operator()(const event::ChargeForgotten& e) const {
    if (e.payment == d_.order_) d_.last_word_ = "The database lost the row that was its charge.";
  }

  void operator()(const event::ProcessChanged& e) const {
    using To = event::ProcessChanged::To;
    if (e.to == To::killed) hand_over(e.host, "{} died before it had committed the offset");
    if (e.to == To::stopped) hand_over(e.host, "{} shut down without committing the offset");
  }
  void operator()(const event::PollTimedOut& e) const {
    hand_over(e.host,
              "{} overran max.poll.interval.ms, and left the group before it had committed");
  }
  void operator()(const event::MemberRemoved& e) const {
    using Why = event::MemberRemoved::Why;
    if (e.why == Why::session_expired)
      hand_over(e.host, "{}'s session timed out before it had committed");
    if (e.why == Why::missed_rebalance)
      hand_over(e.host, "{} missed the rebalance before it had committed");
  }
  void operator()(const event::CommitFailed& e) const {
    hand_over(e.host, format("{{}}'s commit failed with {}", exception_for(e.error)));
  }
  void operator()(const event::OffsetReset& e) const {
    if (holds(e.partition)) d_.handover_ = "the group's offsets were reset";
  }
  void operator()(const event::OffsetCommitted& e) const {
    if (!holds(e.partition)) return;
    // What went before a commit that covers the order is no reason for it to come back.
    if (e.to > d_.last_->offset) d_.handover_.clear();
    if (e.to < e.from)
      d_.handover_ = format("a late commit by {} moved the offset back", d_.name(e.host));
  }
  void operator()(const event::Positioned& e) const {
    if (holds(e.partition)) d_.repositioned_ = true;
  }

 private:
  bool holds(Partition partition) const { return d_.last_ && d_.last_->partition == partition; }

  std::string who(sim::HostId host) const {
    const auto latest = d_.latest_.find(host);
    if (latest == d_.latest_.end()) return "by " + d_.name(host);
    return format("in delivery {} to {}", fmt::group_digits(latest->second), d_.name(host));
  }
  void conclude(sim::HostId host, std::string_view deed) const {
    std::string when = who(host);
    when.front() = when.front() == 'i' ? 'I' : 'B';
    d_.last_word_ = format("{}, the handler {}.", when, deed);
  }
  // The first thing to befall the last consumer is the cause, and the rest follows from it.
  void hand_over(sim::HostId host, std::string_view cause) const {
    if (d_.last_ && d_.last_->host == host && d_.handover_.empty()) {
      d_.handover_ = format(fmt::runtime(cause), d_.name(host));
    }
  }

  Deliveries& d_;
};

const std::string& Deliveries::name(sim::HostId host) const {
  return scenario_.consumers[index(*harness::consumer_on(host))];
}

std::string Deliveries::reason_for(const event::Delivered& delivery) const {
  if (!last_) return "the first";
  if (!copies_.contains({delivery.partition, delivery.offset})) {
    return "the topic holds a second record of it";
  }
  if (delivery.host == last_->host && !repositioned_) {
    return retry_.empty() ? "the consumer sought back" : retry_;
  }
  if (!handover_.empty()) return handover_;
  return format("the group rebalanced before {} had committed the offset", name(last_->host));
}

std::optional<std::string> Deliveries::add(const Trace::Entry& entry) {
  const auto* delivery = std::get_if<event::Delivered>(&entry.event);
  if (delivery == nullptr || delivery->payment != order_) {
    std::visit(Reader(*this), entry.event);
    return std::nullopt;
  }
  std::string reason = reason_for(*delivery);
  latest_[delivery->host] = ++count_;
  copies_.insert({delivery->partition, delivery->offset});
  last_ = *delivery;
  retry_.clear();
  handover_.clear();
  repositioned_ = false;
  return reason;
}

std::string Deliveries::account_of(Violation violation) const {
  if (violation == Violation::double_charge) {
    return format("It was charged {}.", fmt::join(charges_, ", and "));
  }
  if (violation == Violation::stall) {
    if (count_ == 0) return "It was never delivered, and the group made no progress.";
    return format("It was still not done after {}{}.", counted(count_, "delivery", "deliveries"),
                  last_error_.empty() ? "" : "; the last error was " + last_error_);
  }
  if (!last_word_.empty()) return last_word_;
  return count_ == 0 ? "The group's offset moved past it before it was ever delivered."
                     : "Its offset was committed before the handler had finished with it.";
}

}  // namespace idemsim::reports
