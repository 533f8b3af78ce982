#include "reports/story/timeline.hpp"

#include <algorithm>
#include <span>

#include <boost/mp11/algorithm.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t max_moments = 2'000'000;
// The longest run of lines that is recognised as repeating.
constexpr std::size_t longest_cycle = 40;
// A long timeline keeps this many rows from its start and its end.
constexpr std::size_t first_rows = 28;
constexpr std::size_t last_rows = 14;

Timeline::Row note(std::string text, std::optional<std::uint64_t> last_folded = {}) {
  return {.line = {"", std::move(text)}, .last_folded = last_folded};
}

std::set<PaymentId> events_of_the_order(const Workload& workload, PaymentId record) {
  const PaymentId payment = workload.payment_of(record);
  std::set<PaymentId> events{record, payment};
  const std::string order_id = workload[payment].order_id;
  for (std::uint32_t number = 0; number < workload.listed.size(); ++number) {
    const PaymentId other{number};
    if (!workload.is_a_payment(other) && workload.listed[number].order_id == order_id)
      events.insert(other);
  }
  return events;
}

// A gateway charge that succeeds already has a line: the one that says CHARGES. So have effects and
// records that are sent on.
bool is_shown_by_the_ledger(const event::CallEnded& call, ChargeKind charge) {
  return (call.operation == Operation::charge && charge == ChargeKind::gateway) ||
         call.operation == Operation::effect ||
         (call.operation == Operation::publish && call.found != event::CallEnded::Found::queued);
}

std::optional<PaymentId> order_that_a_handler_works_on(const Event& happened, ChargeKind charge) {
  using Told = boost::mp11::mp_list<event::Delivered, event::CallEnded, event::CallFailed,
                                    event::LockAwaited, event::Charged, event::ChargeReplayed,
                                    event::EffectHappened, event::Refunded, event::Handled,
                                    event::AttemptFailed>;
  const auto* call = get_if<event::CallEnded>(&happened);
  if (call != nullptr && is_shown_by_the_ledger(*call, charge)) return std::nullopt;
  return visit(
      []<class Kind>([[maybe_unused]] const Kind& each) -> std::optional<PaymentId> {
        if constexpr (boost::mp11::mp_contains<Told, Kind>::value) {
          return each.payment;
        } else {
          return std::nullopt;
        }
      },
      happened);
}

}  // namespace

Timeline::Timeline(const harness::Scenario& scenario, PaymentId order, Deliveries* deliveries)
    : scenario_(scenario),
      events_(events_of_the_order(scenario.workload, order)),
      deliveries_(deliveries) {}

// A visitor that decides whether an event belongs in the order's timeline.
class Timeline::Relevance {
 public:
  enum class Level : std::uint8_t {
    none,
    context,           ///< Affects the order's partition or the whole group.
    consumer_context,  ///< Matters only if this consumer ever receives the order.
    story,             ///< Happens to the order itself.
  };

  Relevance(const Timeline& timeline, const kafka::Positions& records)
      : timeline_(timeline), records_(records) {}

  template <class Kind>
  Level operator()(const Kind& event) const {
    if constexpr (requires { event.payment; }) {
      return story_if(timeline_.events_.contains(event.payment));
    } else if constexpr (requires { event.partition; }) {
      return holds_order(event.partition) ? Level::context : Level::none;
    } else if constexpr (requires { event.step; }) {
      return Level::context;
    } else {
      return Level::none;
    }
  }

  Level operator()(const event::CallEnded& event) const {
    const bool shown_by_ledger = is_shown_by_the_ledger(event, timeline_.scenario_.charge);
    const bool ends_a_transaction =
        event.operation == Operation::db_commit || event.operation == Operation::db_rollback;
    return story_if((timeline_.events_.contains(event.payment) && !shown_by_ledger) ||
                    (ends_a_transaction && timeline_.batches_.contains(event.host)));
  }
  Level operator()(const event::CallFailed& event) const {
    return story_if(
        timeline_.events_.contains(event.payment) ||
        (is_handler_operation(event.operation) && timeline_.batches_.contains(event.host)));
  }
  // The call that made the write has a line already.
  Level operator()(const event::Stored& /*event*/) const { return Level::none; }
  Level operator()(const event::InvariantBroken& /*event*/) const { return Level::story; }
  Level operator()(const event::LuaError& /*event*/) const { return Level::story; }
  Level operator()(const event::OffsetCommitted& event) const {
    return story_if(std::ranges::any_of(records_, [&](const kafka::Position& record) {
      return record.partition == event.partition &&
             (record.offset < event.from) != (record.offset < event.to);
    }));
  }
  Level operator()(const event::CommitFailed& event) const {
    return story_if(timeline_.receivers_.contains(event.host) &&
                    std::ranges::any_of(event.positions, [this](const kafka::Position& position) {
                      return holds_order(position.partition);
                    }));
  }
  Level operator()(const event::Revoked& event) const {
    const bool held =
        std::ranges::any_of(event.partitions, [this](Partition each) { return holds_order(each); });
    return held ? Level::context : Level::none;
  }
  Level operator()(const event::RebalanceBegan& /*event*/) const {
    return records_.empty() ? Level::none : Level::context;
  }
  Level operator()(const event::OffsetsExpired& /*event*/) const { return Level::context; }
  Level operator()(const event::TopicRecreated& /*event*/) const { return Level::context; }
  Level operator()(const event::LeadersMoved& /*event*/) const { return Level::context; }
  Level operator()(const event::MemberReplaced& /*event*/) const { return Level::consumer_context; }
  Level operator()(const event::SessionPresumedLost& /*event*/) const {
    return Level::consumer_context;
  }
  Level operator()(const event::TransactionalIdTaken& /*event*/) const {
    return Level::consumer_context;
  }
  Level operator()(const event::MemberRemoved& /*event*/) const { return Level::consumer_context; }
  Level operator()(const event::PollTimedOut& /*event*/) const { return Level::consumer_context; }
  Level operator()(const event::ProcessChanged& /*event*/) const { return Level::consumer_context; }

 private:
  static Level story_if(bool relevant) { return relevant ? Level::story : Level::none; }
  bool holds_order(Partition partition) const {
    return std::ranges::count(records_, partition, &kafka::Position::partition) > 0;
  }

  const Timeline& timeline_;
  /// The order's records in the topic that the event is about.
  const kafka::Positions& records_;
};

void Timeline::add(const Trace::Entry& entry) {
  using Level = Relevance::Level;
  ++entries_;
  std::optional<std::string> reason =
      deliveries_ != nullptr ? deliveries_->add(entry) : std::nullopt;
  const Level level = visit(Relevance(*this, records_[entry.scope]), entry.event);
  if (moments_.size() == max_moments) {
    cut_short_ = cut_short_ || level != Level::none;
    return;
  }
  if (level == Level::none) return add_if_of_another_order(entry);
  note_whereabouts(entry);

  const std::uint32_t line =
      number_of((deliveries_ != nullptr ? narrate_in_java : narrate)(scenario_, entry));
  Moment& moment = moments_.emplace_back(Moment{entry.at, line, std::nullopt});
  moment.entry = entries_ - 1;
  if (reason) {
    moment.delivery = static_cast<std::uint32_t>(deliveries_->count());
    moment.reason = number_of({"", std::move(*reason)});
  }
  visit(
      [&](const auto& event) {
        if constexpr (requires { event.host; }) {
          if (level == Level::consumer_context) moment.only_for = event.host;
        }
      },
      entry.event);
  if (level == Level::story) story_ends_ = moments_.size();
}

void Timeline::also_follow(PaymentId order) {
  if (!events_.contains(order)) other_orders_.insert(order);
}

void Timeline::add_if_of_another_order(const Trace::Entry& entry) {
  if (other_orders_.empty()) return;
  const std::optional<PaymentId> order =
      order_that_a_handler_works_on(entry.event, scenario_.charge);
  if (!order || !other_orders_.contains(*order)) return;
  Line line = (deliveries_ != nullptr ? narrate_in_java : narrate)(scenario_, entry);
  // The other sentences name their order.
  if (holds_alternative<event::CallEnded>(entry.event) ||
      holds_alternative<event::CallFailed>(entry.event))
    line.text = fmt::format("for {}, {}", record_name(scenario_, *order), line.text);
  moments_.push_back({.at = entry.at,
                      .line = number_of(std::move(line)),
                      .entry = entries_ - 1,
                      .is_of_another_order = true});
  story_ends_ = moments_.size();
}

// A listener of a later topic is followed from its first delivery of the order.
void Timeline::note_whereabouts(const Trace::Entry& entry) {
  const auto add_record = [&records = records_[entry.scope]](kafka::Position record) {
    if (records.size() < longest_cycle && std::ranges::count(records, record) == 0)
      records.push_back(record);
  };
  if (const auto* appended = get_if<event::Appended>(&entry.event))
    add_record({appended->partition, appended->offset});
  if (const auto* relayed = get_if<event::Relayed>(&entry.event)) receivers_.insert(relayed->host);
  if (const auto* handled = get_if<event::Handled>(&entry.event)) batches_.erase(handled->host);
  if (const auto* failed = get_if<event::AttemptFailed>(&entry.event)) batches_.erase(failed->host);
  if (const auto* delivered = get_if<event::Delivered>(&entry.event)) {
    receivers_.insert(delivered->host);
    add_record({delivered->partition, delivered->offset});
    if (!scenario_.strategy_of(entry.source).program->handles_records)
      batches_.insert(delivered->host);
  }
}

std::uint32_t Timeline::number_of(Line line) {
  const auto [known, inserted] =
      line_numbers_.try_emplace({line.actor, line.text}, static_cast<std::uint32_t>(lines_.size()));
  if (inserted) lines_.push_back(std::move(line));
  return known->second;
}

Timeline::Row Timeline::row_for(const Moment& moment) const {
  Row row{moment.at, lines_[moment.line], moment.entry};
  row.is_of_another_order = moment.is_of_another_order;
  if (moment.delivery == 0) return row;
  row.heading = fmt::format("Delivery {}: ", moment.delivery);
  row.reason = lines_[moment.reason].text;
  return row;
}

std::vector<Timeline::Moment> Timeline::selected() const {
  // A few lines after the order's last event show what the faults led to, such as which consumer
  // took over the partition.
  constexpr std::size_t lines_after_order = 4;
  std::vector<Moment> chosen;
  std::size_t beyond = 0;
  for (std::size_t place = 0; place < moments_.size(); ++place) {
    const Moment& moment = moments_[place];
    if (moment.only_for && !receivers_.empty() && !receivers_.contains(*moment.only_for)) continue;
    if (place >= story_ends_ && !receivers_.empty() && ++beyond > lines_after_order) break;
    chosen.push_back(moment);
  }
  return chosen;
}

std::vector<Timeline::Row> Timeline::rows() const {
  const std::vector<Moment> moments = selected();
  std::vector<Row> rows;
  for (std::size_t at = 0; at < moments.size();) {
    // Find the repeating run of lines that starts here and whose repeats cover the most lines.
    std::size_t length = 1;
    std::size_t folded = 0;
    for (std::size_t tried = 1; tried <= longest_cycle; ++tried) {
      std::size_t same = 0;
      while (at + tried + same < moments.size() &&
             moments[at + same].line == moments[at + tried + same].line) {
        ++same;
      }
      if (same >= 2 * tried && same - same % tried > folded + (folded > 0 ? tried : 0)) {
        length = tried;
        folded = same - same % tried;
      }
    }
    for (const Moment& moment : std::span(moments).subspan(at, length)) {
      rows.push_back(row_for(moment));
    }
    at += length + folded;
    if (folded == 0) continue;
    rows.push_back(note(fmt::format("{} {}, until {}",
                                    length == 1 ? "that line repeats"
                                                : fmt::format("those {} lines repeat", length),
                                    counted(folded / length, "more time"),
                                    clock_time(moments[at - 1].at.time_since_epoch())),
                        moments[at - 1].entry));
  }

  if (rows.size() > first_rows + last_rows + 4) {
    const std::size_t omitted = rows.size() - first_rows - last_rows;
    const std::optional<std::uint64_t> last_omitted = rows[first_rows + omitted - 1].observed();
    rows.erase(rows.begin() + first_rows + 1, rows.end() - last_rows);
    rows[first_rows] =
        note(counted(omitted, "line") + " left out; `run --trace` shows every event", last_omitted);
  }
  if (cut_short_)
    rows.push_back(note("later events are left out; `run --trace` shows every event"));
  return rows;
}

std::string Timeline::render() const {
  std::string text;
  for (const Row& row : rows()) {
    if (!row.heading.empty()) text += hanging("  " + row.heading, row.reason);
    text += row.entry ? timeline_row(scenario_, row.at, row.line)
                      : hanging("         ...  ", row.line.text);
  }
  return text;
}

std::string timeline_row(const harness::Scenario& scenario, Time at, const Line& line) {
  std::size_t width = std::string_view("database").size();
  for (const std::string& name : scenario.consumers) width = std::max(width, name.size());
  return hanging(fmt::format("{:>12}  {} ", clock_time(at.time_since_epoch()),
                             padded(line.actor, std::min<std::size_t>(width, 20))),
                 line.text);
}

}  // namespace idemsim::reports
